#include "llm/reply_stream.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "llm/assembly.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view call_start = "<tool_call>";
constexpr std::string_view call_end = "</tool_call>";

/// Where the answer starts after inline reasoning; npos while that goes on.
std::size_t after_thinking(std::string_view text) {
  constexpr std::string_view end = "</think>";
  const std::size_t at = text.find(end);
  return at == npos ? npos : std::min(text.find_first_not_of(" \n", at + end.size()), text.size());
}

/// None unless the text is nothing but tags, each with a call or a list of calls to a declared
/// tool: one that is quoted in prose must never run.
std::vector<ToolCall> calls_in(std::string_view text, const Prefix& prefix) {
  std::vector<ToolCall> calls;
  while (!(text = trim(text)).empty()) {
    const std::size_t end = text.find(call_end);
    if (!text.starts_with(call_start) || end == npos) return {};
    const Json json =
        parse_json(text.substr(call_start.size(), end - call_start.size())).value_or(nullptr);
    for (const Json& call : json.is_array() ? json : Json::array({json})) {
      const std::string name = text_member(call, "name");
      if (std::ranges::count(prefix.tools, name, &ToolSchema::name) == 0) return {};
      const Json& arguments = member(call, "arguments");
      calls.push_back({.name = name,
                       .arguments = arguments.is_structured() ? dump_json(arguments)
                                                              : text_member(call, "arguments")});
    }
    text.remove_prefix(end + call_end.size());
  }
  return calls;
}

/// Some servers say "no error" with false or an empty list.
bool is_set(Field error) {
  if (is_absent(error)) return false;
  const std::string text = simdjson::minify(error.value());
  return text != "false" && text != "[]" && text != "0";
}

std::unique_ptr<Assembly> assembly_for(const Profile& profile) {
  if (profile.wire.dialect == anthropic_dialect) return anthropic_assembly(profile.usage);
  return profile.wire.dialect == responses_dialect ? responses_assembly(profile.usage)
                                                   : chat_assembly(profile.usage);
}

}  // namespace

std::optional<std::int64_t> number_of(Field field) {
  double number = 0;
  if (field.get(number) != simdjson::SUCCESS) {
    const Json read =
        field.is_string() ? parse_json(field.get_string().value()).value_or(nullptr) : Json();
    if (!read.is_number()) return std::nullopt;
    number = read;
  }
  return static_cast<std::int64_t>(std::clamp(number, -1e15, 1e15));
}

void Assembly::add_content(Field content) {
  if (dom::array parts; content.get(parts) == simdjson::SUCCESS) {
    for (const dom::element part : parts) add_content(dom::element(part));
  } else if (!content.is_object()) {
    append_piece(message.content, content);
  } else if (const auto type = text_of(content["type"]);
             type.find("thinking") != npos || type.find("reasoning") != npos) {
    has_output = true;
  } else if (is_absent(content["text"]) && is_absent(content["refusal"])) {
    refuse(content);
  } else {
    append_piece(message.content, content["text"]);
    append_piece(message.content, content["refusal"]);
  }
}

void Assembly::end_for(std::string_view reason,
                       std::initializer_list<std::pair<std::string_view, Ending>> known) {
  // A later chunk cannot make up for a bad ending.
  if (reason.empty() || (ending != Ending::none && ending != Ending::complete)) return;
  const auto* found = std::ranges::find_if(
      known, [&](const auto& entry) { return boost::iequals(entry.first, reason); });
  ending = found == known.end() ? Ending::error : found->second;
  if (found == known.end()) odd_reason = reason;
}

void Assembly::add_usage(Field counts) {
  if (!counts.is_object()) return;
  const auto set = [&](std::optional<std::int64_t>& count, const UsageFields::Paths& paths) {
    constexpr std::int64_t implausible = std::int64_t{1} << 40;  // Keeps sums from overflowing.
    for (const std::string& path : paths) {
      if (const auto number = number_of(counts.at_pointer(path)))
        count = std::clamp<std::int64_t>(*number, 0, implausible);
    }
  };
  set(input_, fields_.input);
  set(output_, fields_.output);
  set(total_, fields_.total);
  set(cached_, fields_.cached);
  set(cache_write_, fields_.cache_write);
}

Usage Assembly::usage() const {
  if (!input_ && !output_) return {.uncounted_calls = 1};
  Usage usage{.input_tokens = input_.value_or(0),
              .cached_tokens = cached_.value_or(0),
              .cache_write_tokens = cache_write_.value_or(0),
              .uncounted_cache_calls = cached_ ? 0 : 1};
  if (fields_.input_leaves_out_cache)
    usage.input_tokens += usage.cached_tokens + usage.cache_write_tokens;
  // A total may hold reasoning that the output leaves out, and that is billed as output.
  usage.output_tokens = std::max(output_.value_or(0), total_.value_or(0) - usage.input_tokens);
  return usage;
}

void Assembly::keep_blocks(Json& blocks, std::string_view name, ToolCall* call) {
  if (blocks.empty()) return;
  std::string& opaque = call == nullptr || (message.calls.empty() && message.content.empty())
                            ? message.opaque
                            : call->opaque;
  Json kept = opaque.empty() ? Json::object() : Json::parse(opaque);
  for (Json& block : std::exchange(blocks, nullptr)) kept[name].push_back(std::move(block));
  opaque = dump_json(kept);
}

struct ChunkParser::Impl {
  Impl() {
    std::ignore = parser.allocate(simdjson::dom::MINIMAL_DOCUMENT_CAPACITY, max_json_depth);
  }

