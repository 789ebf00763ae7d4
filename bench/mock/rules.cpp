#include "bench/mock/rules.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "tine/error.hpp"

namespace tine::bench {
namespace {

constexpr std::array<std::string_view, 13> played_providers{
    "openai",   "openai-responses", "azure",      "bedrock", "anthropic", "gemini", "vertex",
    "deepseek", "dashscope",        "openrouter", "vllm",    "llama.cpp", "ollama"};
constexpr const char* thought = "Let me think.";

void insist(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

bool is_name(const std::string& name, std::string_view others) {
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, [&](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) ||
           others.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

/// Calls `use` with each object in it.
void each_object(const Json& json, const std::function<void(const Json&)>& use) {
  if (json.is_object()) use(json);
  if (!json.is_structured()) return;
  for (const Json& inner : json) each_object(inner, use);
}

void erase_markers(Json& json) {
  if (json.is_object()) json.erase("cache_control");
  if (!json.is_structured()) return;
  for (Json& inner : json) erase_markers(inner);
}

}  // namespace

void PlayedRequest::require_known(const std::string& provider) {
  if (std::ranges::count(played_providers, provider) == 0)
    throw Exception(ErrorCode::bad_input,
                    fmt::format("the mock can play {}", fmt::join(played_providers, ", ")));
}

PlayedRequest::PlayedRequest(std::string provider, const std::string& body)
    : provider_(std::move(provider)),
      body_(parse_json(body).value_or(nullptr)),
      messages_(member(body_, body_.contains("input") ? "input" : "messages")) {
  if (provider_ == "vertex") provider_ = "gemini";
  if (provider_ == "azure" || provider_ == "bedrock" || provider_ == "openai-responses")
    provider_ = "openai";
  check_tools();
  if (provider_ == "anthropic") {
    check_anthropic();
    return;
  }
  if (provider_ == "openai") check_openai();
  for (const char* field : {"store", "prompt_cache_key"})
    insist(provider_ != "gemini" || !body_.contains(field),
           fmt::format("Unknown name \"{}\"", field));
  insist(provider_ != "deepseek" || !member(body_, "tool_choice").is_object(),
         "Thinking mode does not support this tool_choice");
  if (!body_.contains("input")) check_chat_messages();
}

bool PlayedRequest::is_model(std::initializer_list<std::string_view> starts) const {
  const std::string model = text_member(body_, "model");
  return std::ranges::any_of(
      starts, [&](std::string_view start) { return model.find(start) != std::string::npos; });
}

void PlayedRequest::check_tools() const {
  const Json& tools = member(body_, "tools");
  insist(!body_.contains("tools") || !tools.empty(), "[] is too short - 'tools'");
  insist(!body_.contains("tool_choice") || !tools.empty(),
         "'tool_choice' is only allowed when 'tools' are specified");
  insist(provider_ != "openai" || body_.contains("input") || tools.size() <= 128,
         "Invalid 'tools': array too long");
  for (const Json& tool : tools) {
    const std::string name =
        text_member(tool.contains("function") ? tool["function"] : tool, "name");
    insist(is_name(name, "_-"), "a tool's name does not match ^[a-zA-Z0-9_-]{1,64}$");
    insist(provider_ != "gemini" || name[0] == '_' ||
               std::isalpha(static_cast<unsigned char>(name[0])) != 0,
           "Invalid function name. Must start with a letter or an underscore");
    each_object(tool, [this](const Json& schema) {
      const Json& type = member(schema, "type");
      const bool needs_items = provider_ == "openai" || provider_ == "gemini";
      insist(!needs_items || schema.contains("items") || type.is_object() ||
                 std::count(type.begin(), type.end(), "array") == 0,
             "Invalid schema: array schema missing items");
      for (const auto& property : member(schema, "properties").items())
        insist(provider_ != "anthropic" || is_name(property.key(), "_.-"),
               "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'");
    });
  }
}

void PlayedRequest::check_openai() const {
  insist(!is_model({"gpt-5", "gpt-6"}) || !body_.contains("max_tokens"),
         "Unsupported parameter: 'max_tokens'");
  each_object(messages_, [this](const Json& part) {
    insist(!part.contains("prompt_cache_breakpoint") || is_model({"gpt-5.6", "gpt-6"}),
           "Unknown parameter: 'prompt_cache_breakpoint'");
    insist(text_member(part, "type") != "reasoning" ||
               text_member(part, "encrypted_content") == thought,
           "The encrypted content for a reasoning item could not be verified");
  });
  if (body_.contains("input") || !body_.contains("tools") || !is_model({"gpt-5.6", "gpt-6"}))
    return;
  insist(text_member(body_, "reasoning_effort") == "none" &&
             is_model({"gpt-5.6", "gpt-6-luna", "gpt-6-sol", "gpt-6.1-terra"}),
         "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please "
         "use /v1/responses instead");
}

void PlayedRequest::check_anthropic() const {
  const std::string choice = text_member(member(body_, "tool_choice"), "type");
  insist(is_model({"-4-"}) || (choice != "tool" && choice != "any"),
         "Thinking may not be enabled when tool_choice forces tool use");
  for (std::size_t at = 0; at < messages_.size(); ++at) {
    insist(text_member(messages_[at], "role") == (at % 2 == 0 ? "user" : "assistant"),
           "roles must alternate");
    for (const Json& block : member(messages_[at], "content")) {
      insist(text_member(block, "type") != "thinking" ||
                 text_member(block, "signature") == signature_at(at),
             "Invalid `signature` in `thinking` block. The block is bound to a different "
             "conversation");
    }
  }
}

void PlayedRequest::check_chat_messages() const {
  // Local servers apply the model's own template, and Mistral's and Gemma's are strict.
  const bool alternates = provider_ == "vllm" || provider_ == "llama.cpp" || provider_ == "ollama";
  std::size_t last_user = 0;
  for (std::size_t at = 0; at < messages_.size(); ++at)
    last_user = text_member(messages_[at], "role") == "user" ? at : last_user;
  for (std::size_t at = 1; at < messages_.size(); ++at) {
    const Json& message = messages_[at];
    const std::string role = text_member(message, "role");
    const std::string before = text_member(messages_[at - 1], "role");
    insist(!alternates || role == "tool" ||
               (role == "user") == (before == "assistant" || before == "system"),
           "Conversation roles must alternate user/assistant/user/assistant/...");
    for (const Json& part : member(message, "content"))
      insist(role != "tool" || !part.is_object() || part.contains("text"),
             "Image URLs are only allowed for messages with role 'user'");
    if (role != "assistant") continue;
    insist(provider_ != "deepseek" || message.contains("reasoning_content"),
           "The reasoning_content in the thinking mode must be passed back");
    const Json& calls = member(message, "tool_calls");
    insist(
        provider_ != "gemini" || at < last_user || calls.empty() ||
            member(member(calls.front(), "extra_content"), "google").contains("thought_signature"),
        "Function call is missing a thought_signature");
    for (const Json& detail : member(message, "reasoning_details")) {
      insist(text_member(detail, "text") == thought &&
                 text_member(detail, "signature") == signature_at(at),
             "Invalid `signature` in `thinking` block");
    }
  }
}

std::string PlayedRequest::signature_at(std::size_t position) const {
  Json before{member(body_, "system"), member(body_, "tools")};
  for (std::size_t at = 0; at < position; ++at) before.push_back(messages_[at]);
  erase_markers(before);
  return fmt::format("{:x}", digest(dump_json(before)));
}

void PlayedRequest::add_reasoning(Message& reply) const {
  const std::string signature = signature_at(messages_.size());
  const std::string_view text = thought;
  if (provider_ == "anthropic" && !is_model({"-4-"})) {
    reply.opaque = dump_json({{"type", "thinking"}, {"thinking", text}, {"signature", signature}});
  } else if (provider_ == "openai" && body_.contains("include")) {
    reply.opaque = dump_json({{"type", "reasoning"},
                              {"id", "rs_" + signature},
                              {"summary", Json::array()},
                              {"encrypted_content", text}});
  } else if (provider_ == "deepseek") {
    reply.opaque = dump_json(Json::array({{{"reasoning_content", text}}}));
  } else if (provider_ == "gemini" && !reply.calls.empty()) {
    reply.calls.front().opaque =
        dump_json({{"extra_content", {{"google", {{"thought_signature", signature}}}}}});
  } else if (provider_ == "openrouter" && is_model({"anthropic/"})) {
    Json deltas;
    for (Json piece : {Json{{"text", text.substr(0, 4)}}, Json{{"text", text.substr(4)}},
                       Json{{"signature", signature}}}) {
      piece.update({{"type", "reasoning.text"}, {"index", 0}});
      deltas.push_back({{"reasoning_details", Json::array({piece})}});
    }
    reply.opaque = dump_json(deltas);
  }
}

std::int64_t PlayedRequest::least_cached_tokens() const {
  if (is_model({"claude-haiku-4-5", "claude-opus-4-5", "claude-opus-4-6", "gemini-3"})) return 4096;
  if (is_model({"claude-haiku-5", "claude-sonnet-5-5", "claude-opus-5", "claude-fable"}))
    return 512;
  return is_model({"gpt-", "claude-", "qwen"}) && provider_ != "vllm" && provider_ != "llama.cpp" &&
                 provider_ != "ollama"
             ? 1024
             : 0;
}

}  // namespace tine::bench
