#include "llm/constraint.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "llm/request.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

using Names = std::vector<std::string>;

/// An object whose one member is named after a tool and holds its arguments.
std::string form_for(const Names& names, const Prefix& prefix) {
  Json calls = Json::array();
  for (const std::string& name : names) {
    const std::string place = names.size() == 1 ? "" : fmt::format("/anyOf/{}", calls.size());
    const Json& parameters = std::ranges::find(prefix.tools, name, &ToolSchema::name)->parameters;
    calls.push_back(
        {{"type", "object"},
         {"properties",
          {{name, moved_schema(parameters, fmt::format("{}/properties/{}", place, name))}}},
         {"required", Json::array({name})},
         {"additionalProperties", false}});
  }
  return dump_json(names.size() == 1 ? calls[0] : Json{{"anyOf", calls}});
}

Json tool_choice(std::string_view dialect, const Names& names) {
  if (dialect == anthropic_dialect) {
    if (names.size() == 1) return {{"type", "tool"}, {"name", names[0]}};
    return {{"type", names.empty() ? "none" : "any"}};
  }
  if (names.size() != 1) return names.empty() ? "none" : "required";
  if (dialect == responses_dialect) return {{"type", "function"}, {"name", names[0]}};
  return {{"type", "function"}, {"function", {{"name", names[0]}}}};
}

}  // namespace

std::string constraint(Constrain way, std::string_view dialect, const Prefix& prefix,
                       const ReplyShape& shape) {
  if (way == Constrain::none || shape.empty()) return "";
  const bool has_form = shape.form->is_string();
  if (way == Constrain::schema && dialect == chat_dialect && (has_form || !shape.tools->empty())) {
    return fmt::format(
        R"(,"tool_choice":"none","response_format":{{"type":"json_schema","json_schema":{{"name":"reply","schema":{}}}}})",
        has_form ? shape.form->get<std::string>() : form_for(*shape.tools, prefix));
  }
  return shape.tools && !prefix.tools.empty()
             ? R"(,"tool_choice":)" + dump_json(tool_choice(dialect, *shape.tools))
             : "";
}

}  // namespace tine::llm
