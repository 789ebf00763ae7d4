#pragma once

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "llm/key_keeper.hpp"
#include "llm/lessons.hpp"
#include "llm/reply_stream.hpp"
#include "llm/scheduler.hpp"
#include "protocols/provider.hpp"

namespace tine::llm {

/// One model at one server.
struct Route {
  bool takes(const FileRef& file) const {
    return std::ranges::count(profile.takes, file.kind()) > 0;
  }

  ProviderOptions options;
  Profile profile;
  net::Url url;
  std::shared_ptr<Scheduler> scheduler;  ///< The same for all routes to a server.
  std::shared_ptr<KeyKeeper> keys;       ///< Null for a key that never changes.
  std::shared_ptr<Lessons> lessons = std::make_shared<Lessons>();
};

/// What the calls of one loop with one prefix share.
struct Endpoint {
  struct Model : Route {
    /// Makes `head`, and keeps the key out of messages from now on.
    void use_key(const std::string& fresh);

    net::HttpClient http;
    std::shared_ptr<const std::string> prefix_bytes;
    std::uint64_t prefix_id = 0;
    std::string key;
    std::string earlier_key;
    std::shared_ptr<const std::string> head;
  };

  net::Loop& loop;
  Prefix prefix;
  Log log;
  std::vector<Model> models;  ///< Those after the first are its fallbacks.
  ChunkParser parser;
  std::minstd_rand jitter{std::random_device()()};
};

/// One model call, through as many attempts as it takes.
std::unique_ptr<Pending> start_call(Endpoint& endpoint, ModelCall call);

}  // namespace tine::llm
