#include "actors/machines/rulebook.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "prompts/budget.hpp"
#include "protocols/text.hpp"

namespace tine {

using valijson::adapters::NlohmannJsonAdapter;

Rulebook::Rulebook(Blueprint blueprint)
    : blueprint_(std::move(blueprint)), prefix_sizes_(prompts::sizes_of(blueprint_.prefix)) {
  for (const ToolSchema& tool : blueprint_.prefix.tools) {
    try {
      auto& schema = *schemas_.emplace_back(std::make_unique<valijson::Schema>());
      valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(tool.parameters), schema);
    } catch (const std::exception& cause) {
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("the parameters of tool {} are no JSON Schema: {}", tool.name,
                                  one_line(cause.what())));
    }
  }
}

Rulebook::~Rulebook() = default;

const ToolPolicy* Rulebook::find_tool(std::string_view name) const {
  const auto found = std::ranges::find(policy().tools, name, &ToolPolicy::name);
  return found == policy().tools.end() ? nullptr : &*found;
}

std::optional<std::string> Rulebook::find_violation(const ToolPolicy& tool,
                                                    const Json& arguments) const {
  const valijson::Schema& schema = *schemas_.at(&tool - policy().tools.data());
  valijson::ValidationResults results;
  if (valijson::Validator().validate(schema, NlohmannJsonAdapter(arguments), &results)) {
    return std::nullopt;
  }
  // The first error is the innermost one; the rest only lead up to it.
  valijson::ValidationResults::Error first;
  results.popError(first);
  const std::string place = fmt::format("{}", fmt::join(first.context, ""));
  const std::string cause =
      replace_all(first.description, "Value type not permitted by 'type' constraint.",
                  "This is not of the type that the tool's schema gives.");
  return one_line(replace_all(place, "<root>", "arguments") + ": " + cause);
}

}  // namespace tine
