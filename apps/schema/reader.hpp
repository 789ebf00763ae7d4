#pragma once

// The one validator of the schema's names and types. Ranges are checked by whatever takes a struct.

#include <charconv>
#include <cmath>

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "agents/prompt_reader.hpp"
#include "apps/schema/fields.hpp"
#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"

namespace tine::schema {

struct NoFunctions {
  template <class Function>
  void bind(const Json& /*name*/, Function& /*function*/, const std::string& place) const {
    throw Exception(ErrorCode::bad_setting, place + " cannot be set here");
  }
};

/// Reads JSON into a struct of the schema. `functions` fills in the members that are code.
template <class Functions = NoFunctions>
struct Reader {
  /// Overwrites what `json` gives. A name may have dots, such as "limits.depth". Throws
  /// `bad_setting`, naming the place, if it does not fit.
  template <class T>
  void read(const Json& json, T& value, const std::string& place) const {
    if (is_text && json.is_null()) return;
    if constexpr (std::is_same_v<T, Json> || std::is_same_v<T, Value>) {
      value = T(json);
    } else if constexpr (std::is_same_v<T, File>) {
      const Json& file = member(json, "$file");
      require(file.is_object(), json, place, "a file");
      value = file_from_base64(text_member(file, "name"), text_member(file, "base64"));
    } else if constexpr (std::is_arithmetic_v<T>) {
      value = scalar<T>(json, place);
    } else if constexpr (Text<T>) {
      require(is_text || json.is_string(), json, place, "a string");
      value = text_of(json);
    } else if constexpr (std::is_enum_v<T>) {
      if (!boost::describe::enum_from_string(text_of(json).c_str(), value))
        require(false, json, place, fmt::format("one of {}", fmt::join(choices<T>(), ", ")));
    } else if constexpr (is_a<T, std::function>) {
      functions.bind(json, value, place);
    } else if constexpr (is_a<T, std::optional>) {
      if (json.is_null()) return value.reset();
      read(json, value ? *value : value.emplace(), place);
    } else if constexpr (is_a<T, std::vector>) {
      read_list(json, value, place);
    } else if constexpr (is_a<T, std::map>) {
      // Its values may be secrets, so they are not quoted.
      if (!json.is_object()) throw Exception(ErrorCode::bad_setting, place + " must be a map");
      for (const auto& entry : json.items())
        read(entry.value(), value[entry.key()], within(place, entry.key()));
    } else {
      require(json.is_object(), json, place, "a map of settings");
      for (const auto& entry : json.items()) read_member(entry.key(), entry.value(), value, place);
    }
  }

  template <class T>
  T as(const Json& json, const std::string& place = "") const {
    T value{};
    read(json, value, place);
    return value;
  }

  /// Of all the settings in a group, at any depth.
  template <Group T>
  std::vector<std::string> names(const T& group, const std::string& place) const {
    std::vector<std::string> all;
    for_each_field(group, [&]<class Field>(std::string_view name, const Field& field) {
      if constexpr (Group<Field>) {
        std::ranges::move(this->names(field, within(place, name)), std::back_inserter(all));
      } else if (this->has(name)) {
        all.push_back(within(place, name));
      }
    });
    return all;
  }

  /// For flags, the environment and files: any value may come as text, and no key may be set.
  bool is_text = false;
  Functions functions;

 private:
  bool has(std::string_view name) const { return !is_text || name != "api_key"; }

  static std::string within(const std::string& place, std::string_view name) {
    return fmt::format("{}{}{}", place, place.empty() ? "" : ".", name);
  }

  static std::string text_of(const Json& json) {
    return json.is_string() ? json.get<std::string>() : dump_json(json);
  }

  static void require(bool holds, const Json& json, const std::string& place,
                      std::string_view kind) {
    if (holds) return;
    // A list or a map may hold a secret.
    const std::string given = json.is_structured() ? "" : ", not " + one_line(dump_json(json));
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("{} must be {}{}", place.empty() ? "it" : place, kind, given));
  }

  template <class T>
  T scalar(const Json& json, const std::string& place) const {
    const std::string text = is_text || !json.is_string() ? text_of(json) : "";
    if constexpr (std::is_same_v<T, bool>) {
      require(text == "true" || text == "false", json, place, "true or false");
      return text == "true";
    } else {
      T number{};
      const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
      require(problem == std::errc() && end == text.data() + text.size(), json, place,
              std::is_integral_v<T> ? "a whole number below 2^31" : "a number");
      return number;
    }
  }

  template <class T>
  void read_list(const Json& json, std::vector<T>& list, const std::string& place) const {
    if constexpr (std::is_same_v<T, Evictable>) {
      list = agents::parse_evict_order(text_of(json));
    } else {
      require(json.is_array(), json, place, "a list");
      list.clear();
      for (const Json& element : json) {
        const std::string inner = fmt::format("{}[{}]", place, list.size());
        read(element, list.emplace_back(), inner);
      }
    }
  }

  template <Group T>
  void read_member(const std::string& path, const Json& json, T& group,
                   const std::string& place) const {
    const std::size_t dot = path.find('.');
    const std::string first = path.substr(0, dot);
    bool is_known = is_text && json.is_null();
    for_each_field(group, [&]<class Field>(std::string_view name, Field& field) {
      if (name != first || !this->has(name)) return;
      if (dot == std::string::npos) {
        this->read(json, field, within(place, name));
        is_known = true;
      } else if constexpr (Group<Field>) {
        this->read_member(path.substr(dot + 1), json, field, within(place, name));
        is_known = true;
      }
    });
    if (is_known) return;
    const std::string name = within(place, path);
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("there is no setting {}; {}", one_line(name),
                                suggest_nearest(name, names(group, place))));
  }
};

}  // namespace tine::schema
