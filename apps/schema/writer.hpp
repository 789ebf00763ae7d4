#pragma once

#include <chrono>

#include <boost/describe/enum_to_string.hpp>

#include "apps/schema/fields.hpp"
#include "protocols/parts.hpp"

namespace tine::schema {

/// A value of the schema as JSON, with all its members.
template <class T>
Json write(const T& value) {
  if constexpr (std::is_same_v<T, Value>) {
    return *value;
  } else if constexpr (std::is_same_v<T, History>) {
    Json messages = Json::array();
    for (const Message* message : value.messages())
      messages.emplace_back(write(*message))["result"] = *data_of(*message);
    return messages;
  } else if constexpr (std::is_same_v<T, Turn>) {
    return value.id();
  } else if constexpr (std::is_same_v<T, std::chrono::steady_clock::time_point>) {
    return std::chrono::duration<double>(value.time_since_epoch()).count();
  } else if constexpr (std::is_same_v<T, JobStatus>) {
    return to_string(value);
  } else if constexpr (std::is_enum_v<T>) {
    return boost::describe::enum_to_string(value, "");
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    return value ? write(*value) : Json();
  } else if constexpr (is_a<T, std::vector>) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(write(element));
    return list;
  } else if constexpr (is_a<T, std::map>) {
    Json map = Json::object();
    for (const auto& entry : value) map[entry.first] = write(entry.second);
    return map;
  } else if constexpr (Group<T>) {
    Json members = Json::object();
    for_each_field(value, [&](std::string_view name, const auto& field) {
      members[std::string(name)] = write(field);
    });
    return members;
  } else {
    return Json(value);
  }
}

}  // namespace tine::schema
