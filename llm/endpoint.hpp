#pragma once

#include <memory>
#include <random>
#include <set>
#include <vector>

#include "llm/reply_stream.hpp"
#include "llm/scheduler.hpp"
#include "protocols/provider.hpp"

namespace tine::llm {

/// What the calls of one loop with one prefix share.
struct Endpoint {
  struct Model {
    Profile profile;
    std::shared_ptr<const std::string> prefix_bytes;
    std::uint64_t prefix_id = 0;
    std::set<std::string> refused_constraints;
  };

  net::Loop& loop;
  ProviderOptions options;
  Prefix prefix;
  Log log;
  std::shared_ptr<Scheduler> scheduler;
  net::HttpClient http;
  std::shared_ptr<const std::string> head;
  std::vector<Model> models;  ///< The second is the fallback.
  ChunkParser parser;
  std::minstd_rand jitter{std::random_device()()};
  std::chrono::steady_clock::time_point on_fallback_until;
};

/// One model call, through as many attempts as it takes.
std::unique_ptr<Pending> start_call(Endpoint& endpoint, ModelCall call);

}  // namespace tine::llm
