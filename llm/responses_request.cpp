#include "llm/request_parts.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

void append_input_file(std::string& out, const FileRef& file, std::string_view base64) {
  if (file.type == pdf_type) {
    append_json_string(out += R"({"type":"input_file","filename":)", file.name);
    out += R"(,"file_data":)";
  } else {
    out += R"({"type":"input_image","detail":"auto","image_url":)";
  }
  append_data_url(out, file, base64);
  out += '}';
}

void append_reply(std::string& out, const Message& message) {
  append_kept(out, message.opaque, response_items);
  if (!message.content.empty() || message.calls.empty()) {
    append_json_string(out += R"({"role":"assistant","content":)", message.content);
    const std::string phase =
        message.opaque.empty()
            ? ""
            : text_member(parse_json(message.opaque).value_or(nullptr), response_phase);
    if (!phase.empty()) append_json_string(out += R"(,"phase":)", phase);
    out += "},";
  }
  for (const ToolCall& call : message.calls) {
    append_kept(out, call.opaque, response_items);
    append_json_string(out += R"({"type":"function_call","call_id":)", call.id);
    append_json_string(out += R"(,"name":)", call.name);
    append_json_string(out += R"(,"arguments":)", call.arguments);
    out += "},";
  }
}

}  // namespace

std::string responses_prefix(const Wire& wire, const Prefix& prefix) {
  Json tools = Json::array();
  for (const auto& [name, description, parameters] : prefix.tools) {
    // Strict mode would make every argument required.
    tools.push_back({{"type", "function"},
                     {"name", name},
                     {"description", description},
                     {"parameters", parameters},
                     {"strict", false}});
  }
  std::string out = open_request(wire, tools) + R"(,"input":[{"role":"system","content":[)";
  append_text_part(out, "input_text", prefix.system, members_of(dump_json(wire.marker)));
  return out + "]},";
}

std::string responses_rest(const Wire& wire, const History& history, const Extras& extras) {
  const Markers markers(wire, history);
  std::string out;
  for (std::size_t position = 0; const Message* message : history.messages()) {
    const std::string_view marker = markers.at(position++);
    if (message->role == Role::assistant) {
      append_reply(out, *message);
      continue;
    }
    if (message->role == Role::user) {
      out += R"({"role":"user","content":)";
    } else {
      append_json_string(out += R"({"type":"function_call_output","call_id":)", message->call_id);
      out += R"(,"output":)";
    }
    if (message->role == Role::tool && wire.marker.empty() && files_in(*message).empty()) {
      append_json_string(out, message->content);
    } else {
      append_files(out += '[', *message, extras, "input_text", append_input_file);
      append_text_part(out, "input_text", message->content, marker);
      out += ']';
    }
    out += "},";
  }
  if (!out.empty()) out.pop_back();
  return out + "]}";
}

}  // namespace tine::llm
