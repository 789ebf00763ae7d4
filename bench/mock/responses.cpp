#include "bench/mock/wire.hpp"
#include "protocols/json.hpp"

namespace tine::bench {
namespace {

void read_responses(const Json& body, RequestBuilder& request) {
  request.add_system(member(body, "instructions"));
  const Json& input = member(body, "input");
  if (input.is_string()) return request.add_text(Role::user, input);
  for (const Json& item : input) {
    const std::string type = text_member(item, "type");
    const std::string role = text_member(item, "role");
    if (type == "function_call") {
      request.add_call({text_member(item, "call_id"), text_member(item, "name"),
                        text_member(item, "arguments")});
    } else if (type == "function_call_output") {
      request.add_result(text_member(item, "call_id"), member(item, "output"));
    } else if (role == "system" || role == "developer") {
      request.add_system(member(item, "content"));
    } else if (type != "reasoning") {
      request.add_text(role == "assistant" ? Role::assistant : Role::user, member(item, "content"));
    }
  }
}

Json text_part(const std::string& text) {
  return {{"type", "output_text"}, {"text", text}, {"annotations", Json::array()}};
}

Json responses_reply(const Message& reply, const Usage& usage) {
  Json output = Json::array();
  if (!reply.opaque.empty()) output.push_back(Json::parse(reply.opaque));
  if (reply.calls.empty() || !reply.content.empty()) {
    output.push_back({{"type", "message"},
                      {"id", "msg_mock"},
                      {"role", "assistant"},
                      {"status", "completed"},
                      {"content", {text_part(reply.content)}}});
  }
  for (const ToolCall& call : reply.calls) {
    output.push_back({{"type", "function_call"},
                      {"id", "fc_" + call.id},
                      {"call_id", call.id},
                      {"name", call.name},
                      {"arguments", call.arguments},
                      {"status", "completed"}});
  }
  const Json counts{
      {"input_tokens", usage.input_tokens},
      {"input_tokens_details",
       {{"cached_tokens", usage.cached_tokens}, {"cache_write_tokens", usage.cache_write_tokens}}},
      {"output_tokens", usage.output_tokens},
      {"output_tokens_details", {{"reasoning_tokens", 0}}},
      {"total_tokens", usage.input_tokens + usage.output_tokens}};
  return {{"id", "resp_mock"},
          {"object", "response"},
          {"created_at", 0},
          {"model", "mock"},
          {"status", "completed"},
          {"output", output},
          {"parallel_tool_calls", true},
          {"tool_choice", "auto"},
          {"tools", Json::array()},
          {"usage", counts}};
}

std::vector<std::string> responses_events(const Message& reply, const Usage& usage) {
  std::vector<std::string> events;
  const auto add = [&](const std::string& type, Json event) {
    event.update({{"type", "response." + type}, {"sequence_number", events.size()}});
    events.push_back(named_event(event));
  };
  const Json response = responses_reply(reply, usage);
  Json begun = response;
  begun.update({{"status", "in_progress"}, {"output", Json::array()}, {"usage", nullptr}});
  add("created", {{"response", begun}});
  for (std::size_t index = 0; const Json& item : response["output"]) {
    if (item["type"] == "reasoning") {
      add("output_item.added", {{"output_index", index}, {"item", item}});
      add("output_item.done", {{"output_index", index++}, {"item", item}});
      continue;
    }
    const bool is_text = item["type"] == "message";
    const std::string kind = is_text ? "output_text" : "function_call_arguments";
    const std::string text = is_text ? reply.content : text_member(item, "arguments");
    const auto add_for_item = [&](const std::string& type, Json event) {
      event.update({{"output_index", index}, {"item_id", item["id"]}});
      if (is_text) event.update({{"content_index", 0}, {"logprobs", Json::array()}});
      add(type, std::move(event));
    };
    Json opened = item;
    opened.update({{"status", "in_progress"},
                   {is_text ? "content" : "arguments", is_text ? Json::array() : Json("")}});
    add("output_item.added", {{"output_index", index}, {"item", opened}});
    if (is_text) add_for_item("content_part.added", {{"part", text_part("")}});
    for (const std::string& piece : cut_up(text))
      add_for_item(kind + ".delta", {{"delta", Json::parse(piece)}});
    add_for_item(kind + ".done",
                 {{is_text ? "text" : "arguments", text}, {"name", text_member(item, "name")}});
    if (is_text) add_for_item("content_part.done", {{"part", text_part(text)}});
    add("output_item.done", {{"output_index", index++}, {"item", item}});
  }
  add("completed", {{"response", response}});
  return events;
}

}  // namespace

const MockFormat responses_format{read_responses, responses_events, responses_reply};

}  // namespace tine::bench
