// The schema as data, from which tine/settings.py is written and the package is checked.

#include <boost/core/demangle.hpp>

#include "apps/python/bridge.hpp"
#include "apps/schema/fields.hpp"
#include "protocols/json.hpp"

namespace tine::python {
namespace {

/// A name, or [kind, what it holds]. Adds each struct that it meets to `structs`.
template <class T>
Json type_of(Json& structs) {
  using schema::is_a;
  if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::is_integral_v<T> ? "int" : "float";
  } else if constexpr (schema::Text<T>) {
    return std::is_same_v<T, std::string> ? "str" : "path";
  } else if constexpr (boost::describe::has_describe_enumerators<T>::value) {
    return Json::array({"choice", schema::choices<T>()});
  } else if constexpr (is_a<T, std::function>) {
    return "function";
  } else if constexpr (is_a<T, std::optional>) {
    return type_of<typename T::value_type>(structs);
  } else if constexpr (is_a<T, std::vector>) {
    return Json::array({"list", type_of<typename T::value_type>(structs)});
  } else if constexpr (is_a<T, std::map>) {
    return Json::array({"map", type_of<typename T::mapped_type>(structs)});
  } else if constexpr (schema::Group<T>) {
    const std::string whole = boost::core::demangle(typeid(T).name());
    std::string name = whole.substr(whole.rfind(':') + 1);
    if (!structs.emplace(name, Json::array()).second) return name;
    const T group{};
    for_each_field(group, [&]<class Field>(std::string_view field, const Field&) {
      const Json type = type_of<Field>(structs);
      structs[name].push_back(Json::array({field, type}));
    });
    return name;
  } else {
    return "any";
  }
}

template <class... Roots>
Json structs_within() {
  Json structs = Json::object();
  (type_of<Roots>(structs), ...);
  return structs;
}

}  // namespace

std::string describe_schema() {
  return dump_json(
      structs_within<ProviderOptions, RuntimeOptions, WorkerOptions, WebSearchOptions, Application,
                     Tool, McpServer, InstructionFiles, Passage, Subject, TurnRequest, Decision,
                     Statement, JobOptions, Replay, RowResult, JobReport, ToolContext, TurnView,
                     SessionEnd, CallReport, Progress, RerunOptions>());
}

}  // namespace tine::python
