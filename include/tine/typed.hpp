#pragma once

// Tools, answers and results as structs. A struct lists its members once:
//
//   struct Search {
//     std::string query;
//     int limit = 5;
//     void describe(tine::Fields& field) {
//       field("query", query, "What to look for");
//       field.optional("limit", limit, "The most hits", {{"maximum", 20}});
//     }
//   };

#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tine/tool.hpp"

namespace tine {

/// `T` is a struct with `describe`, a bool, a number, a string or `Json`; or an optional, a vector
/// or a map by strings of those. Any other type is converted by nlohmann_json, and has no schema
/// but the `keywords` of its field.
template <class T>
Json schema_of();

/// Throws `bad_input` if `json` does not fit.
template <class T>
T read_as(const Json& json);

template <class T>
Json json_of(T value);

/// What a struct's `describe` is given. `keywords` are further keywords of JSON Schema.
class Fields {
 public:
  /// A member that must be given, unless it is a `std::optional`.
  template <class T>
  void operator()(const std::string& name, T& member, const std::string& description = "",
                  const Json& keywords = Json::object()) {
    optional(name, member, description, keywords);
    if constexpr (!requires { member.has_value(); }) {
      if (task_ == Task::schema) made_["required"].push_back(name);
      if (task_ == Task::read && !given_->contains(name))
        throw Exception(ErrorCode::bad_input, name + " is missing");
    }
  }

  /// A member that keeps its default if it is left out.
  template <class T>
  void optional(const std::string& name, T& member, const std::string& description = "",
                const Json& keywords = Json::object()) {
    if (task_ == Task::schema) {
      Json& schema = made_["properties"][name] = schema_of<T>();
      if (!description.empty()) schema["description"] = description;
      if (!keywords.empty()) schema.update(keywords);
    } else if (task_ == Task::write) {
      if (Json json = json_of(std::move(member)); !json.is_null()) made_[name] = std::move(json);
    } else if (given_->contains(name)) {
      try {
        member = read_as<T>(given_->at(name));
      } catch (const Exception& cause) {
        throw Exception(ErrorCode::bad_input, name + ": " + cause.what());
      }
    }
  }

 private:
  enum class Task { schema, read, write };

  template <class T>
  friend Json schema_of();
  template <class T>
  friend T read_as(const Json& json);
  template <class T>
  friend Json json_of(T value);

  explicit Fields(Task task, const Json* given = nullptr) : task_(task), given_(given) {}

