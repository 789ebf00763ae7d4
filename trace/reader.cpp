#include "trace/reader.hpp"

#include <fmt/format.h>

#include "protocols/approvals.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "trace/lines.hpp"

namespace tine::trace {
namespace {

class Reader {
 public:
  explicit Reader(Visitor& visitor) : visitor_(visitor) {}

  void take(std::string_view line) {
    // The version comes before the checksum, which a later version may compute differently.
    if (++number_ == 1) {
      naming_the_line([&] { check_start_record(parse_json(line).value_or(nullptr)); });
    }
    if (!is_sealed(line, last_sum_)) {
      throw ChangedFile(
          fmt::format("line {}: the checksum is wrong: the file was changed or damaged", number_));
    }
    last_sum_ = *last_sum_of(line);
    line.remove_suffix(seal_bytes);
    naming_the_line(
        [&] { line.starts_with(R"({"type":"step",)") ? take_step(line) : take_other(line); });
  }

  std::size_t lines() const { return number_; }

 private:
  template <class Work>
  void naming_the_line(Work work) const {
    try {
      work();
    } catch (...) {
      const Error cause = to_error(std::current_exception(), ErrorCode::storage);
      throw Exception(cause.code, fmt::format("line {}: {}", number_, cause.message));
    }
  }

  /// No value in the event can hold this key unescaped, save one written in place, so the text
  /// before each occurrence is tried until it parses.
  void take_step(std::string_view line) {
    constexpr std::string_view key = R"(,"effects":)";
    for (std::size_t at = line.find(key); at != std::string_view::npos;
         at = line.find(key, at + 1)) {
      const Json record = Json::parse(std::string(line.substr(0, at)) + '}', nullptr, false);
      if (record.is_discarded()) continue;
      return visitor_.on_step({number_, ++steps_, AgentId::parse(text_member(record, "agent")),
                               record.at("at_us"), decoder_.event(record.at("event")),
                               line.substr(at + key.size()), &decoder_});
    }
    throw Exception(ErrorCode::storage, "the step has no effects");
  }

  void take_other(std::string_view line) {
    const Json record = Json::parse(std::string(line) + '}');
    if (number_ == 1) {
      return visitor_.on_start(text_member(record, "session"), text_member(record, "user"));
    }
    if (text_member(record, "type") == "suspended")
      return visitor_.on_suspended(pending_in(record.at("pending")));
    if (text_member(record, "type") == "retry") {
      return visitor_.on_failed_attempt(AgentId::parse(text_member(record, "agent")),
                                        record.at("at_us"), decoder_.attempt(record.at("attempt")));
    }
    if (text_member(record, "type") == "call") {
      return visitor_.on_call_stage(AgentId::parse(text_member(record, "agent")),
                                    record.at("at_us"), text_member(record, "is"));
    }
    if (!decoder_.define(record) && decoder_.configure(record, blueprint_) &&
        record.contains("behaviour")) {
      visitor_.on_blueprint(blueprint_, record["behaviour"]);
    }
  }

  Visitor& visitor_;
  Decoder decoder_;
  Blueprint blueprint_;
  std::uint64_t last_sum_ = 0;
  std::size_t number_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

void read(std::istream& trace, Visitor& visitor) {
  Reader reader(visitor);
  for (std::string line; std::getline(trace, line);) {
    if (trace.eof()) {
      constexpr std::string_view start = R"({"type":"start")";
      if (reader.lines() == 0 && !line.starts_with(start) && !start.starts_with(line)) break;
      return visitor.on_torn_line();
    }
    reader.take(line += '\n');
  }
  if (reader.lines() == 0) throw Exception(ErrorCode::storage, "this is not a Tine trace");
}

}  // namespace tine::trace
