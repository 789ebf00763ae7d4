#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "llm/request_parts.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

/// Another provider's id, such as "search:0", may hold characters that Anthropic refuses.
std::string plain_id(const std::string& id) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  return std::ranges::all_of(id, is_plain) ? id : fmt::format("call_{:x}", digest(id));
}

void append_source(std::string& out, const FileRef& file, std::string_view base64) {
  out.append(R"({"type":")").append(file.type == pdf_type ? "document" : "image");
  out.append(R"(","source":{"type":"base64","media_type":")").append(file.type);
  out.append(R"(","data":")").append(base64) += R"("}})";
}

/// Each block ends with a comma.
void append_blocks(std::string& out, const Message& message, std::string_view marker,
                   const Extras& extras) {
  if (message.role == Role::tool) {
    append_json_string(out += R"({"type":"tool_result","tool_use_id":)", plain_id(message.call_id));
    out += R"(,"content":)";
    if (files_in(message).empty()) {
      append_json_string(out, message.content);
    } else {
      append_files(out += '[', message, extras, "text", append_source);
      append_text_part(out, "text", message.content, "");
      out += ']';
    }
    out.append(message.is_error ? R"(,"is_error":true)" : "").append(marker) += "},";
    return;
  }
  append_kept(out, message.opaque, anthropic_blocks);
  append_files(out, message, extras, "text", append_source);
  // It refuses a text block that is blank, and a message with no block.
  if (const bool is_blank = trim(message.content).empty(); !is_blank || message.calls.empty()) {
    append_json_string(out += R"({"type":"text","text":)", is_blank ? "…" : message.content);
    out.append(marker) += "},";
  }
  for (const ToolCall& call : message.calls) {
    append_kept(out, call.opaque, anthropic_blocks);
    append_json_string(out += R"({"type":"tool_use","id":)", plain_id(call.id));
    append_json_string(out += R"(,"name":)", call.name);
    out.append(R"(,"input":)").append(call.arguments) += "},";
  }
}

}  // namespace

std::string anthropic_prefix(const Wire& wire, const Prefix& prefix) {
  Json tools = Json::array();
  for (const auto& [name, description, parameters] : prefix.tools) {
    tools.push_back({{"name", name}, {"description", description}, {"input_schema", parameters}});
  }
  std::string out = open_request(wire, tools) + R"(,"system":[)";
  append_text_part(out, "text", prefix.system, members_of(dump_json(wire.marker)));
  return out + R"(],"messages":[)";
}

/// All the results of a reply, and any words after them, make one user message.
std::string anthropic_rest(const Wire& wire, const History& history, const Extras& extras) {
  const Markers markers(wire, history);
  std::string out;
  std::string_view open_role;
  for (std::size_t position = 0; const Message* message : history.messages()) {
    const std::string_view role = message->role == Role::assistant ? "assistant" : "user";
    if (std::exchange(open_role, role) != role) {
      if (!out.empty()) out.replace(out.size() - 1, 1, "]},");
      out.append(R"({"role":")").append(role) += R"(","content":[)";
    }
    append_blocks(out, *message, markers.at(position++), extras);
  }
  if (!out.empty()) out.replace(out.size() - 1, 1, "]}");
  return out + "]}";
}

}  // namespace tine::llm
