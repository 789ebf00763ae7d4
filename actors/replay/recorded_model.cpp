#include "actors/replay/recorded_model.hpp"

#include <unordered_map>

#include "net/loop.hpp"
#include "trace/encoder.hpp"

namespace tine::replay {
namespace {

/// Today's tools may be slower than the recorded ones were.
constexpr std::chrono::seconds extra_patience{5};
constexpr std::chrono::milliseconds look_period{20};

const ModelIdentity& model_in(const Blueprint& blueprint, bool of_executors) {
  const auto& own = blueprint.policy.executor_model;
  return of_executors && own ? *own : blueprint.model;
}

/// The runtime's guards refuse some calls before a model hears of them.
bool reached_model(const Exchange& exchange) {
  return !exchange.outcome || exchange.outcome->usage.model_calls > 0;
}

class RecordedClient final : public ModelClient {
 public:
  RecordedClient(net::Loop& loop, std::unique_ptr<ModelClient> live, CallCounts& counts)
      : loop_(loop), live_(std::move(live)), counts_(counts) {}

  /// `is_same`: its requests began as today's do, and went to the same model.
  void learn(const AgentId& id, const AgentTranscript& agent, bool is_same) {
    Place& place = places_[id] = {.agent = &agent, .is_same = is_same};
    for (const Exchange& exchange : agent.exchanges) {
      if (!reached_model(exchange)) continue;
      place.exchanges.push_back(&exchange);
      if (is_same && exchange.outcome && exchange.outcome->reply)
        replies_.emplace(exchange.request, &*exchange.outcome);
    }
  }

  std::string_view prefix() const override { return prefix_; }
  void set_prefix(std::string bytes) {
    prefix_ = live_ ? std::string(live_->prefix()) : std::move(bytes);
  }

  std::unique_ptr<Pending> call(ModelCall call) override {
    Place& place = places_[*call.agent];
    const Exchange* own =
        place.next < place.exchanges.size() ? place.exchanges[place.next] : nullptr;
    ++place.next;
    const bool is_unchanged =
        own != nullptr && place.is_same && own->request == call.history.digest();
    if (is_unchanged && own->outcome) return answer(call, *own->outcome);
    // Another agent may have asked the same: a twin, or an executor in another place of its fork.
    if (const auto other = replies_.find(call.history.digest());
        other != replies_.end() && (!is_unchanged || has_twin(*call.agent)))
      return answer(call, *other->second);
    if (live_ && !is_unchanged) return go_live(std::move(call));
    if (own != nullptr && own->outcome) return answer(call, *own->outcome);
    if (own == nullptr && (place.agent == nullptr || !place.agent->was_stopped()))
      return go_live(std::move(call));
    // The recorded agent was stopped here, and today's should meet the same end.
    const std::chrono::microseconds waited(place.agent->end_us -
                                           (own != nullptr ? own->began_us : 0));
    return hold(std::move(call),
                std::chrono::ceil<std::chrono::milliseconds>(waited) + extra_patience);
  }

 private:
  struct Place {
    const AgentTranscript* agent = nullptr;
    bool is_same = false;
    std::vector<const Exchange*> exchanges;
    std::size_t next = 0;
  };

  struct Held final : Pending {
    std::unique_ptr<Pending> timer;
    std::unique_ptr<Pending> call;
  };

  bool has_twin(const AgentId& id) const {
    return id.kind() == AgentId::Kind::executor &&
           places_.contains(id.parent().executor(id.round(), id.index(), AgentId::twin));
  }

  std::unique_ptr<Pending> answer(const ModelCall& call, const ModelOutcome& outcome) {
    ++counts_.recorded;
    const Place& place = places_[*call.agent];
    if (place.next < place.exchanges.size() || place.agent == nullptr || !place.agent->finding ||
        !place.agent->finding->error) {
      call.on_done(outcome);
      return nullptr;
    }
    auto held = std::make_unique<Held>();
    answer_in_turn(
        *held, *call.agent, [on_done = call.on_done, &outcome] { on_done(outcome); },
        extra_patience);
    return held;
  }

