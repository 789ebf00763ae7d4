#include "bench/mock/wire.hpp"

#include <fmt/format.h>

#include "llm/request.hpp"
#include "prompts/layout.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::bench {
namespace {

/// With the first, the finishing and the usage event, a chat reply of one part has 20.
constexpr std::size_t pieces_per_part = 17;
constexpr std::size_t max_markers = 4;
constexpr std::int64_t max_output_tokens = 1 << 20;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace

RequestBuilder::RequestBuilder(const RequestBody& body)
    : request_{.model = text_member(body.json, "model"),
               .prefix = body.tools_text,
               .tools = body.tool_names,
               .stream = member(body.json, "stream") == true,
               .markers = std::vector<std::size_t>(body.marked_tools, 0)} {
  require(request_.markers.size() <= max_markers, "a request may have at most 4 cache markers");
  for (const char* field : {"max_tokens", "max_completion_tokens", "max_output_tokens"}) {
    if (const Json& cap = member(body.json, field); cap.is_number_integer())
      request_.output_cap = static_cast<int>(std::clamp<std::int64_t>(cap, 0, max_output_tokens));
  }
}

void RequestBuilder::add_system(const Json& content) {
  if (const auto* text = content.get_ptr<const std::string*>()) {
    request_.prefix += *text;
  } else {
    request_.prefix += read_content(content);
  }
}

void RequestBuilder::add_text(Role role, const Json& content) {
  if (role != Role::assistant || messages_.empty() || messages_.back().role != role) {
    require_results();
    messages_.push_back({.role = role});
  }
  messages_.back().content += read_content(content);
}

void RequestBuilder::add_chat_user(const Json& content) {
  if (content.is_array()) {
    for (const Json& part : content) {
      if (!add_file(part) && text_member(part, "text") != llm::files_of_results)
        add_text(Role::user, Json::array({part}));
    }
    return;
  }
  std::string_view text =
      content.is_string() ? std::string_view(content.get_ref<const std::string&>()) : "";
  const auto is_opening = [&text](std::string_view tag) {
    return text.starts_with('<') && text.substr(1).starts_with(tag);
  };
  for (std::size_t end = 0; std::ranges::any_of(prompts::opening_tags, is_opening) &&
                            (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    add_text(Role::user, text.substr(0, end));
  add_text(Role::user, text);
}

bool RequestBuilder::add_file(const Json& part) {
  const Json& source = member(part, "source");
  const std::string url =
      text_member(part, "image_url") + text_member(member(part, "image_url"), "url") +
      text_member(part, "file_data") + text_member(member(part, "file"), "file_data");
  if (!source.is_null()) {
    request_.files.push_back(
        file_from_base64(text_member(source, "media_type"), text_member(source, "data")));
  } else if (!url.empty()) {
    require(url.starts_with("data:"), "the mock fetches no file");
    request_.files.push_back(file_from_base64(url.substr(5, url.find(';') - 5), url));
  }
  return !source.is_null() || !url.empty();
}

void RequestBuilder::add_call(ToolCall call) {
  add_text(Role::assistant, "");
  require(parse_json(call.arguments).has_value(), "a call's arguments are not JSON");
  require(!call.id.empty() && used_ids_.insert(call.id).second,
          "each tool call needs an id of its own");
  open_calls_[call.id] = call.name;
  messages_.back().calls.push_back(std::move(call));
}

void RequestBuilder::add_result(const std::string& call_id, const Json& content, bool is_error) {
  const auto call = open_calls_.extract(call_id);
  require(!call.empty(), "a tool result answers no call");
  messages_.push_back({.role = Role::tool, .call_id = call_id, .tool = call.mapped()});
  messages_.back().content = read_content(content);
  // Only Anthropic's format has a flag for that.
  messages_.back().is_error =
      is_error || messages_.back().content.starts_with(R"({"error":{"code":)");
}

void RequestBuilder::look_for_marker(const Json& part) {
  if (!part.contains("cache_control") && !part.contains("prompt_cache_breakpoint")) return;
  request_.markers.push_back(messages_.size());
  require(request_.markers.size() <= max_markers, "a request may have at most 4 cache markers");
}

MockRequest RequestBuilder::finish() {
  require_results();
  require(!messages_.empty(), "the body needs a user message");
  for (Message& message : messages_) request_.history = request_.history.with(std::move(message));
  return std::move(request_);
}

std::string RequestBuilder::read_content(const Json& content) {
  if (content.is_string()) return content;
  std::string text;
  for (const Json& part : content) {
    text += text_member(part, "text");
    if (!part.contains("text")) add_file(part);
    look_for_marker(part);
  }
  return text;
}

void RequestBuilder::require_results() const {
  require(open_calls_.empty(), "a tool call has no result");
}

std::vector<std::string> cut_up(std::string_view text) {
  std::vector<std::string> pieces;
  for (std::size_t left = pieces_per_part; left > 0; --left) {
    const std::string_view piece = clip(text, (text.size() + left - 1) / left);
    append_json_string(pieces.emplace_back(), piece);
    text.remove_prefix(piece.size());
  }
  return pieces;
}

std::string named_event(const Json& event) {
  return fmt::format("event: {}\ndata: {}\n\n", text_member(event, "type"), dump_json(event));
}

}  // namespace tine::bench
