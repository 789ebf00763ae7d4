#pragma once

// A request is `request_prefix` followed by `request_rest`. The messages come last, so that all
// requests share their first bytes and each extends the one before, cache markers aside.

#include <string>
#include <string_view>

#include "protocols/blueprint.hpp"
#include "protocols/files.hpp"

namespace tine::llm {

inline constexpr std::string_view chat_dialect = "openai-chat";
inline constexpr std::string_view responses_dialect = "openai-responses";
inline constexpr std::string_view anthropic_dialect = "anthropic-messages";

/// The member of a message's or a call's `opaque` that holds the reasoning blocks which came before
/// it.
inline constexpr std::string_view anthropic_blocks = "anthropic_blocks";
inline constexpr std::string_view response_items = "response_items";
inline constexpr std::string_view response_phase = "response_phase";

/// What Chat Completions gets where roles would not alternate, and with the files of results.
inline constexpr std::string_view stand_in_words = "(continuing)";
inline constexpr std::string_view files_of_results = "(These are the files in the results above.)";

/// All that shapes a request's bytes besides the prefix and the history. profiles.yaml explains it.
struct Wire {
  std::string dialect{chat_dialect};
  std::string model;
  Json body = {{"stream_options", {{"include_usage", true}}}};
  Json marker = Json::object();
  bool marks_history = false;
  bool sends_reasoning = true;
  std::string reasoning_field;
  Json own_call = Json::object();
  bool binds_reasoning = false;
  bool alternates = false;  ///< Its roles. Only the requests of old traces did not.

  Json to_json() const;
  /// As a trace records it. A scripted model's is that of plain Chat Completions.
  static Wire of(const ModelIdentity& identity, const std::string& model);
};

/// The model, the other fields, the tools and the system prompt.
std::string request_prefix(const Wire& wire, const Prefix& prefix);

/// What one attempt sends besides its history, or leaves out of it.
struct Extras {
  std::uint64_t prefix_id = 0;  ///< The digest of its first bytes.
  bool without_reasoning = false;
  /// A file that is not among them gets a note in its place. Null writes each with no bytes.
  const FileData* files = nullptr;
};

/// The messages and the closing brackets.
std::string request_rest(const Wire& wire, const History& history, const Extras& extras = {});

/// The part of an executor's history that its siblings have too; empty for any other agent.
History inherited_part(const History& history);

/// Before the provider has counted. The prefix goes by its length, to spare each call a scan.
std::int64_t estimate_tokens(std::string_view prefix, const History& history);

}  // namespace tine::llm