  /// A failure may stop its fork, so it waits for the siblings that had ended before it.
  void answer_in_turn(Held& held, const AgentId& id, net::Task give,
                      std::chrono::milliseconds patience) {
    const std::int64_t end_us = places_[id].agent->end_us;
    const bool is_due = std::ranges::none_of(places_, [&](const auto& entry) {
      const auto& [other, place] = entry;
      return other.depth() == id.depth() && other.parent() == id.parent() &&
             other.round() == id.round() && place.agent != nullptr &&
             place.agent->end_us < end_us && place.next < place.exchanges.size();
    });
    if (!is_due && patience.count() > 0) {
      give = [this, &held, id, give, patience] {
        answer_in_turn(held, id, give, patience - look_period);
      };
    }
    held.timer = loop_.after(look_period, std::move(give));
  }

  std::unique_ptr<Pending> go_live(ModelCall call) {
    call.on_done = [this, on_done = std::move(call.on_done)](ModelOutcome outcome) {
      if (outcome.error && !counts_.failure) counts_.failure = outcome.error->message;
      on_done(std::move(outcome));
    };
    if (!live_) {
      call.on_done({.error = Error{ErrorCode::provider, "the recording has no reply for this call"},
                    .usage = {.model_calls = 1}});
      return nullptr;
    }
    ++counts_.live;
    return live_->call(std::move(call));
  }

  std::unique_ptr<Pending> hold(ModelCall call, std::chrono::milliseconds patience) {
    auto held = std::make_unique<Held>();
    held->timer = loop_.after(
        patience, [this, &held = *held, call = std::move(call)] { held.call = go_live(call); });
    return held;
  }

  net::Loop& loop_;
  std::unique_ptr<ModelClient> live_;
  CallCounts& counts_;
  std::string prefix_;
  std::map<AgentId, Place> places_;
  std::unordered_map<std::uint64_t, const ModelOutcome*> replies_;
};

class RecordedModel final : public Provider {
 public:
  RecordedModel(const Transcript& recording, bool of_executors,
                std::shared_ptr<const Provider> live, CallCounts& counts)
      : recording_(recording),
        of_executors_(of_executors),
        live_(std::move(live)),
        counts_(counts) {}

  ModelIdentity identity() const override {
    return live_ ? live_->identity() : model_in(last(), of_executors_);
  }

  void fit(Limits& limits, ContextOptions& context) const override {
    if (live_) return live_->fit(limits, context);
    const Policy& policy = last().policy;
    if (context.window_tokens == 0 && policy.context)
      context.window_tokens = policy.context->options.window_tokens;
  }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    auto client = std::make_unique<RecordedClient>(
        loop, live_ ? live_->open(loop, prefix, log) : nullptr, counts_);
    const std::string today = trace::encode(prefix);
    client->set_prefix(today);
    for (const TurnTranscript& turn : recording_.turns) {
      const bool has_same_prefix = trace::encode(turn.blueprint->prefix) == today;
      for (const auto& [id, agent] : turn.agents) {
        const ModelIdentity& model = model_in(*turn.blueprint, id.has_executor_model());
        client->learn(id, agent,
                      has_same_prefix && (!live_ || model.model == live_->identity().model));
      }
    }
    return client;
  }

 private:
  const Blueprint& last() const { return *recording_.turns.back().blueprint; }

  const Transcript& recording_;
  bool of_executors_;
  std::shared_ptr<const Provider> live_;
  CallCounts& counts_;
};

}  // namespace

std::shared_ptr<const Provider> recorded_model(const Transcript& recording, bool of_executors,
                                               std::shared_ptr<const Provider> live,
                                               CallCounts& counts) {
  return std::make_shared<RecordedModel>(recording, of_executors, std::move(live), counts);
}

}  // namespace tine::replay
