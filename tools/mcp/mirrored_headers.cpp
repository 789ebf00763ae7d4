#include "tools/mcp/mirrored_headers.hpp"

#include <algorithm>

#include "protocols/base64.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tools/mcp/setup.hpp"

namespace tine::mcp {
namespace {

constexpr std::string_view annotation = "x-mcp-header";
constexpr std::string_view encoded_start = "=?base64?";
constexpr std::string_view encoded_end = "?=";

void require_rule(bool holds, const std::string& rule) {
  if (!holds) throw Exception(ErrorCode::bad_reply, "an x-mcp-header must " + rule);
}

std::string header_value(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c < 0x7f; }) &&
                        trim(text) == text &&
                        !(text.starts_with(encoded_start) && text.ends_with(encoded_end));
  if (is_plain) return text;
  return std::string(encoded_start).append(to_base64(text)).append(encoded_end);
}

std::size_t count_annotations(const Json& json) {
  if (!json.is_structured()) return 0;
  std::size_t count = member(json, annotation).is_string() ? 1 : 0;
  for (const Json& inner : json) count += count_annotations(inner);
  return count;
}

}  // namespace

MirroredHeaders::MirroredHeaders(const std::string& tool, const Json& schema)
    : fixed_{{"Mcp-Name", header_value(tool)}} {
  std::vector<std::string> path;
  collect(schema, path);
  require_rule(paths_.size() == count_annotations(schema), "be reached through `properties` alone");
}

void MirroredHeaders::collect(const Json& schema, std::vector<std::string>& path) {
  if (!path.empty() && !member(schema, annotation).is_null()) {
    const std::string name = text_member(schema, annotation);
    require_rule(is_token(name), "be a header's name");
    const std::string header = "Mcp-Param-" + name;
    const auto is_same = [&](const auto& other) {
      return lower_case(other.first) == lower_case(header);
    };
    require_rule(std::ranges::none_of(paths_, is_same), "be unique");
    const std::string type = text_member(schema, "type");
    require_rule(type != "number" && type != "array" && type != "object",
                 "be on a string, an integer or a boolean");
    paths_.emplace_back(header, path);
  }
  if (!member(schema, "properties").is_object()) return;
  for (const auto& [name, inner] : schema["properties"].items()) {
    path.push_back(name);
    collect(inner, path);
    path.pop_back();
  }
}

net::Headers MirroredHeaders::for_call(const Json& arguments) const {
  net::Headers headers = fixed_;
  for (const auto& [header, path] : paths_) {
    const Json* value = &arguments;
    for (const std::string& name : path) value = &member(*value, name);
    if (value->is_null()) continue;
    headers.emplace_back(
        header, header_value(value->is_string() ? value->get<std::string>() : dump_json(*value)));
  }
  return headers;
}

}  // namespace tine::mcp