  dom::parser parser;
};

ChunkParser::ChunkParser() : impl_(std::make_unique<Impl>()) {}

ChunkParser::~ChunkParser() = default;

ReplyStream::ReplyStream(ChunkParser& parser, const Profile& profile,
                         const RequestSettings& settings, bool is_event_stream)
    : parser_(parser), profile_(profile), settings_(settings), assembly_(assembly_for(profile)) {
  if (is_event_stream) events_.emplace();
}

ReplyStream::~ReplyStream() = default;

std::string_view ReplyStream::feed(std::string_view bytes) {
  if (events_) {
    events_->feed(bytes, [this](std::string& data) { take(data); });
  } else {
    whole_body_ += bytes;
  }
  const std::string_view text = assembly_->message.content;
  const std::size_t start = settings_.thinks_inline ? after_thinking(text) : 0;
  if (start == npos) return {};
  const std::string_view answer = trim(text.substr(start));
  if (settings_.calls_in_text && (answer.empty() || answer.starts_with('<'))) return {};
  return text.substr(std::max(start, std::exchange(given_, text.size())));
}

bool ReplyStream::ended() const {
  return assembly_->is_over || failure_.has_value();
}

bool ReplyStream::has_output() const {
  return assembly_->has_output;
}

bool ReplyStream::has_stopped() const {
  return assembly_->ending != Assembly::Ending::none;
}

void ReplyStream::take(std::string& data) {
  if (ended() || frame_.take(data)) return;
  frame_.forget();
  if (data == "[DONE]") {
    assembly_->is_over = true;
    return;
  }
  data.reserve(data.size() + simdjson::SIMDJSON_PADDING);  // Spares simdjson a copy.
  dom::element event;
  if (parser_.impl_->parser.parse(data).get(event) != simdjson::SUCCESS || !event.is_object()) {
    failure_ = {{ErrorCode::bad_reply, "the reply is not in the format " + profile_.wire.dialect +
                                           ": " + one_line(without_key(data, profile_))},
                true};
    return;
  }
  const bool is_chat = profile_.wire.dialect == chat_dialect;
  if (Field error = event["error"];
      is_set(error) ||
      (!is_chat && event["type"].is_string() && event["type"].get_string().value() == "error")) {
    failure_ = stream_failure(data, profile_);
  } else if (!is_chat && event["response"]["error"].is_object()) {
    failure_ = stream_failure(simdjson::minify(event["response"]["error"].value()), profile_);
  } else {
    assembly_->changes = {};
    assembly_->add(event);
    const auto& [count, target, piece] = assembly_->changes;
    if (count == 1 && target != nullptr) frame_.learn(data, piece, *target);
  }
  if (!assembly_->misfit.empty()) {
    failure_ = {{ErrorCode::bad_reply, "a field of the reply has a type that Tine cannot read: " +
                                           one_line(without_key(assembly_->misfit, profile_))},
                true};
  }
}

std::optional<Failure> ReplyStream::check_ending() {
  using enum Assembly::Ending;
  const std::vector<ToolCall>& calls = assembly_->message.calls;
  // A cut call may be labelled as complete, and may even parse.
  const bool is_at_cap =
      profile_.output_cap > 0 && !calls.empty() && usage().output_tokens == profile_.output_cap;
  switch (is_at_cap ? length : assembly_->ending) {
    case complete:
      return std::nullopt;
    case length:
      if (expects_cut_) return std::nullopt;
      return Failure{
          {ErrorCode::bad_reply,
           "the reply was cut off at the output limit; raise request.max_output_tokens"}};
    case filtered:
      return Failure{{ErrorCode::bad_reply, "the provider's content filter stopped the reply"}};
    case context:
      return Failure{with_advice(
          {ErrorCode::context_too_long, "the reply filled the context window"}, profile_)};
    case error:
      return Failure{{ErrorCode::provider,
                      "the reply ended in an error" +
                          (assembly_->odd_reason.empty()
                               ? ""
                               : ", with the reason " +
                                     one_line(without_key(assembly_->odd_reason, profile_)))},
                     true};
    case none:
      break;
  }
  const auto is_whole = [](const ToolCall& call) {
    return trim(call.arguments).empty() || parse_json(call.arguments);
  };
  if (!assembly_->is_over || !std::ranges::all_of(calls, is_whole))
    return Failure{{ErrorCode::bad_reply, "the reply ended before it was complete"}, true};
  note_ = "the reply gave no finish reason";
  return std::nullopt;
}

std::variant<Message, Failure> ReplyStream::finish(const Prefix& prefix) {
  if (events_) {
    events_->finish([this](std::string& data) { take(data); });
  } else {
    take(whole_body_);
  }
  if (!failure_) failure_ = check_ending();
  if (failure_) return *failure_;
  assembly_->close();
  Message message = std::move(assembly_->message);
  if (settings_.thinks_inline) {
    const std::size_t start = after_thinking(message.content);
    if (start != npos || trim(message.content).starts_with("<think>"))
      message.content.erase(0, start);
  }
  if (message.calls.empty() && message.content.find(call_start) != npos) {
    if (settings_.calls_in_text) message.calls = calls_in(message.content, prefix);
    if (message.calls.empty())
      note_ =
          "the reply holds a tool call as text; check the server's tool parser, or set "
          "request.calls_in_text";
    if (!message.calls.empty()) message.content.clear();
  }
  return message;
}

Usage ReplyStream::usage() const {
  return assembly_->usage();
}

}  // namespace tine::llm
