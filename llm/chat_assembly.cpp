#include "llm/assembly.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

class ChatAssembly final : public Assembly {
 public:
  using Assembly::Assembly;

  void add(dom::element chunk) override {
    add_usage(chunk["usage"]);
    bool is_first = true;
    each_of(chunk["choices"], [&](dom::element choice) {
      if (std::exchange(is_first, false)) add_choice(choice);
    });
  }

  void close() override {
    Json kept;
    if (!reasoning_.empty()) kept[reasoning_name_] = reasoning_;
    if (!details_.empty()) kept["reasoning_details"] = details_;
    if (!kept.is_null()) message.opaque = dump_json(kept);
  }

 private:
  void add_choice(dom::element choice) {
    using enum Ending;
    // Gateways pass on their upstream's words.
    end_for(text_of(choice["finish_reason"]), {{"stop", complete},
                                               {"tool_calls", complete},
                                               {"function_call", complete},
                                               {"end_turn", complete},
                                               {"tool_use", complete},
                                               {"stop_sequence", complete},
                                               {"eos", complete},
                                               {"eos_token", complete},
                                               {"length", length},
                                               {"max_tokens", length},
                                               {"model_length", context},
                                               {"content_filter", filtered},
                                               {"error", error}});
    const bool streamed = is_object(choice["delta"]);
    Field said = choice[streamed ? "delta" : "message"];
    dom::object fields;
    if (!is_object(said) || said.get(fields) != simdjson::SUCCESS) return;
    bool has_reasoning = false;
    for (auto [key, value] : fields) {
      if (key == "content" || key == "refusal") {
        add_content(dom::element(value));
      } else if (key == "tool_calls") {
        each_of(dom::element(value), [&](dom::element piece) {
          const auto index = streamed ? number_of(piece["index"]) : std::ssize(indexes_);
          add_call_piece(call_for(index, json_text_of(piece["id"])), piece);
        });
      } else if (key == "function_call" && is_object(dom::element(value))) {
        add_function(call_for(0, ""), value);
      } else if (key == "reasoning_details") {
        each_of(dom::element(value), [this](dom::element detail) { add_detail(json_of(detail)); });
      } else if ((key == "reasoning_content" || key == "reasoning") && !has_reasoning) {
        // A server that sends both names sends the same text.
        const std::size_t known = reasoning_.size();
        if (known == 0) reasoning_name_ = key;
        append_json_piece(reasoning_, dom::element(value));
        has_reasoning = reasoning_.size() > known;
      }
    }
    has_output = has_output || has_reasoning || !message.content.empty() || !message.calls.empty();
  }

  /// Text comes in pieces, with its signature last, and is only taken back whole.
  void add_detail(Json detail) {
    ++changes.count;
    const std::string type = text_member(detail, "type");
    const char* field = type == "reasoning.summary" ? "summary" : "text";
    const auto shares = [&](const char* key) {
      return member(details_.back(), key) == member(detail, key);
    };
    if ((type != "reasoning.text" && type != "reasoning.summary") || details_.empty() ||
        !shares("type") || !shares("index") || !text_member(details_.back(), "signature").empty())
      return details_.push_back(std::move(detail));
    Json& whole = details_.back();
    if (!whole[field].is_string()) whole[field] = "";
    whole[field].get_ref<std::string&>() += text_member(detail, field);
    for (const auto& [key, value] : detail.items()) {
      if (key != field && !value.is_null()) whole[key] = value;
    }
  }

  void add_function(ToolCall& call, dom::element function) {
    if (const auto name = text_of(function["name"]); !name.empty() && name != call.name) {
      call.name += name;
      ++changes.count;
    }
    const Field arguments = function["arguments"];
    if (arguments.is_object()) call.arguments.clear();
    append_json_piece(call.arguments, arguments);
  }

  void add_call_piece(ToolCall& call, dom::element piece) {
    if (is_object(piece["function"])) add_function(call, piece["function"].value());
    if (Field extra = piece["extra_content"]; extra.is_object()) {
      call.opaque = R"({"extra_content":)" + simdjson::minify(extra.value()) + '}';
    }
  }

  /// A piece continues the latest call with its index, unless it brings another id.
  ToolCall& call_for(std::optional<std::int64_t> index, std::string_view id) {
    for (std::size_t i = indexes_.size(); i-- > 0;) {
      if (index && indexes_[i] != index) continue;
      ToolCall& call = message.calls[i];
      if (call.id.empty()) call.id = id;
      if (id.empty() || call.id == id) return call;
      break;
    }
    ++changes.count;
    indexes_.push_back(index);
    return message.calls.emplace_back(ToolCall{.id = std::string(id)});
  }

  std::vector<std::optional<std::int64_t>> indexes_;
  std::string reasoning_;
  std::string reasoning_name_;
  Json details_;
};

}  // namespace

std::unique_ptr<Assembly> chat_assembly(const UsageFields& fields) {
  return std::make_unique<ChatAssembly>(fields);
}

}  // namespace tine::llm
