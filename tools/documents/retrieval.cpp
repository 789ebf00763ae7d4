#include "tools/documents/retrieval.hpp"

#include <algorithm>

#include "protocols/context.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::tools {
namespace {

Json to_json(const Passage& passage) {
  if (passage.number < 1)
    throw Exception(ErrorCode::tool_failed, "a passage's number must be 1 or more");
  Json json{{"n", passage.number}, {"source", passage.source}, {"text", passage.text}};
  for (const auto& [name, text] : {std::pair("version", &passage.version),
                                   {"valid_from", &passage.valid_from},
                                   {"valid_until", &passage.valid_until}}) {
    if (!text->empty()) json[name] = *text;
  }
  return json;
}

}  // namespace

Json retrieve(const Documents& documents, const std::string& query, std::size_t max_bytes) {
  constexpr int shortest_passage_tokens = 40;
  constexpr std::int64_t frame_bytes = 16;
  std::vector<Passage> found =
      documents.search(query, 1 + (documents.search_tokens / shortest_passage_tokens));
  std::ranges::stable_sort(found, std::greater(), &Passage::score);
  Json passages = Json::array();
  std::int64_t tokens = documents.search_tokens;
  auto bytes = static_cast<std::int64_t>(std::min<std::size_t>(max_bytes, 1U << 30)) - frame_bytes;
  for (const Passage& passage : found) {
    // One that is far behind the best only distracts.
    if (passage.score < std::max(documents.min_score, found[0].score / 2)) break;
    Json json = to_json(passage);
    const std::string text = escape_tags_in_json(dump_json(json));
    tokens -= guess_tokens(text);
    bytes -= std::ssize(text) + 1;
    // Without the best, the answer would say that there is no basis.
    if (bytes < 0 || (tokens < 0 && !passages.empty())) break;
    passages.push_back(parse_json(text).value());
  }
  return passages;
}

Tool document_search(Documents documents) {
  auto run = [documents = std::move(documents)](const Json& arguments, const ToolContext& context) {
    return Json{{"passages", retrieve(documents, arguments.at("query"), context.max_result_bytes)}};
  };
  return {.name = std::string(documents_tool),
          .description = "Finds passages in the documents, best first.",
          .parameters = Json::parse(R"({"type": "object", "required": ["query"], "properties": {
              "query": {"type": "string", "minLength": 1,
                        "description": "A few keywords, in the documents' language."}}})"),
          .run = std::move(run),
          .read_only = true,
          .is_search = true};
}

}  // namespace tine::tools
