#include "actors/jobs/output.hpp"

#include <array>
#include <system_error>

#include <boost/algorithm/string/predicate.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "actors/jobs/row_line.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::jobs {
namespace {

constexpr std::array<std::string_view, 8> last_columns{
    "error",         "model_calls", "input_tokens", "cached_tokens",
    "output_tokens", "cost",        "trace",        "agent"};

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
void add_cell(std::string& out, const Json& value) {
  std::string text = value.is_string() ? value.get<std::string>() : dump_json(value);
  if (value.is_null()) text.clear();
  if (value.is_string() &&
      (text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0))
    text.insert(0, "'");
  const bool needs_quotes = text.find_first_of(",;\"\t\r\n") != std::string::npos;
  out.append(needs_quotes ? '"' + replace_all(text, "\"", "\"\"") + '"' : text) += ',';
}

[[noreturn]] void refuse_output(ErrorCode code, const std::filesystem::path& file) {
  throw Exception(code, fmt::format("cannot write {}: {}", file.string(),
                                    std::generic_category().message(errno)));
}

}  // namespace

Output::Output(std::filesystem::path file, const Rulebook& rules)
    : path_(std::move(file)),
      is_csv_(boost::iequals(path_.extension().string(), ".csv")),
      has_data_(rules.policy().has_result_check) {
  if (const ToolPolicy* typed = rules.typed_tool(1); typed != nullptr && !typed->wraps) {
    for (const auto& entry : member(rules.parameters(*typed), "properties").items())
      members_.push_back(entry.key());
  }
  if (std::error_code error;
      std::filesystem::exists(path_, error) && !std::filesystem::is_regular_file(path_, error))
    throw Exception(ErrorCode::bad_input,
                    fmt::format("the output {} is no ordinary file", path_.string()));
  const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
  if (::access((std::filesystem::exists(path_) ? path_ : folder).c_str(), W_OK) != 0)
    refuse_output(ErrorCode::bad_input, path_);
}

Output::~Output() {
  if (file_ >= 0) ::close(file_);
}

bool Output::take() {
  if (file_ < 0) file_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file_ < 0) refuse_output(ErrorCode::storage, path_);
  is_taken_ = ::flock(file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  if (!is_taken_) return false;
  if (::ftruncate(file_, 0) != 0) refuse_output(ErrorCode::storage, path_);
  if (!is_csv_) return true;
  unwritten_ = members_.empty() ? "key,status,result," : "key,status,";
  for (const std::string& name : members_) {
    const bool is_used = name == "key" || (has_data_ && name == "data") || name == "status" ||
                         std::ranges::count(last_columns, name) > 0;
    add_cell(unwritten_, is_used ? "result." + name : name);
  }
  if (has_data_) add_cell(unwritten_, "data");
  unwritten_ += fmt::format("{}\n", fmt::join(last_columns, ","));
  return true;
}

void Output::add(std::string_view row_line) {
  if (!is_taken_) return;
  if (is_csv_) return add_csv(row_line);
  unwritten_.append(row_line) += '\n';
}

void Output::add_csv(std::string_view row_line) {
  const auto [key, demand, finding, usage, trace, agent] = row_from(row_line);
  add_cell(unwritten_, key);
  add_cell(unwritten_, to_string(finding.status));
  const Value result = finding.status == ForkStatus::found ? finding.result : Value();
  if (members_.empty()) add_cell(unwritten_, *finding.result);
  for (const std::string& name : members_) add_cell(unwritten_, member(*result, name));
  if (has_data_) add_cell(unwritten_, *finding.data);
  for (const Json& value : std::array<Json, last_columns.size()>{
           finding.error ? Json(finding.error->message) : Json(), usage.model_calls,
           usage.input_tokens, usage.cached_tokens, usage.output_tokens,
           usage.cost ? Json(*usage.cost) : Json(), trace, agent})
    add_cell(unwritten_, value);
  unwritten_.back() = '\n';
}

void Output::flush() {
  for (std::string_view rest = unwritten_; !rest.empty();) {
    const ssize_t written = ::write(file_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) refuse_output(ErrorCode::storage, path_);
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  unwritten_.clear();
}

}  // namespace tine::jobs
