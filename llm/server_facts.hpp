#pragma once

#include <optional>

#include "net/http_client.hpp"

namespace tine::llm {

struct ServerFacts {
  int slots = 0;          ///< Requests that it works on at once.
  int window_tokens = 0;  ///< Of each.
  bool is_blind = false;
};

/// Asks a llama.cpp server, waiting while it loads its model. Empty if it does not say.
std::optional<ServerFacts> ask_server(const net::Url& base, net::HttpOptions options,
                                      const std::string& key);

}  // namespace tine::llm
