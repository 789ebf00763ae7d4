#include "server/pages.hpp"

#include "prompts/prompt.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::embedded {
extern const std::string_view index_html, viewer_html, style_css, dom_js, api_js, chat_js,
    answer_js, approval_js, panels_js, lanes_js, viewer_js, open_viewer_js, openapi_yaml, chat_css,
    chats_js, conversation_js, markdown_js, memory_js, offers_js, problems_js, working_js;
}

namespace tine::server {
namespace {

std::string type_of(std::string_view file) {
  if (file.ends_with(".js")) return "text/javascript; charset=utf-8";
  return file.ends_with(".css") ? "text/css; charset=utf-8" : "text/html; charset=utf-8";
}

/// Modules that follow each other in one script need not import each other.
std::string_view without_imports(std::string_view script) {
  while (script.starts_with("import ")) script.remove_prefix(script.find('\n') + 1);
  return script;
}

}  // namespace

std::optional<Response> page_named(const std::string& name) {
  if (name == "openapi.json") {
    static const std::string text = dump_json(prompts::yaml_to_json(embedded::openapi_yaml));
    return Response{200, "application/json", text};
  }
  const std::map<std::string_view, std::string_view> files{
      {"", embedded::index_html},
      {"viewer", embedded::viewer_html},
      {"style.css", embedded::style_css},
      {"dom.js", embedded::dom_js},
      {"api.js", embedded::api_js},
      {"chat.js", embedded::chat_js},
      {"answer.js", embedded::answer_js},
      {"approval.js", embedded::approval_js},
      {"panels.js", embedded::panels_js},
      {"lanes.js", embedded::lanes_js},
      {"viewer.js", embedded::viewer_js},
      {"open_viewer.js", embedded::open_viewer_js},
      {"chat.css", embedded::chat_css},
      {"chats.js", embedded::chats_js},
      {"conversation.js", embedded::conversation_js},
      {"markdown.js", embedded::markdown_js},
      {"memory.js", embedded::memory_js},
      {"offers.js", embedded::offers_js},
      {"problems.js", embedded::problems_js},
      {"working.js", embedded::working_js}};
  const auto file = files.find(name);
  if (file == files.end()) return std::nullopt;
  return Response{200, type_of(name), std::string(file->second)};
}

std::string viewer_file(const Json& data) {
  std::string page = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Tine trace</title><style>)";
  page.append(embedded::style_css).append(R"(</style><main id="viewer"></main>)");
  page.append(R"(<script id="data" type="application/json">)")
      .append(replace_all(dump_json(data), "<", "\\u003c"))
      .append(R"(</script><script type="module">)");
  for (const std::string_view script : {embedded::dom_js, embedded::lanes_js, embedded::viewer_js})
    page += without_imports(script);
  return page +
         R"(showTrace(byId("viewer"), JSON.parse(byId("data").textContent));</script></html>)";
}

}  // namespace tine::server
