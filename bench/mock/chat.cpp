#include <fmt/format.h>

#include "bench/mock/wire.hpp"
#include "llm/request.hpp"
#include "protocols/json.hpp"

namespace tine::bench {
namespace {

Json call_json(const ToolCall& call, std::size_t index, std::string_view arguments) {
  Json json{{"index", index},
            {"id", call.id},
            {"type", "function"},
            {"function", {{"name", call.name}, {"arguments", arguments}}}};
  if (!call.opaque.empty()) json.update(Json::parse(call.opaque));
  return json;
}

Json usage_json(const Usage& usage) {
  return {{"prompt_tokens", usage.input_tokens},
          {"completion_tokens", usage.output_tokens},
          {"total_tokens", usage.input_tokens + usage.output_tokens},
          {"prompt_tokens_details",
           {{"cached_tokens", usage.cached_tokens},
            {"cache_write_tokens", usage.cache_write_tokens},
            {"cache_creation_input_tokens", usage.cache_write_tokens}}}};
}

std::string_view finish_reason(const Message& reply) {
  return reply.calls.empty() ? "stop" : "tool_calls";
}

std::string event(std::string_view members) {
  return fmt::format(
      R"(data: {{"id":"chatcmpl-mock","object":"chat.completion.chunk","created":0,"model":"mock",{}}})"
      "\n\n",
      members);
}

std::string delta_event(std::string_view delta, std::string_view reason = "null") {
  return event(
      fmt::format(R"("choices":[{{"index":0,"delta":{},"finish_reason":{}}}])", delta, reason));
}

void read_chat(const Json& body, RequestBuilder& request) {
  for (const Json& message : member(body, "messages")) {
    const std::string role = text_member(message, "role");
    const Json& content = member(message, "content");
    if (role == "system" || role == "developer") {
      request.add_system(content);
    } else if (role == "tool") {
      request.add_result(text_member(message, "tool_call_id"), content);
    } else if (content == llm::stand_in_words) {
      continue;
    } else if (role == "assistant") {
      request.add_text(Role::assistant, content);
    } else {
      request.add_chat_user(content);
    }
    for (const Json& call : member(message, "tool_calls")) {
      const Json& function = member(call, "function");
      request.add_call({text_member(call, "id"), text_member(function, "name"),
                        text_member(function, "arguments")});
    }
  }
}

std::vector<std::string> chat_events(const Message& reply, const Usage& usage) {
  std::vector<std::string> events;
  if (!reply.opaque.empty()) {
    for (const Json& delta : Json::parse(reply.opaque))
      events.push_back(delta_event(dump_json(delta)));
  }
  if (reply.calls.empty() || !reply.content.empty()) {
    events.push_back(delta_event(R"({"role":"assistant","content":""})"));
    for (const std::string& piece : cut_up(reply.content)) {
      events.push_back(delta_event(fmt::format(R"({{"content":{}}})", piece)));
    }
  }
  for (std::size_t index = 0; const ToolCall& call : reply.calls) {
    const Json opening{{"role", "assistant"}, {"tool_calls", {call_json(call, index, "")}}};
    events.push_back(delta_event(dump_json(opening)));
    for (const std::string& piece : cut_up(call.arguments)) {
      events.push_back(delta_event(fmt::format(
          R"({{"tool_calls":[{{"index":{},"function":{{"arguments":{}}}}}]}})", index, piece)));
    }
    ++index;
  }
  events.push_back(delta_event("{}", fmt::format("\"{}\"", finish_reason(reply))));
  events.push_back(event(R"("choices":[],"usage":)" + dump_json(usage_json(usage))));
  events.emplace_back("data: [DONE]\n\n");
  return events;
}

Json chat_reply(const Message& reply, const Usage& usage) {
  Json message{{"role", "assistant"}, {"content", reply.content}};
  for (std::size_t index = 0; const ToolCall& call : reply.calls) {
    message["tool_calls"].push_back(call_json(call, index++, call.arguments));
  }
  const Json choice{{"index", 0}, {"message", message}, {"finish_reason", finish_reason(reply)}};
  return {
      {"id", "chatcmpl-mock"}, {"object", "chat.completion"},      {"created", 0},
      {"model", "mock"},       {"choices", Json::array({choice})}, {"usage", usage_json(usage)}};
}

}  // namespace

const MockFormat chat_format{read_chat, chat_events, chat_reply};

}  // namespace tine::bench
