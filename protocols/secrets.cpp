#include "protocols/secrets.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

constexpr std::size_t shortest_secret = 8;  // Shorter values also occur by chance.

std::string as_in_url(std::string_view text) {
  std::string out;
  for (const unsigned char byte : text) {
    const bool is_plain =
        std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.' || byte == '~';
    out += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return out;
}

}  // namespace

Secrets::Secrets(const Credentials& credentials) {
  for (const auto& [name, value] : credentials) add(value);
}

void Secrets::add(std::string_view secret) {
  if (secret.size() < shortest_secret) return;
  const std::string quoted = dump_json(secret);
  for (const std::string& form : {std::string(secret), quoted.substr(1, quoted.size() - 2),
                                  replace_all(secret, "\\", "\\\\"), as_in_url(secret)}) {
    if (std::ranges::count(forms_, form) == 0) forms_.push_back(form);
  }
  for (const std::string_view scheme : {"Bearer ", "bearer ", "Basic ", "Token ", "token "}) {
    if (secret.starts_with(scheme)) add(secret.substr(scheme.size()));
  }
  // A log is read line by line.
  for (std::size_t start = 0, end = 0; start < secret.size(); start = end + 1) {
    end = std::min(secret.find('\n', start), secret.size());
    if (const auto line = trim(secret.substr(start, end - start)); line != secret) add(line);
  }
  std::ranges::sort(forms_, std::greater(), &std::string::size);
}

std::string Secrets::in_text(std::string text) const {
  for (const std::string& form : forms_) text = replace_all(text, form, "[redacted]");
  return text;
}

Json Secrets::in_json(Json json) const {
  if (forms_.empty()) return json;
  if (json.is_string()) return in_text(json.get<std::string>());
  if (json.is_number() && std::ranges::count(forms_, json.dump()) > 0) return "[redacted]";
  if (json.is_array()) {
    for (Json& element : json) element = in_json(std::move(element));
  } else if (json.is_object()) {
    for (Json old = std::exchange(json, Json::object()); const auto& [key, value] : old.items())
      json[in_text(key)] = in_json(std::move(value));
  }
  return json;
}

std::string without_credentials(std::string text, const Credentials& credentials) {
  return Secrets(credentials).in_text(std::move(text));
}

}  // namespace tine
