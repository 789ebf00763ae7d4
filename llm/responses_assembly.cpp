#include "llm/assembly.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

/// Only text is taken from deltas. Calls and reasoning are taken whole, once they are done.
class ResponsesAssembly final : public Assembly {
 public:
  using Assembly::Assembly;

  void add(dom::element event) override {
    const std::string_view type = text_of(event["type"]);
    has_output = has_output || type.starts_with("response.output_");
    if (type == "response.output_text.delta" || type == "response.refusal.delta") {
      add_content(event["delta"]);
    } else if (type == "response.output_item.done" && is_object(event["item"])) {
      add_item(event["item"].value());
    } else if (type == "response.completed" || type == "response.incomplete" ||
               type == "response.failed") {
      const std::string_view status = text_of(event["response"]["status"]);
      end(event["response"], type == "response.completed" && !status.empty()
                                 ? status
                                 : type.substr(type.find('.') + 1));
    } else if (text_of(event["object"]) == "response") {
      end(dom::element(event), text_of(event["status"]));
    }
  }

  void close() override {
    keep_blocks(reasoning_, response_items, nullptr);
    if (phase_.empty()) return;
    Json kept = parse_json(message.opaque).value_or(nullptr);
    kept[response_phase] = phase_;
    message.opaque = dump_json(kept);
  }

 private:
  void add_item(dom::element item) {
    ++changes.count;
    has_items_ = true;
    const std::string_view type = text_of(item["type"]);
    // Nothing is stored at the provider, so reasoning without its content cannot go back.
    if (type == "reasoning" && !text_of(item["encrypted_content"]).empty()) {
      reasoning_.push_back(json_of(item));
    } else if (type == "function_call") {
      ToolCall call{json_text_of(item["call_id"]), std::string(text_of(item["name"])),
                    json_text_of(item["arguments"])};
      keep_blocks(reasoning_, response_items, &call);
      message.calls.push_back(std::move(call));
    } else if (type == "message") {
      phase_ = text_of(item["phase"]);
      if (message.calls.empty()) keep_blocks(reasoning_, response_items, nullptr);
      if (message.content.size() == text_done_) add_content(item["content"]);
      text_done_ = message.content.size();
    }
  }

  void end(Field response, std::string_view status) {
    if (!has_items_) each_of(response["output"], [this](dom::element item) { add_item(item); });
    add_usage(response["usage"]);
    is_over = true;
    using enum Ending;
    const std::string_view reason = text_of(response["incomplete_details"]["reason"]);
    end_for(status == "incomplete" && !reason.empty() ? reason : status,
            {{"completed", complete},
             {"max_output_tokens", length},
             {"incomplete", length},
             {"content_filter", filtered},
             {"failed", error}});
    if (ending == none) ending = error;
  }

  Json reasoning_;
  std::string phase_;
  std::size_t text_done_ = 0;
  bool has_items_ = false;
};

}  // namespace

std::unique_ptr<Assembly> responses_assembly(const UsageFields& fields) {
  return std::make_unique<ResponsesAssembly>(fields);
}

}  // namespace tine::llm
