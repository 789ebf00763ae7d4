#include "bench/load/shaped_provider.hpp"

#include "bench/load/script.hpp"

namespace tine::load {
namespace {

struct Shaping {
  const Workload& workload;
  bool has_admission;
  CallObserver observe;
};

class ShapedClient final : public ModelClient {
 public:
  ShapedClient(std::unique_ptr<ModelClient> real, const Shaping& shaping)
      : real_(std::move(real)), shaping_(shaping) {}

  std::unique_ptr<Pending> call(ModelCall call) override {
    PlannedCall planned(shaping_.workload, call.history);
    call.output_tokens = planned.output_tokens();
    call.slows_others = shaping_.has_admission;
    call.on_done = [this, planned = std::move(planned),
                    on_done = std::move(call.on_done)](ModelOutcome outcome) {
      shaping_.observe(outcome, outcome.reply ? planned.output_tokens() : 0);
      if (outcome.reply) outcome.reply = planned.reply();
      on_done(std::move(outcome));
    };
    return real_->call(std::move(call));
  }

  std::string_view prefix() const override { return real_->prefix(); }

 private:
  std::unique_ptr<ModelClient> real_;
  const Shaping& shaping_;
};

class ShapedProvider final : public Provider {
 public:
  ShapedProvider(std::shared_ptr<const Provider> real, Shaping shaping)
      : real_(std::move(real)), shaping_(std::move(shaping)) {}

  ModelIdentity identity() const override { return real_->identity(); }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    return std::make_unique<ShapedClient>(real_->open(loop, prefix, log), shaping_);
  }

 private:
  std::shared_ptr<const Provider> real_;
  Shaping shaping_;
};

}  // namespace

std::shared_ptr<const Provider> shaped_provider(std::shared_ptr<const Provider> real,
                                                const Workload& workload, bool has_admission,
                                                CallObserver observe) {
  return std::make_shared<ShapedProvider>(std::move(real),
                                          Shaping{workload, has_admission, std::move(observe)});
}

}  // namespace tine::load
