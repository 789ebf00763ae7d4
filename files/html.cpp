#include "files/html.hpp"

#include <memory>

#include <libxml/HTMLparser.h>

#include "protocols/text.hpp"
#include "text/pattern.hpp"

namespace tine {
namespace {

const htmlElemDesc* tag_named(const std::string& name) {
  return htmlTagLookup(reinterpret_cast<const xmlChar*>(name.c_str()));
}

void add_text(const xmlNode* node, std::string& text) {
  for (; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += reinterpret_cast<const char*>(node->content);
    if (node->type != XML_ELEMENT_NODE) continue;
    const std::string name = reinterpret_cast<const char*>(node->name);
    const char* edge =
        tag_named(name) != nullptr && tag_named(name)->isinline != 0 && name != "br" ? "" : " ";
    add_text(node->children, text += edge);
    text += edge;
  }
}

}  // namespace

std::string html_to_text(std::string_view html) {
  static const Pattern markup(
      R"(</?([a-z][a-z1-6]{0,9})(?: [^<>]{0,2000})?/?>|<!--|(&#?\w{1,9};))");
  bool has_tag = false;
  bool has_entity = false;
  for (const Match& match : markup.find_all(html, 20)) {
    has_entity = has_entity || !match.groups[2].empty();
    has_tag = has_tag || match.groups[0] == "<!--" || tag_named(match.groups[1]) != nullptr;
  }
  if (!has_tag && !has_entity) return std::string(html);
  const std::string page = "<div>" + (has_tag ? std::string(html) : replace_all(html, "<", "&lt;"));
  xmlInitParser();
  const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
      htmlReadMemory(
          page.data(), static_cast<int>(page.size()), nullptr, "UTF-8",
          HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC),
      xmlFreeDoc);
  std::string text;
  if (document) add_text(document->children, text);
  return to_utf8(std::move(text));
}

}  // namespace tine
