#include "tools/mcp/names.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"

namespace tine::mcp {
namespace {

constexpr std::size_t max_name_bytes = 64;

bool is_plain_byte(unsigned char c) {
  return c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_');
}

bool is_legal_key(const std::string& key) {
  return !key.empty() && key.size() <= max_name_bytes &&
         std::ranges::all_of(key, [](char c) { return is_plain_byte(c) || c == '.'; });
}

}  // namespace

std::string legal_name(const std::string& wanted, bool distinct) {
  std::string name;
  for (const unsigned char c : wanted) {
    distinct = distinct || c >= 0x80;
    if (c < 0x80) name += is_plain_byte(c) ? static_cast<char>(c) : '_';
  }
  if (!name.empty() && name[0] != '_' && std::isalpha(static_cast<unsigned char>(name[0])) == 0)
    name.insert(0, "_");
  if (!distinct && name.size() <= max_name_bytes) return name;
  const std::string tail = fmt::format("_{:08x}", static_cast<std::uint32_t>(digest(wanted)));
  return name.substr(0, max_name_bytes - tail.size()) + tail;
}

std::optional<std::string> name_among(const std::string& given,
                                      const std::vector<std::string>& names) {
  for (const std::string& name : {given, legal_name(given, true), legal_name(given)}) {
    if (std::ranges::count(names, name) > 0) return name;
  }
  return std::nullopt;
}

void KeyNames::rename(Json& schema) {
  if (!schema.is_object()) return;
  for (const char* key : {"items", "additionalProperties"}) {
    if (schema.contains(key)) rename(schema[key]);
  }
  for (const char* key : {"anyOf", "allOf", "prefixItems"}) {
    if (!schema.contains(key)) continue;
    for (Json& branch : schema[key]) rename(branch);
  }
  const auto name_for = [this](const std::string& key) {
    return is_legal_key(key) ? key : originals_.emplace(legal_name(key, true), key).first->first;
  };
  if (schema.contains("required")) {
    for (Json& key : schema["required"]) key = name_for(key);
  }
  if (!schema.contains("properties")) return;
  Json before = std::exchange(schema["properties"], Json::object());
  for (const auto& [key, inner] : before.items()) {
    rename(inner);
    if (!is_legal_key(key))
      inner["description"] = fmt::format("[{}] {}", key, text_member(inner, "description"));
    schema["properties"][name_for(key)] = std::move(inner);
  }
}

Json KeyNames::restore(const Json& arguments) const {
  if (originals_.empty() || !arguments.is_structured()) return arguments;
  Json restored(arguments.type());
  for (const auto& [key, inner] : arguments.items()) {
    const auto original = originals_.find(key);
    if (arguments.is_array()) {
      restored.push_back(restore(inner));
    } else {
      restored[original == originals_.end() ? key : original->second] = restore(inner);
    }
  }
  return restored;
}

}  // namespace tine::mcp
