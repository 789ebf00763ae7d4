#include <memory>
#include <set>

#include <libxml/HTMLparser.h>

#include "protocols/text.hpp"
#include "tine/phrases.hpp"
#include "tine/readers.hpp"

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
  static const Pattern tag(R"(<(/?)([a-z][a-z1-6:-]{0,20})(?:\s[^<>]{0,20000})?/?>|<!--)");
  static const Pattern entity(R"(&#?\w{1,9};)");
  const std::vector<Match> tags = tag.find_all(html);
  std::set<std::string> closed;
  for (const Match& match : tags) closed.insert(match.groups[1].empty() ? "" : match.groups[2]);
  // Titles use brackets too: "Tee <S>", "<New>", "A<B".
  std::string page = "<div>";
  std::size_t done = 0;
  for (const Match& match : tags) {
    const std::string& name = match.groups[2];
    if (!name.empty() && !closed.contains(name) &&
        (tag_named(name) == nullptr || name == "S" || name == "B"))
      continue;
    page += replace_all(html.substr(done, match.begin - done), "<", "&lt;") + match.groups[0];
    done = match.end;
  }
  if (done == 0 && !entity.occurs_in(html)) return std::string(html);
  page += replace_all(html.substr(done), "<", "&lt;");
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
