#include "server/pages.hpp"

#include <map>
#include <set>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view openapi_yaml;
/// All of server/page, by name. CMakeLists.txt writes it.
std::string_view page_file(std::string_view name);
}  // namespace tine::embedded

namespace tine::server {
namespace {

std::string type_of(std::string_view file) {
  if (file.ends_with(".js")) return "text/javascript; charset=utf-8";
  return file.ends_with(".css") ? "text/css; charset=utf-8" : "text/html; charset=utf-8";
}

/// Modules that follow each other in one script need not import each other, if their names differ.
void append_module(std::string& page, std::string_view name, std::set<std::string_view>& added) {
  if (!added.insert(name).second) return;
  std::string_view script = embedded::page_file(name);
  while (script.starts_with("import ")) {
    const std::size_t start = script.find("\"./") + 3;
    append_module(page, script.substr(start, script.find('"', start) - start), added);
    script.remove_prefix(script.find('\n', start) + 1);
  }
  page += script;
}

}  // namespace

std::optional<Response> page_named(const std::string& name, const Cards& cards) {
  const std::string& own = name.ends_with(".js") ? cards.page_script : cards.page_style;
  if ((name == "cards.js" || name == "cards.css") && !own.empty())
    return Response{200, type_of(name), own};
  if (name == "openapi.json") {
    static const std::string text = dump_json(yaml_to_json(embedded::openapi_yaml));
    return Response{200, "application/json", text};
  }
  const std::string_view file = embedded::page_file(name.empty()       ? "index.html"
                                                    : name == "viewer" ? "viewer.html"
                                                                       : name);
  if (file.empty()) return std::nullopt;
  return Response{200, type_of(name), std::string(file)};
}

void add_safety_headers(Response& response) {
  net::Headers& headers = response.headers;
  headers.emplace_back("Cache-Control", "no-store");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (!response.type.starts_with("text/html")) return;
  headers.emplace_back("Content-Security-Policy",
                       "default-src 'self'; img-src data:; base-uri 'none'; form-action "
                       "'none'; frame-ancestors 'none'");
  headers.emplace_back("Referrer-Policy", "same-origin");
}

std::string viewer_file(const Json& data) {
  std::string page = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Tine trace</title><style>)";
  page.append(embedded::page_file("viewer.css")).append(R"(</style><div id="viewer"></div>)");
  page.append(R"(<script id="data" type="application/json">)")
      .append(replace_all(dump_json(data), "<", "\\u003c"))
      .append(R"(</script><script type="module">)");
  std::set<std::string_view> added;
  append_module(page, "viewer_file.js", added);
  return page + "</script></html>";
}

}  // namespace tine::server
