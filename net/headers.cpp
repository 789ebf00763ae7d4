#include "net/headers.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::net {

Headers headers_in(const std::string& setting, const std::string& text) {
  const Json json = text.empty() ? Json::object() : parse_json(text).value_or(nullptr);
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) throw Exception(ErrorCode::bad_setting, setting + ' ' + otherwise);
  };
  require(json.is_object(), R"(must be a JSON object, such as {"X-Name": "value"})");
  Headers headers;
  for (const auto& entry : json.items()) {
    const std::string& name = entry.key();
    const auto is_legal = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    };
    require(!name.empty() && std::ranges::all_of(name, is_legal),
            "has a name with other characters than letters, digits and -");
    for (const char* own : {"host", "content-length", "transfer-encoding", "accept-encoding"})
      require(!boost::iequals(name, own), "cannot set " + name);
    require(entry.value().is_string() || entry.value().is_number(), "needs text for " + name);
    headers.emplace_back(name, entry.value().is_string()
                                   ? std::string(trim(text_member(json, name)))
                                   : dump_json(entry.value()));
  }
  return headers;
}

}  // namespace tine::net
