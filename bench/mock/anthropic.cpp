#include "bench/mock/wire.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::bench {
namespace {

void read_block(const Json& block, Role role, RequestBuilder& request) {
  const std::string type = text_member(block, "type");
  if (type == "text") {
    if (trim(text_member(block, "text")).empty())
      throw std::runtime_error("text content blocks must be non-empty");
    return request.add_text(role, Json::array({block}));
  }
  if (type == "tool_use") {
    if (!member(block, "input").is_object())
      throw std::runtime_error("tool_use.input must be an object");
    request.add_call(
        {text_member(block, "id"), text_member(block, "name"), dump_json(block["input"])});
  } else if (type == "tool_result") {
    request.add_result(text_member(block, "tool_use_id"), member(block, "content"),
                       member(block, "is_error") == true);
  } else if (type == "image" || type == "document") {
    request.add_file(block);
  } else if (type == "thinking" && !block.contains("signature")) {
    throw std::runtime_error("a thinking block needs its signature");
  }
  request.look_for_marker(block);
}

void read_anthropic(const Json& body, RequestBuilder& request) {
  if (!member(body, "max_tokens").is_number())
    throw std::runtime_error("max_tokens: Field required");
  if (body.contains("stream_options"))
    throw std::runtime_error("stream_options: Extra inputs are not permitted");
  request.add_system(member(body, "system"));
  for (const Json& message : member(body, "messages")) {
    const std::string role = text_member(message, "role");
    if (role != "user" && role != "assistant")
      throw std::runtime_error("a message's role must be user or assistant");
    const Json& content = member(message, "content");
    for (const Json& block :
         content.is_string() ? Json{{{"type", "text"}, {"text", content}}} : content)
      read_block(block, role == "user" ? Role::user : Role::assistant, request);
  }
  request.look_for_marker(body);
}

Json anthropic_reply(const Message& reply, const Usage& usage) {
  Json content = Json::array();
  if (!reply.opaque.empty()) content.push_back(Json::parse(reply.opaque));
  if (reply.calls.empty() || !reply.content.empty())
    content.push_back({{"type", "text"}, {"text", reply.content}});
  for (const ToolCall& call : reply.calls) {
    content.push_back({{"type", "tool_use"},
                       {"id", call.id},
                       {"name", call.name},
                       {"input", parse_json(call.arguments).value_or(Json::object())}});
  }
  const Json counts{
      {"input_tokens", usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens},
      {"cache_read_input_tokens", usage.cached_tokens},
      {"cache_creation_input_tokens", usage.cache_write_tokens},
      {"output_tokens", usage.output_tokens}};
  return {
      {"id", "msg_mock"},         {"type", "message"},
      {"role", "assistant"},      {"model", "mock"},
      {"content", content},       {"stop_reason", reply.calls.empty() ? "end_turn" : "tool_use"},
      {"stop_sequence", nullptr}, {"usage", counts}};
}

void add_thinking(const Json& block, std::size_t index, std::vector<std::string>& events) {
  const Json empty{{"type", "thinking"}, {"thinking", ""}, {"signature", ""}};
  events.push_back(
      named_event({{"type", "content_block_start"}, {"index", index}, {"content_block", empty}}));
  for (const std::string part : {"thinking", "signature"}) {
    const Json delta{{"type", part + "_delta"}, {part, block[part]}};
    events.push_back(
        named_event({{"type", "content_block_delta"}, {"index", index}, {"delta", delta}}));
  }
  events.push_back(named_event({{"type", "content_block_stop"}, {"index", index}}));
}

std::vector<std::string> anthropic_events(const Message& reply, const Usage& usage) {
  Json message = anthropic_reply(reply, usage);
  Json blocks = std::exchange(message["content"], Json::array());
  const Json stop_reason = std::exchange(message["stop_reason"], nullptr);
  message["usage"]["output_tokens"] = 1;
  std::vector<std::string> events{named_event({{"type", "message_start"}, {"message", message}})};
  auto call = reply.calls.begin();
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    Json& block = blocks[index];
    if (block["type"] == "thinking") {
      add_thinking(block, index, events);
      continue;
    }
    const bool is_text = block["type"] == "text";
    block[is_text ? "text" : "input"] = is_text ? Json("") : Json::object();
    events.push_back(
        named_event({{"type", "content_block_start"}, {"index", index}, {"content_block", block}}));
    for (const std::string& piece : cut_up(is_text ? reply.content : call++->arguments)) {
      const Json delta{{"type", is_text ? "text_delta" : "input_json_delta"},
                       {is_text ? "text" : "partial_json", Json::parse(piece)}};
      events.push_back(
          named_event({{"type", "content_block_delta"}, {"index", index}, {"delta", delta}}));
    }
    events.push_back(named_event({{"type", "content_block_stop"}, {"index", index}}));
  }
  events.push_back(
      named_event({{"type", "message_delta"},
                   {"delta", {{"stop_reason", stop_reason}, {"stop_sequence", nullptr}}},
                   {"usage", {{"output_tokens", usage.output_tokens}}}}));
  events.push_back(named_event({{"type", "message_stop"}}));
  return events;
}

}  // namespace

const MockFormat anthropic_format{read_anthropic, anthropic_events, anthropic_reply};

}  // namespace tine::bench
