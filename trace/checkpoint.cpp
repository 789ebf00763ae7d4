#include "trace/checkpoint.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "protocols/approvals.hpp"
#include "protocols/digest.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "trace/decoder.hpp"
#include "trace/lines.hpp"

namespace tine::trace {
namespace {

constexpr std::size_t block_bytes = 4096;

/// Reads single lines from anywhere in a journal.
class LineSeeker {
 public:
  explicit LineSeeker(const Journal& journal) : journal_(journal) {}

  /// Just past the last line break before `end`; 0 if there is none.
  std::uint64_t after_last_break(std::uint64_t end) const {
    while (end > 0) {
      const std::uint64_t start = end - std::min<std::uint64_t>(end, block_bytes);
      const std::size_t found = journal_.read(start, end - start).rfind('\n');
      if (found != std::string::npos) return start + found + 1;
      end = start;
    }
    return 0;
  }

  std::string line_at(std::uint64_t position) {
    current_ = position;
    std::string line;
    while (position + line.size() < journal_.size()) {
      const std::string block = journal_.read(position + line.size(), block_bytes);
      const std::size_t end = block.find('\n');
      line.append(block, 0, end == std::string::npos ? end : end + 1);
      if (end != std::string::npos || block.empty()) break;
    }
    return line;
  }

  std::uint64_t sum_before(std::uint64_t position) const {
    if (position < seal_bytes) return 0;
    return last_sum_of(journal_.read(position - seal_bytes, seal_bytes)).value_or(0);
  }

  Json record_at(std::uint64_t position) {
    const std::string line = line_at(position);
    return parse_line(line, sum_before(position));
  }

  /// Of the line read last. Only an error needs it, so only then is the file read from its start.
  std::size_t line_number() const {
    return 1 + std::ranges::count(journal_.read(0, std::min(current_, journal_.size())), '\n');
  }

 private:
  const Journal& journal_;
  std::uint64_t current_ = 0;
};

std::uint64_t id_in(const Json& record, std::string_view key) {
  return parse_id(text_member(record, key)).value_or(0);
}

bool is_of_a_turn(const Json& record) {
  const std::string type = text_member(record, "type");
  return type == "step" || type == "branch" || type == "suspended" || type == "resumed";
}

/// Walks back over any turn that a crash cut short.
void find_last_checkpoint(LineSeeker& lines, std::uint64_t end, Resumption& found) {
  const auto keep_first = [](std::uint64_t& id, std::uint64_t value) { id = id == 0 ? value : id; };
  bool has_seen_start = false;
  for (std::uint64_t position = end; position > 0 && !found.checkpoint;) {
    position = lines.after_last_break(position - 1);
    const Json record = lines.record_at(position);
    if (is_of_a_turn(record)) {
      if (!found.has_open_turn && found.prefix_id == 0 && found.settings_id == 0) {
        found.has_open_turn = true;
        found.pending = pending_in(member(record, "pending"));
      }
      const Json& event = member(record, "event");
      if (text_member(event, "is") == TurnStarted::tag && !std::exchange(has_seen_start, true))
        found.open_turn_id =
            text_member(event, event.contains("turn_id") ? "turn_id" : "request_id");
      found.turns = std::max(found.turns, std::stoi(record.value("agent", "0")));
    } else if (record["type"] == "prefix" || record["type"] == "settings") {
      const std::string line = lines.line_at(position);
      keep_first(record["type"] == "prefix" ? found.prefix_id : found.settings_id,
                 digest(line.substr(0, line.size() - seal_bytes)));
      // A prefix counts only together with the settings that follow it.
      if (record["type"] == "prefix" && found.settings_id == 0) {
        found.settings_id = ~std::uint64_t{0};
      }
    } else if (record["type"] == "checkpoint") {
      found.turns = std::max(found.turns, record.at("turn").get<int>());
      found.checkpoint = position;
      keep_first(found.prefix_id, id_in(record, "prefix"));
      keep_first(found.settings_id, id_in(record, "settings"));
    }
  }
}

void load_state(LineSeeker& lines, Resumption& found) {
  std::vector<Json> checkpoints{lines.record_at(*found.checkpoint)};
  for (std::uint64_t later = *found.checkpoint; checkpoints.back().contains("previous");) {
    const std::uint64_t earlier = checkpoints.back()["previous"];
    if (earlier >= std::exchange(later, earlier)) throw std::runtime_error("checkpoints loop");
    checkpoints.push_back(lines.record_at(earlier));
  }
  Decoder decoder;
  for (const Json& checkpoint : std::views::reverse(checkpoints)) {
    for (const std::uint64_t position : checkpoint.at("needs")) {
      const Json record = lines.record_at(position);
      decoder.define(record);
      found.positions[id_in(record, "id")] = position;
    }
  }
  found.state = decoder.session_state(checkpoints.front().at("state"));
}

}  // namespace

Resumption read_checkpoints(const Journal& journal) {
  LineSeeker lines(journal);
  try {
    const std::uint64_t end = lines.after_last_break(journal.size());
    Resumption found{.last_sum = lines.sum_before(end), .torn_bytes = journal.size() - end};
    if (end == 0) return found;
    // The version comes before the checksum, which a later version may compute differently.
    check_start_record(parse_json(lines.line_at(0)).value_or(nullptr));
    found.user = text_member(lines.record_at(0), "user");
    find_last_checkpoint(lines, end, found);
    if (found.checkpoint) load_state(lines, found);
    return found;
  } catch (...) {
    const Error cause = to_error(std::current_exception(), ErrorCode::storage);
    throw Exception(ErrorCode::storage, fmt::format("{}, line {}: {}", journal.location(),
                                                    lines.line_number(), cause.message));
  }
}

}  // namespace tine::trace
