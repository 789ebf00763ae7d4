#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "protocols/blueprint.hpp"
#include "protocols/files.hpp"
#include "protocols/pending.hpp"
#include "tine/log.hpp"
#include "tine/providers.hpp"

namespace tine {

class AgentId;

namespace net {
class Loop;
}

namespace llm {
class Gate;
class Scheduler;
}  // namespace llm

inline constexpr std::string_view scripted_dialect = "scripted";

/// An attempt that another one followed. Times count from the start of the call.
struct FailedAttempt {
  Error error;
  std::int64_t queued_us = 0;  ///< How long it had waited for admission.
  std::int64_t sent_us = 0;
  std::int64_t failed_us = 0;
};

/// How a model call ended, retries included: with a reply or with an error.
struct ModelOutcome {
  std::optional<Message> reply;
  std::optional<Error> error;
  Usage usage;
  int attempts = 1;
  std::int64_t first_byte_us = 0;
  std::int64_t total_us = 0;
  std::int64_t queued_us = 0;       ///< Waiting for admission or for a cold prefix.
  std::string model;                ///< The fallback model, if it was asked.
  std::string note;                 ///< On something odd in the reply.
  std::int64_t sent_us = 0;         ///< When the last attempt went out. 0: it never did.
  std::int64_t first_token_us = 0;  ///< From then. 0: none came.
  std::vector<FailedAttempt> retried;

  /// Its last attempt was not counted to its end. For jobs; a trace does not hold it.
  bool may_cost_more = false;
};

struct ModelCall {
  History history;
  ReplyShape shape;
  const void* flow =
      nullptr;  ///< The same for all calls of a turn, which share its place in a queue.
  std::function<void(std::string_view)> on_text;  ///< Empty if nobody reads along.
  std::function<void(ModelOutcome)> on_done;      ///< Called once, perhaps before `call` returns.
  std::function<void(bool)>
      on_queued;  ///< True when it starts to wait for admission, false when it goes out.
  llm::Gate* gate = nullptr;  ///< In place of the provider's scheduler.
  int output_cap = 0;         ///< If the provider has none of its own.
  bool waits_for_cache = true;
  /// If set, an attempt after one that may be billed waits until this calls its argument.
  std::function<void(std::function<void()>)> pay_again;
  FileData files;  ///< Of its history, as far as they are still there.
  const AgentId* agent = nullptr;
  bool text_is_draft = false;  ///< Its reader does not mind that a retry starts it again.
  /// Told at once, since a call that is given up has no outcome.
  std::function<void(const FailedAttempt&)> on_retry;

  // For load tests.
  int output_tokens = 0;     ///< Asks for so many, and accepts a reply that is cut off there.
  bool slows_others = true;  ///< False: a 429 holds back this call alone.
};

/// Makes calls with one prefix. It is used on its event loop only.
class ModelClient {
 public:
  virtual ~ModelClient() = default;
  virtual std::unique_ptr<Pending> call(ModelCall call) = 0;

  /// The bytes that its next request will start with.
  virtual std::string_view prefix() const { return {}; }

  /// True if another loop's client may make a call in its place. None of the user's code runs
  /// there.
  virtual bool may_spread() const { return false; }

  /// What one attempt with that history cannot exceed; empty if that is not known.
  virtual std::optional<double> most_cost(const History& /*history*/, int /*output_cap*/) const {
    return std::nullopt;
  }
};

class Provider {
 public:
  virtual ~Provider() = default;
  virtual ModelIdentity identity() const = 0;
  /// Null if its calls never wait for each other.
  virtual llm::Scheduler* scheduler() const { return nullptr; }
  /// False if its replies are sure to come without a cost.
  virtual bool has_prices() const { return true; }
  /// True if its clients know each call's `most_cost`.
  virtual bool knows_costs() const { return false; }
  /// False if its model is known not to take that kind.
  virtual bool takes(const FileRef& /*file*/) const { return true; }
  /// Adapts to its server what the user has left open. It may ask that server, and block.
  virtual void fit(Limits& /*limits*/, ContextOptions& /*context*/) const {}
  virtual std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                            const Log& log) const = 0;
};

}  // namespace tine
