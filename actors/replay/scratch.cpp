#include "actors/replay/scratch.hpp"

#include <cstdlib>

#include "trace/journals.hpp"

namespace tine::replay {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "tine-branch-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Exception(ErrorCode::storage, "cannot create " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::trace_file() const {
  return folder_ / "traces" / trace::file_name(session_);
}

void Scratch::confine(RuntimeOptions& options) const {
  options.data_dir = folder_;
  options.store.clear();
  options.storage = {};
  options.cluster = {};
  options.defer_approvals = false;
  options.take_over = false;
  options.memory.curate = false;
  options.trace_retention_days = 0;
  options.on_session_end = nullptr;
}

void Scratch::take_files_of(const std::filesystem::path& trace) const {
  if (std::filesystem::is_directory(trace::files_folder(trace)))
    std::filesystem::copy(trace::files_folder(trace), trace::files_folder(trace_file()));
}

void Scratch::write(const std::string& user, const Blueprint& blueprint,
                    const std::function<void(trace::SessionTrace&)>& add_records) const {
  const auto journals = trace::file_journals(folder_ / "traces");
  const trace::Preamble preamble(blueprint);
  trace::SessionTrace trace(journals->open(session_, true), session_, user, preamble, {});
  add_records(trace);
  trace.flush();
}

}  // namespace tine::replay
