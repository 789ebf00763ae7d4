#include "bench/load/shaped_provider.hpp"

#include "bench/load/script.hpp"
#include "llm/scheduler.hpp"

namespace tine::load {
namespace {

/// The provider's scheduler, with an ear for what the server says of its rate limits.
class ListeningGate final : public llm::Gate {
 public:
  ListeningGate(Gate& real, const Shaping& shaping) : real_(real), shaping_(shaping) {}

  Verdict enter(Ticket& ticket) override { return real_.enter(ticket); }
  void written(Ticket& ticket) override { real_.written(ticket); }
  void heard(const Ticket& ticket, const llm::Quotas& quotas) override {
    if (quotas.requests || quotas.tokens) shaping_.on_quotas(quotas);
    real_.heard(ticket, quotas);
  }
  void throttled(const Ticket& ticket, std::chrono::milliseconds pause) override {
    real_.throttled(ticket, pause);
  }
  void leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) override {
    real_.leave(ticket, counted_tokens);
  }
  std::uint64_t successes() const override { return real_.successes(); }

 private:
  Gate& real_;
  const Shaping& shaping_;
};

class ShapedClient final : public ModelClient {
 public:
  ShapedClient(const Provider& provider, net::Loop& loop, Prefix prefix, const Log& log,
               const Shaping& shaping)
      : shaping_(shaping), prefix_(std::move(prefix)) {
    if (shaping.is_stand_in)
      prefix_.tools.push_back({std::string(scenario_tool), "Not for you.", {{"type", "object"}}});
    if (llm::Scheduler* scheduler = provider.scheduler()) gate_.emplace(*scheduler, shaping);
    real_ = provider.open(loop, prefix_, log);
  }

  std::unique_ptr<Pending> call(ModelCall call) override {
    PlannedReply planned = shaping_.plan ? shaping_.plan(call.history) : PlannedReply();
    call.output_tokens = planned.output_tokens;
    call.slows_others = shaping_.has_admission;
    if (gate_ && call.gate == nullptr) call.gate = &*gate_;
    call.on_done = [this, planned = std::move(planned),
                    on_done = std::move(call.on_done)](ModelOutcome outcome) {
      shaping_.on_call(outcome, outcome.reply ? planned.output_tokens : 0);
      if (outcome.reply && planned.message) outcome.reply = planned.message();
      on_done(std::move(outcome));
    };
    return real_->call(std::move(call));
  }

  std::string_view prefix() const override { return real_->prefix(); }
  bool may_spread() const override { return real_->may_spread(); }
  std::optional<double> most_cost(const History& history, int output_cap) const override {
    return real_->most_cost(history, output_cap);
  }

 private:
  const Shaping& shaping_;
  Prefix prefix_;
  std::optional<ListeningGate> gate_;
  std::unique_ptr<ModelClient> real_;
};

class ShapedProvider final : public Provider {
 public:
  ShapedProvider(std::shared_ptr<const Provider> real, Shaping shaping)
      : real_(std::move(real)), shaping_(std::move(shaping)) {}

  ModelIdentity identity() const override { return real_->identity(); }
  llm::Scheduler* scheduler() const override { return real_->scheduler(); }
  bool has_prices() const override { return real_->has_prices(); }
  bool knows_costs() const override { return real_->knows_costs(); }
  bool takes(const FileRef& file) const override { return real_->takes(file); }
  void fit(Limits& limits, ContextOptions& context) const override {
    // A plan keeps its shape, whatever the server holds.
    if (!shaping_.plan) real_->fit(limits, context);
  }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    return std::make_unique<ShapedClient>(*real_, loop, prefix, log, shaping_);
  }

 private:
  std::shared_ptr<const Provider> real_;
  Shaping shaping_;
};

}  // namespace

std::shared_ptr<const Provider> shaped_provider(std::shared_ptr<const Provider> real,
                                                Shaping shaping) {
  return std::make_shared<ShapedProvider>(std::move(real), std::move(shaping));
}

}  // namespace tine::load