  Task task_;
  const Json* given_;
  Json made_ = Json::object();
};

namespace detail {

template <class T>
concept Described = requires(T value, Fields& fields) { value.describe(fields); };

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_instance<Template<Parts...>, Template> = true;

template <class Signature>
struct FirstParameter;
template <class Result, class First, class... Rest>
struct FirstParameter<std::function<Result(First, Rest...)>> {
  using Type = std::remove_cvref_t<First>;
};

template <class Function>
using ArgumentsOf =
    typename FirstParameter<decltype(std::function(std::declval<Function>()))>::Type;

template <class Function, class Arguments>
decltype(auto) call_tool(const Function& function, Arguments& arguments,
                         const ToolContext& context) {
  if constexpr (std::invocable<const Function&, Arguments, const ToolContext&>) {
    return function(std::move(arguments), context);
  } else {
    return function(std::move(arguments));
  }
}

}  // namespace detail

template <class T>
Json schema_of() {
  if constexpr (detail::Described<T>) {
    thread_local bool is_open = false;
    if (std::exchange(is_open, true))
      throw Exception(ErrorCode::bad_setting, "a struct that holds itself needs a schema by hand");
    const std::unique_ptr<bool, void (*)(bool*)> closer(&is_open,
                                                        [](bool* flag) { *flag = false; });
    Fields fields(Fields::Task::schema);
    T().describe(fields);
    fields.made_["type"] = "object";
    return std::move(fields.made_);
  } else if constexpr (std::same_as<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::unsigned_integral<T>) {
    return {{"type", "integer"}, {"minimum", 0}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {{"type", std::integral<T> ? "integer" : "number"}};
  } else if constexpr (std::same_as<T, std::string>) {
    return {{"type", "string"}};
  } else if constexpr (detail::is_instance<T, std::optional>) {
    return schema_of<typename T::value_type>();
  } else if constexpr (detail::is_instance<T, std::vector>) {
    return {{"type", "array"}, {"items", schema_of<typename T::value_type>()}};
  } else if constexpr (detail::is_instance<T, std::map>) {
    return {{"type", "object"}, {"additionalProperties", schema_of<typename T::mapped_type>()}};
  } else {
    return Json::object();
  }
}

template <class T>
T read_as(const Json& json) {
  const auto require = [](bool holds, const std::string& kind) {
    if (!holds) throw Exception(ErrorCode::bad_input, "expected " + kind);
  };
  T value{};
  if constexpr (detail::Described<T>) {
    require(json.is_object(), "an object");
    Fields fields(Fields::Task::read, &json);
    value.describe(fields);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    if (!json.is_null()) value = read_as<typename T::value_type>(json);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    require(json.is_array(), "a list");
    for (const Json& element : json) value.push_back(read_as<typename T::value_type>(element));
  } else if constexpr (detail::is_instance<T, std::map>) {
    require(json.is_object(), "an object");
    for (const auto& entry : json.items())
      value[entry.key()] = read_as<typename T::mapped_type>(entry.value());
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    // nlohmann_json would wrap a number that is too large.
    require(json.is_number_unsigned()
                ? std::in_range<T>(json.get<std::uint64_t>())
                : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>()),
            "a whole number from " + std::to_string(std::numeric_limits<T>::min()) + " to " +
                std::to_string(std::numeric_limits<T>::max()));
    value = json.get<T>();
  } else {
    try {
      value = json.get<T>();
    } catch (const Json::exception& cause) {
      throw Exception(ErrorCode::bad_input, cause.what());
    }
    // NLOHMANN_JSON_SERIALIZE_ENUM takes an unknown name for the first value.
    if constexpr (std::is_enum_v<T>)
      require(Json(value) == json, "another value than " + json.dump());
  }
  return value;
}

template <class T>
Json json_of(T value) {
  if constexpr (detail::Described<T>) {
    Fields fields(Fields::Task::write);
    value.describe(fields);
    return std::move(fields.made_);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    return value ? json_of(std::move(*value)) : Json();
  } else if constexpr (detail::is_instance<T, std::vector>) {
    Json list = Json::array();
    for (auto&& element : value)
      list.push_back(json_of<typename T::value_type>(std::move(element)));
    return list;
  } else if constexpr (detail::is_instance<T, std::map>) {
    Json object = Json::object();
    for (auto& [key, element] : value) object[key] = json_of(std::move(element));
    return object;
  } else {
    return Json(std::move(value));
  }
}

/// `function` takes a struct with `describe`, and perhaps a `const ToolContext&`. It may run on
/// several threads at once. Set `read_only` and the like on the result.
template <class Function>
Tool typed_tool(std::string name, std::string description, Function function) {
  using Arguments = detail::ArgumentsOf<Function>;
  static_assert(detail::Described<Arguments>, "a tool takes a struct with describe(tine::Fields&)");
  Tool tool{.name = std::move(name), .description = std::move(description), .plain_text = true};
  tool.parameters = schema_of<Arguments>();
  tool.run = [function = std::move(function)](const Json& json, const ToolContext& context) {
    auto arguments = read_as<Arguments>(json);
    if constexpr (std::is_void_v<decltype(detail::call_tool(function, arguments, context))>) {
      detail::call_tool(function, arguments, context);
      return Json();
    } else {
      return json_of(detail::call_tool(function, arguments, context));
    }
  };
  return tool;
}

}  // namespace tine
