#include "bench/load/stand_in.hpp"

#include <cmath>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "actors/machines/schema.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"

namespace tine::load {
namespace {

constexpr int deepest_example = 12;
constexpr double longest_example = 1000;
constexpr std::string_view stand_in_answer =
    "This stands in for the model's answer, and is about as long as a short one. It says what was "
    "looked up, and what follows from that.";

double bound_in(const Json& schema, std::string_view name, double otherwise) {
  const Json& bound = member(schema, name);
  return bound.is_number() ? bound.get<double>() : otherwise;
}

std::size_t size_within(const Json& schema, std::string_view kind, double wanted) {
  const double most = bound_in(schema, fmt::format("max{}", kind), longest_example);
  const double least = bound_in(schema, fmt::format("min{}", kind), 0);
  return static_cast<std::size_t>(
      std::clamp(std::min(std::max(wanted, least), most), 0.0, longest_example));
}

Json example_number(const Json& schema, bool is_whole) {
  const double above = bound_in(schema, "exclusiveMinimum", -HUGE_VAL);
  const double below = bound_in(schema, "exclusiveMaximum", HUGE_VAL);
  const double step = is_whole ? 1 : std::min(1.0, (below - above) / 2);
  const double least = bound_in(schema, "minimum", above + step);
  const double number = std::max(std::min(1.0, bound_in(schema, "maximum", below - step)), least);
  return is_whole ? Json(std::llround(std::ceil(number))) : Json(number);
}

Json example_string(const Json& schema, int variant) {
  const std::string format = text_member(schema, "format");
  if (format == "date") return "2025-01-15";
  if (format == "date-time") return "2025-01-15T12:00:00Z";
  if (format == "email") return "ann@example.com";
  if (format == "uri") return "https://example.com/";
  std::string text = fmt::format("{} example", variant);
  text.resize(size_within(schema, "Length", static_cast<double>(text.size())), 'e');
  return text;
}

Json example_within(const Json& root, const Json& schema, int variant, int depth) {
  if (!schema.is_object() || depth > deepest_example) return nullptr;
  const auto inner = [&](const Json& part) {
    return example_within(root, part, variant, depth + 1);
  };
  if (const std::string place = text_member(schema, "$ref"); place.starts_with("#/"))
    return inner(root.value(Json::json_pointer(place.substr(1)), Json()));
  if (schema.contains("const")) return schema["const"];
  for (const char* name : {"examples", "enum"}) {
    if (const Json& values = member(schema, name); values.is_array() && !values.empty())
      return values[static_cast<std::size_t>(variant - 1) % values.size()];
  }
  if (!member(schema, "default").is_null()) return schema["default"];
  for (const char* name : {"anyOf", "oneOf", "allOf"}) {
    if (const Json& choices = member(schema, name); choices.is_array() && !choices.empty())
      return inner(choices[0]);
  }
  const Json& types = member(schema, "type");
  const Json& type = types.is_array() && !types.empty() ? types[0] : types;
  if (type == "integer" || type == "number") return example_number(schema, type == "integer");
  if (type == "boolean") return true;
  if (type == "null") return nullptr;
  if (type == "array")
    return Json::array_t(size_within(schema, "Items", 1), inner(member(schema, "items")));
  if (type != "object" && !schema.contains("properties")) return example_string(schema, variant);
  Json object = Json::object();
  for (const Json& name : member(schema, "required")) {
    if (name.is_string())
      object[name] = inner(member(member(schema, "properties"), name.get<std::string>()));
  }
  return object;
}

Message reporting(std::string_view tool, const Json& schema) {
  const Json value = example_of(schema);
  const bool wraps = member(schema, "type") != "object";
  return {.calls = {{.name = std::string(tool),
                     .arguments = dump_json(wraps ? Json{{wrapped_member, value}} : value)}}};
}

}  // namespace

Json example_of(const Json& schema, int variant) {
  return example_within(schema, schema, variant, 0);
}

StandIn::StandIn(const Application& application, const std::vector<std::string>& calls,
                 const std::vector<std::string>& approved)
    : demand_schema_(application.demand_schema),
      result_schema_(application.result_schema),
      output_schema_(application.output_schema) {
  std::vector<std::string> names;
  for (const Tool& tool : application.tools) {
    names.push_back(tool.name);
    if (calls.empty() && tool.read_only && !tool.needs_approval)
      add(tool, example_of(tool.parameters));
  }
  for (const std::string& text : calls) {
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const auto tool = std::ranges::find(application.tools, name, &Tool::name);
    if (tool == application.tools.end()) {
      throw Exception(ErrorCode::bad_input,
                      fmt::format("--call: there is no tool {}; {}", one_line(name),
                                  suggest_nearest(name, names)));
    }
    if (tool->needs_approval && std::ranges::count(approved, name) == 0) {
      throw Exception(
          ErrorCode::bad_input,
          fmt::format("{0} needs approval; --approve {0} lets it run in every turn", name));
    }
    const Json arguments = equals == std::string::npos
                               ? example_of(tool->parameters)
                               : parse_json(text.substr(equals + 1)).value_or(nullptr);
    if (!arguments.is_object()) {
      throw Exception(ErrorCode::bad_input,
                      fmt::format(R"(--call takes a JSON object, as in {}={{"id":1}})", name));
    }
    add(*tool, arguments);
  }
}

void StandIn::add(const Tool& tool, const Json& arguments) {
  // The runtime would refuse such a call, and the tool would never be reached.
  if (Json mended = arguments;
      const auto problem = Schema(tool.parameters).conform(mended, "the arguments")) {
    throw Exception(
        ErrorCode::bad_input,
        fmt::format("{0} does not take {1}: {2}. Give its arguments with --call '{0}={{…}}'",
                    tool.name, one_line(dump_json(arguments)), *problem));
  }
  calls_.push_back({{.name = tool.name, .arguments = dump_json(arguments)}, tool.callers});
}

Message StandIn::next_message(const History& history, int forks) const {
  std::set<std::string, std::less<>> called;
  bool is_executor = false;
  for (const auto messages = history.messages();
       const Message* message : messages | std::views::reverse) {
    for (const ToolCall& call : message->calls) called.insert(call.name);
    if (!is_request(*message)) continue;
    is_executor = !fact_in(*message, demand_tag)->is_null();
    break;
  }
  Message reply;
  for (const auto& [call, callers] : calls_) {
    const bool is_for_executors = forks > 0 && callers != Callers::main_agent;
    if (is_for_executors == is_executor && !called.contains(call.name)) reply.calls.push_back(call);
  }
  if (!reply.calls.empty()) return reply;
  if (!is_executor && forks > 0 && !called.contains(dispatch_tool)) {
    Json demands = Json::array();
    for (int number = 1; number <= forks; ++number)
      demands.push_back(example_of(demand_schema_, number));
    return {.calls = {{.name = std::string(dispatch_tool),
                       .arguments = dump_json({{"demands", demands}})}}};
  }
  const Json& schema = is_executor ? result_schema_ : output_schema_;
  if (schema.is_null()) return {.content = std::string(stand_in_answer)};
  return reporting(is_executor ? result_tool : answer_tool, schema);
}

PlannedReply StandIn::reply_to(const History& history, int forks) const {
  Message reply = next_message(history, forks);
  std::size_t bytes = reply.content.size();
  for (std::size_t number = 0; ToolCall& call : reply.calls) {
    call.id = fmt::format("call_{}_{}", history.size(), number++);
    bytes += call.name.size() + call.arguments.size();
  }
  return {static_cast<int>(bytes / 4) + 1, [reply = std::move(reply)] { return reply; }};
}

}  // namespace tine::load
