#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include "protocols/text.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

constexpr std::size_t max_depth = 32;

std::string_view view(const xmlChar* text) {
  return reinterpret_cast<const char*>(text);
}

std::string_view view(const xmlChar* begin, const xmlChar* end) {
  return {reinterpret_cast<const char*>(begin), static_cast<std::size_t>(end - begin)};
}

struct XmlWalk {
  /// An exception may not cross the C library.
  template <class Work>
  static void run(void* self, const Work& work) {
    auto& walk = *static_cast<XmlWalk*>(self);
    if (walk.failure) return;
    try {
      work(walk);
    } catch (...) {
      walk.failure = std::current_exception();
    }
  }

  static void on_start(void* self, const xmlChar* name, const xmlChar* /*prefix*/,
                       const xmlChar* /*uri*/, int /*namespace_count*/,
                       const xmlChar** /*namespaces*/, int count, int /*defaulted*/,
                       const xmlChar** attributes) {
    run(self, [&](XmlWalk& walk) {
      if (walk.open.empty() && std::ranges::count(walk.names, view(name)) == 0) return;
      const auto line = static_cast<std::size_t>(xmlSAX2GetLineNumber(walk.parser));
      if (walk.open.size() == max_depth)
        walk.report.fail(fmt::format("line {}: the XML nests too deeply", line));
      XmlElement& element =
          walk.open.emplace_back(XmlElement{.name = std::string(view(name)), .line = line});
      // Each is a name, a prefix, an address, and the two ends of the value.
      for (; count > 0; --count, attributes += 5)
        element.attributes.emplace_back(view(attributes[0]), view(attributes[3], attributes[4]));
    });
  }

  static void on_end(void* self, const xmlChar* /*name*/, const xmlChar* /*prefix*/,
                     const xmlChar* /*uri*/) {
    run(self, [](XmlWalk& walk) {
      if (walk.open.empty()) return;
      XmlElement element = std::move(walk.open.back());
      walk.open.pop_back();
      if (walk.open.empty()) return walk.use(element);
      walk.open.back().text += element.text;
      walk.open.back().children.push_back(std::move(element));
    });
  }

  static void on_text(void* self, const xmlChar* text, int size) {
    run(self, [&](XmlWalk& walk) {
      if (!walk.open.empty()) walk.open.back().text += view(text, text + size);
    });
  }

  const std::vector<std::string_view>& names;
  const FileReport& report;
  const std::function<void(const XmlElement&)>& use;
  xmlParserCtxt* parser = nullptr;
  std::vector<XmlElement> open;
  std::exception_ptr failure;
};

}  // namespace

std::string XmlElement::attribute(std::string_view key) const {
  const auto found =
      std::ranges::find(attributes, key, &std::pair<std::string, std::string>::first);
  return found == attributes.end() ? "" : found->second;
}

void each_element(std::string_view xml, const std::vector<std::string_view>& names,
                  const FileReport& report, const std::function<void(const XmlElement&)>& use) {
  constexpr std::size_t block_bytes = 1 << 16;
  xmlSAXHandler handler{};
  handler.initialized = XML_SAX2_MAGIC;
  handler.startElementNs = XmlWalk::on_start;
  handler.endElementNs = XmlWalk::on_end;
  handler.characters = handler.ignorableWhitespace = handler.cdataBlock = XmlWalk::on_text;
  handler.serror = [](void* self, auto error) {
    XmlWalk::run(self, [&](XmlWalk& walk) {
      if (error->level == XML_ERR_FATAL)
        walk.report.fail(
            fmt::format("line {}: the XML is broken: {}", error->line, trim(error->message)));
    });
  };
  XmlWalk walk{names, report, use};
  xmlInitParser();
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser(
      xmlCreatePushParserCtxt(&handler, &walk, nullptr, 0, nullptr), xmlFreeParserCtxt);
  walk.parser = parser.get();
  // The text is UTF-8 by now, whatever it declares.
  xmlCtxtUseOptions(parser.get(), XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
  for (xml = trim(xml); !xml.empty() && !walk.failure;) {
    const std::string_view block = xml.substr(0, block_bytes);
    xml.remove_prefix(block.size());
    xmlParseChunk(parser.get(), block.data(), static_cast<int>(block.size()), xml.empty() ? 1 : 0);
  }
  // A file that declares entities leaves a document behind.
  xmlFreeDoc(parser->myDoc);
  if (walk.failure) std::rethrow_exception(walk.failure);
}

}  // namespace tine
