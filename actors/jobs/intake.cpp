#include "actors/jobs/intake.hpp"

#include <array>

#include <fmt/format.h>

#include "actors/jobs/job_store.hpp"
#include "actors/turns/requests.hpp"
#include "protocols/base64.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"

namespace tine {

Rows rows_of(std::vector<Json> demands) {
  return {[demands = std::move(demands)](const std::function<void(JobRow)>& add) {
    for (const Json& demand : demands) add({demand});
  }};
}

namespace jobs {
namespace {

constexpr std::size_t most_faults_shown = 20;

std::uint64_t key_digest(std::string_view line) {
  return digest(line.substr(0, line.find('\t')));
}

[[noreturn]] void refuse_spool() {
  throw Exception(ErrorCode::storage,
                  "cannot keep the rows in a temporary file; the disk may be full");
}

std::string missing_key(const Json& demand, const std::string& key) {
  if (demand.contains(key))
    return fmt::format("its {} is empty, or neither text nor a number", key);
  std::vector<std::string> names;
  for (const auto& entry : demand.items()) names.push_back(entry.key());
  return fmt::format("it has no {}; {}", key, suggest_nearest(key, names));
}

}  // namespace

void take_row_files(Json& demand, const Site& site, const JobOptions& options,
                    const std::filesystem::path& folder, FileData& data) {
  const int most_bytes = site.rulebook().limits().file_bytes;
  for (const std::string& column : options.attach) {
    const Json& cell = member(demand, column);
    if (cell.is_null()) continue;
    // A stored row has the path beside the reference, so that a changed file is a changed row.
    const std::string path =
        text_member(cell.is_string() ? demand : cell, cell.is_string() ? column : "path");
    if (path.empty())
      throw Exception(ErrorCode::bad_input, fmt::format("its {} is no path", column));
    const File file = File::read(folder / path);
    const FileRef described = describe_file(file, most_bytes);
    data[described.id] = to_base64(file.bytes);
    demand[column] = {{"path", path}, {"file", described.to_json()}};
  }
  lift_files(demand, most_bytes, data);
  if (data.empty()) return;
  const RuntimeOptions& runtime = site.options;
  for (const FileRef& file : files_in(dump_json(demand)))
    turns::require_taken(
        file, *(runtime.executor_provider ? runtime.executor_provider : runtime.provider));
}

Intake::Intake(const Site& site, const Rows& rows, const JobOptions& options)
    : site_(site), options_(options), folder_(rows.folder), spool_(std::tmpfile(), std::fclose) {
  if (!spool_) refuse_spool();
  if (site.application.demand_schema != Application().demand_schema)
    schema_.emplace(site.application.demand_schema, !site.application.validate_demand);
  std::size_t number = 0;
  std::size_t faults = 0;
  std::vector<std::string> shown;
  rows.read([&](JobRow row) {
    const std::size_t line = row.line;
    const auto fault = add(std::move(row), ++number);
    if (!fault) return;
    std::string text = one_line(
        fmt::format("{} {}: {}", line > 0 ? "line" : "row", line > 0 ? line : number, *fault));
    if (options.skip_bad_rows) site.warn("skipped " + text);
    if (faults++ < most_faults_shown) shown.push_back(std::move(text));
  });
  if (std::fflush(spool_.get()) != 0) refuse_spool();
  if (number == 0) site.warn("the job has no rows");
  if (faults == 0 && size() > 0 && !unseen_columns_.empty())
    throw Exception(ErrorCode::bad_input,
                    fmt::format("no row has a {} to attach", one_line(*unseen_columns_.begin())));
  if (faults == 0 || (options.skip_bad_rows && size() > 0)) return;
  if (faults > shown.size()) shown.push_back(fmt::format("and {} more", faults - shown.size()));
  throw Exception(
      ErrorCode::bad_input,
      fmt::format("{} of {} rows cannot be used, so nothing was run. Mend them, or have "
                  "bad rows skipped. {}",
                  faults, number, fmt::join(shown, "; ")));
}

std::optional<std::string> Intake::add(JobRow row, std::size_t number) {
  if (!row.fault.empty()) return row.fault;
  Json& demand = row.demand;
  if (demand.is_string()) demand = {{"task", std::move(demand)}};
  if (!demand.is_object()) return "it is neither text nor a JSON object";
  std::string key = std::to_string(number);
  if (!options_.key.empty()) {
    const Json& given = member(demand, options_.key);
    key = given.is_number() ? dump_json(given)
                            : to_utf8(std::string(trim(text_member(demand, options_.key))));
    if (key.empty()) return missing_key(demand, options_.key);
  }
  if (auto violation = schema_ ? schema_->conform(demand, "row") : std::nullopt) return violation;
  std::string text = dump_json(demand);
  std::size_t bytes = text.size();
  try {
    if (site_.application.validate_demand) site_.application.validate_demand(demand);
  } catch (const std::exception& cause) {
    return cause.what();
  }
  if (!options_.attach.empty() || may_hold_files(text)) {
    Json lifted = demand;
    try {
      FileData unused;
      take_row_files(lifted, site_, options_, folder_, unused);
    } catch (const Exception& cause) {
      return cause.what();
    }
    for (const std::string& column : options_.attach) {
      if (!lifted.contains(column)) continue;
      demand[column] = lifted[column];
      unseen_columns_.erase(column);
    }
    text = dump_json(demand);
    bytes = dump_json(lifted).size();
  }
  if (const int most = site_.rulebook().limits().request_bytes; std::cmp_greater(bytes, most))
    return fmt::format("it has {} bytes, and limits.request_bytes allows {}", bytes, most);
  const auto opens = [](char c) { return c == '[' || c == '{'; };
  if (std::ranges::count_if(text, opens) > max_json_depth && !parse_json(text))
    return "it nests too deeply";

  std::string line;
  append_json_string(line, key);
  line.append("\t") += text;
  const auto place = static_cast<std::uint32_t>(row.line > 0 ? row.line : number);
  const auto [entry, is_new] =
      known_.try_emplace(key_digest(line), Known{tine::digest(line), place});
  if (!is_new) {
    return fmt::format("the key {} is also that of {} {}", one_line(key, 80),
                       row.line > 0 ? "line" : "row", entry->second.line);
  }
  sum_ += entry->second.digest;
  line += '\n';
  if (std::fwrite(line.data(), 1, line.size(), spool_.get()) != line.size()) refuse_spool();
  return std::nullopt;
}

std::string Intake::digest() const {
  return fmt::format("{:016x}", sum_);
}

bool Intake::claim(std::string_view line) {
  const auto found = known_.find(key_digest(line));
  if (found == known_.end() || found->second.digest != tine::digest(line)) return false;
  found->second.is_claimed = true;
  return true;
}

void Intake::forget_claims() {
  for (auto& [key, known] : known_) known.is_claimed = false;
}

void Intake::each_unclaimed(const std::function<void(std::string_view)>& use) {
  if (std::fseek(spool_.get(), 0, SEEK_SET) != 0) refuse_spool();
  std::string text;
  std::array<char, std::size_t{1} << 16U> block{};
  while (std::feof(spool_.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), spool_.get()));
    if (std::ferror(spool_.get()) != 0) refuse_spool();
    for (const std::string_view line : lines_of(text)) {
      if (!known_.at(key_digest(line)).is_claimed) use(line);
    }
    text.erase(0, text.rfind('\n') + 1);
  }
}

}  // namespace jobs
}  // namespace tine
