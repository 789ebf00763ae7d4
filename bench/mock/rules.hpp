#pragma once

// What providers refuse and what they add to a reply, from their own references. It is written
// apart from llm/profiles.yaml, so that a mistake there shows.

#include <string>

#include "tine/message.hpp"

namespace tine::bench {

/// One request, as a provider that the mock plays sees it.
class PlayedRequest {
 public:
  /// Throws `bad_input` if the mock cannot play it.
  static void require_known(const std::string& provider);

  /// Throws what that provider would answer with a 400.
  PlayedRequest(std::string provider, const std::string& body);

  /// Puts the reasoning and the signatures that must come back into its `opaque`.
  void add_reasoning(Message& reply) const;
  std::int64_t least_cached_tokens() const;

 private:
  bool is_model(std::initializer_list<std::string_view> starts) const;
  void check_tools() const;
  void check_openai() const;
  void check_anthropic() const;
  void check_chat_messages() const;
  /// Of all that stands before that message.
  std::string signature_at(std::size_t position) const;

  std::string provider_;
  Json body_;
  Json messages_;
};

}  // namespace tine::bench
