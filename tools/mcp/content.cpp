#include "tools/mcp/content.hpp"

#include <algorithm>

#include "protocols/files.hpp"
#include "protocols/json.hpp"
#include "tine/error.hpp"

namespace tine::mcp {
namespace {

/// Servers send structured content once more as text, for clients that know none. The Python SDK
/// wraps a value that is no object in {"result": …}, and gives a list's elements a block each.
bool repeats(const std::string& text, std::size_t position, const Json& structured) {
  if (structured.is_null()) return false;
  const std::optional<Json> parsed = parse_json(text);
  const auto is_same = [&](const Json& value) {
    return (value.is_string() && value.get_ref<const std::string&>() == text) ||
           (parsed && *parsed == value);
  };
  if (is_same(structured)) return true;
  if (structured.size() != 1 || !structured.contains("result")) return false;
  const Json& wrapped = structured["result"];
  return is_same(wrapped) ||
         (wrapped.is_array() && position < wrapped.size() && is_same(wrapped[position]));
}

bool is_picture_or_pdf(const std::string& base64) try {
  describe_file(file_from_base64("", base64), INT64_MAX);
  return true;
} catch (const Exception&) {
  return false;
}

Json describe(const Json& block, bool with_files) {
  const std::string type = text_member(block, "type");
  if (type == "text") return text_member(block, "text");
  const Json& source = type == "resource" ? member(block, "resource") : block;
  Json described{{"type", type}};
  for (const char* key : {"uri", "name", "description", "mimeType", "text"}) {
    if (member(source, key).is_string()) described[key] = source[key];
  }
  for (const char* key : {"data", "blob"}) {
    const std::string base64 = text_member(source, key);
    if (base64.empty()) continue;
    if (with_files && is_picture_or_pdf(base64)) {
      described["file"] = {{"$file", {{"name", text_member(source, "name")}, {"base64", base64}}}};
    } else {
      described["omitted_bytes"] = (base64.find_last_not_of('=') + 1) * 3 / 4;
    }
  }
  return described;
}

}  // namespace

Json result_for_model(const Json& result) {
  const Json& structured = member(result, "structuredContent");
  Json content = Json::array();
  if (const Json& blocks = member(result, "content"); blocks.is_array()) {
    for (std::size_t position = 0; position < blocks.size(); ++position) {
      Json block = describe(blocks[position], member(result, "isError") != true);
      if (!block.is_string() || !repeats(block.get<std::string>(), position, structured))
        content.push_back(std::move(block));
    }
  }
  if (!structured.is_null())
    return content.empty() ? structured : Json{{"structured", structured}, {"content", content}};
  if (!std::all_of(content.begin(), content.end(), std::mem_fn(&Json::is_string)))
    return {{"content", content}};
  std::string text;
  for (const Json& block : content)
    text.append(text.empty() ? "" : "\n") += block.get<std::string>();
  return text;
}

std::string error_text(const Json& result) {
  const Json said = result_for_model(result);
  const std::string text = said.is_string() ? said.get<std::string>() : dump_json(said);
  return text.empty() ? "the tool failed without saying why" : text;
}

}  // namespace tine::mcp
