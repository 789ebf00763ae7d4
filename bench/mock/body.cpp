#include "bench/mock/body.hpp"

#include "llm/simd_json.hpp"

namespace tine::bench {
namespace {

namespace dom = simdjson::dom;

void read_tools(dom::element tools, RequestBody& body) {
  body.tools_text = simdjson::minify(tools);
  dom::array list;
  if (tools.get(list) != simdjson::SUCCESS) return;
  for (const dom::element tool : list) {
    std::string_view name;
    if (tool["function"]["name"].get(name) != simdjson::SUCCESS)
      std::ignore = tool["name"].get(name);
    body.tool_names.emplace_back(name);
    if (tool["cache_control"].is_object() || tool["prompt_cache_breakpoint"].is_object())
      ++body.marked_tools;
  }
}

}  // namespace

struct BodyReader::Impl {
  dom::parser parser;
  RequestBody body;
};

BodyReader::BodyReader() : impl_(std::make_unique<Impl>()) {
  std::ignore = impl_->parser.allocate(dom::MINIMAL_DOCUMENT_CAPACITY, max_json_depth);
}

BodyReader::~BodyReader() = default;

const RequestBody& BodyReader::read(const std::string& text) {
  RequestBody& body = impl_->body = {};
  dom::object fields;
  if (impl_->parser.parse(text).get(fields) != simdjson::SUCCESS) return body;
  for (const auto [name, value] : fields) {
    if (name == "tools") {
      read_tools(value, body);
    } else {
      body.json[std::string(name)] = json_of(value);
    }
  }
  return body;
}

}  // namespace tine::bench
