#include "llm/assembly.hpp"

namespace tine::llm {
namespace {

/// Blocks come one after the other, so a delta belongs to the latest.
class AnthropicAssembly final : public Assembly {
 public:
  using Assembly::Assembly;

  void add(dom::element event) override {
    const std::string_view type = text_of(event["type"]);
    if (type == "content_block_delta") {
      if (is_object(event["delta"])) add_delta(event["delta"]);
    } else if (type == "content_block_start" && is_object(event["content_block"])) {
      start_block(event["content_block"].value());
    } else if (type == "message_start") {
      add_usage(event["message"]["usage"]);
    } else if (type == "message_delta" || type == "message") {
      if (event["content"].is_string()) {
        add_content(event["content"]);
      } else {
        each_of(event["content"], [this](dom::element block) { start_block(block); });
      }
      add_usage(event["usage"]);
      set_ending(text_of(type == "message" ? event["stop_reason"] : event["delta"]["stop_reason"]));
    }
    is_over = is_over || type == "message_stop";
  }

  void close() override { keep_blocks(thoughts_, anthropic_blocks, nullptr); }

 private:
  void start_block(dom::element block) {
    ++changes.count;
    has_output = true;
    open_ = text_of(block["type"]);
    if (open_ == "thinking" || open_ == "redacted_thinking") {
      thoughts_.push_back(json_of(block));
    } else if (open_ == "text") {
      if (message.calls.empty()) keep_blocks(thoughts_, anthropic_blocks, nullptr);
      message.content += text_of(block["text"]);
    } else if (open_ == "tool_use") {
      ToolCall call{json_text_of(block["id"]), std::string(text_of(block["name"]))};
      // In a stream, the input here is an empty object that the deltas replace.
      if (std::string input = json_text_of(block["input"]); input != "{}")
        call.arguments = std::move(input);
      keep_blocks(thoughts_, anthropic_blocks, &call);
      message.calls.push_back(std::move(call));
    }
  }

  void add_delta(Field delta) {
    if (open_ == "text") append_piece(message.content, delta["text"]);
    if (open_ == "tool_use")
      append_json_piece(message.calls.back().arguments, delta["partial_json"]);
    if (open_ != "thinking") return;
    for (const char* part : {"thinking", "signature"}) {
      Json& text = thoughts_.back()[part];
      if (!text.is_string()) text = "";
      append_piece(text.get_ref<std::string&>(), delta[part]);
    }
  }

  void set_ending(std::string_view reason) {
    using enum Ending;
    end_for(reason, {{"end_turn", complete},
                     {"tool_use", complete},
                     {"stop_sequence", complete},
                     {"max_tokens", length},
                     {"pause_turn", length},
                     {"refusal", filtered},
                     {"model_context_window_exceeded", context}});
  }

  std::string open_;
  Json thoughts_;
};

}  // namespace

std::unique_ptr<Assembly> anthropic_assembly(const UsageFields& fields) {
  return std::make_unique<AnthropicAssembly>(fields);
}

}  // namespace tine::llm
