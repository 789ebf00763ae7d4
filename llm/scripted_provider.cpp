#include "llm/own_reply.hpp"
#include "protocols/errors.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"
#include "tine/stand_in.hpp"

namespace tine {
namespace {

using Script = std::function<Message(const History&)>;

class ScriptedClient final : public ModelClient {
 public:
  explicit ScriptedClient(const Script& script) : script_(script) {}

  std::unique_ptr<Pending> call(ModelCall call) override {
    ModelOutcome outcome{.usage = {.model_calls = 1}};
    try {
      outcome.reply = llm::as_reply(script_(call.history));
    } catch (...) {
      outcome.error = to_error(std::current_exception(), ErrorCode::provider);
    }
    if (call.on_text && outcome.reply && !outcome.reply->content.empty()) {
      call.on_text(outcome.reply->content);
    }
    call.on_done(std::move(outcome));
    return nullptr;
  }

 private:
  const Script& script_;
};

class ScriptedProvider final : public Provider {
 public:
  ScriptedProvider(Script script, std::string name, bool takes_files)
      : script_(std::move(script)), name_(std::move(name)), takes_files_(takes_files) {}

  ModelIdentity identity() const override { return {std::string(scripted_dialect), name_}; }
  bool has_prices() const override { return false; }
  bool takes(const FileRef& /*file*/) const override { return takes_files_; }

  std::unique_ptr<ModelClient> open(net::Loop& /*loop*/, const Prefix& /*prefix*/,
                                    const Log& /*log*/) const override {
    return std::make_unique<ScriptedClient>(script_);
  }

 private:
  Script script_;
  std::string name_;
  bool takes_files_;
};

}  // namespace

std::shared_ptr<const Provider> scripted_provider(Script script, std::string name) {
  return std::make_shared<ScriptedProvider>(std::move(script), to_utf8(std::move(name)), true);
}

std::shared_ptr<const Provider> text_only_provider(Script script, std::string name) {
  return std::make_shared<ScriptedProvider>(std::move(script), std::move(name), false);
}

}  // namespace tine
