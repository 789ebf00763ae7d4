#include "llm/request_parts.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

/// A session may have begun with a provider of another format.
std::string own_members(const std::string& opaque) {
  if (opaque.size() < 2) return "";
  const std::string_view name = std::string_view(opaque).substr(2);
  return name.starts_with(anthropic_blocks) || name.starts_with(response_items) ||
                 name.starts_with(response_phase)
             ? ""
             : members_of(opaque);
}

void append_call(std::string& out, const ToolCall& call, std::string_view stand_in) {
  append_json_string(out += R"({"id":)", call.id);
  append_json_string(out += R"(,"type":"function","function":{"name":)", call.name);
  append_json_string(out += R"(,"arguments":)", call.arguments);
  (out += '}').append(call.opaque.empty() ? std::string(stand_in) : own_members(call.opaque)) +=
      '}';
}

void append_reply(std::string& out, const Wire& wire, const Message& message) {
  append_json_string(out += R"({"role":"assistant","content":)", message.content);
  if (!message.calls.empty()) {
    out += R"(,"tool_calls":[)";
    for (const ToolCall& call : message.calls) {
      const bool needs_stand_in = !wire.own_call.empty() && &call == message.calls.data();
      append_call(out, call, needs_stand_in ? members_of(dump_json(wire.own_call)) : "");
      out += ',';
    }
    out.back() = ']';
  }
  if (!wire.sends_reasoning) return;
  const std::string reasoning = own_members(message.opaque);
  out += reasoning.empty() && !wire.reasoning_field.empty()
             ? ",\"" + wire.reasoning_field + R"(":"")"
             : reasoning;
}

/// A marker needs a list of parts. That form stays when the marker has moved on.
void append_content(std::string& out, const Wire& wire, std::string_view text,
                    std::string_view marker) {
  out += R"(,"content":)";
  if (wire.marker.empty()) return append_json_string(out, text);
  append_text_part(out, "text", text, marker);
}

}  // namespace

std::string chat_prefix(const Wire& wire, const Prefix& prefix) {
  Json tools = Json::array();
  for (const auto& [name, description, parameters] : prefix.tools) {
    const Json function{{"name", name}, {"description", description}, {"parameters", parameters}};
    tools.push_back({{"type", "function"}, {"function", function}});
  }
  std::string out = open_request(wire, tools) + R"(,"messages":[{"role":"system")";
  append_content(out, wire, prefix.system, members_of(dump_json(wire.marker)));
  return out + '}';
}

std::string chat_rest(const Wire& wire, const History& history) {
  const Markers markers(wire, history);
  std::string out;
  for (std::size_t position = 0; const Message* message : history.messages()) {
    const std::string_view marker = markers.at(position++);
    if (message->role == Role::assistant) {
      append_reply(out += ',', wire, *message);
    } else if (message->role == Role::user) {
      append_content(out += R"(,{"role":"user")", wire, message->content, marker);
    } else {
      append_json_string(out += R"(,{"role":"tool","tool_call_id":)", message->call_id);
      append_content(out, wire, message->content, marker);
    }
    out += '}';
  }
  out += "]}";
  return out;
}

}  // namespace tine::llm
