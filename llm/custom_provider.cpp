#include <atomic>
#include <bit>
#include <utility>

#include "llm/own_reply.hpp"
#include "net/loop.hpp"
#include "protocols/errors.hpp"
#include "protocols/provider.hpp"

namespace tine {

struct ModelReply::State {
  ~State() {
    end({.error = Error{ErrorCode::provider, "the provider dropped the call without a reply"}});
  }

  void end(ModelOutcome outcome) {
    if (ended.exchange(true)) return;
    outcome.usage.model_calls = 1;
    const auto elapsed = std::chrono::steady_clock::now() - started;
    outcome.total_us = std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count();
    post([call = call, outcome = std::move(outcome)] { call->on_done(outcome); });
  }

  net::Inbox::Sender post;
  const ModelCall* call;  ///< For use in posted tasks, which do not run once it is gone.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  std::atomic<bool> ended = false;
  std::shared_ptr<std::string> held = std::make_shared<std::string>();  ///< Used on the loop.
};

void ModelReply::stream(std::string text) const {
  if (state_->ended || text.empty()) return;
  state_->post([call = state_->call, held = state_->held, text = std::move(text)] {
    // A piece may end within a character, of up to four bytes.
    std::size_t whole = held->append(text).size();
    for (std::size_t back = 1; back <= std::min<std::size_t>(3, held->size()); ++back) {
      const auto byte = static_cast<unsigned char>((*held)[held->size() - back]);
      if (byte >= 0xC0 && std::cmp_greater(std::countl_one(byte), back))
        whole = held->size() - back;
    }
    if (call->on_text && whole > 0) call->on_text(to_utf8(held->substr(0, whole)));
    held->erase(0, whole);
  });
}

void ModelReply::send(Message message, std::optional<Usage> usage) const {
  state_->end({.reply = llm::as_reply(std::move(message)),
               .usage = usage.value_or(Usage{.uncounted_calls = 1})});
}

void ModelReply::fail(Error error) const {
  error = in_one_line(error);
  state_->end({.error = std::move(error)});
}

namespace {

using Callback = std::function<void(ModelRequest, ModelReply)>;

class CustomCall final : public Pending {
 public:
  CustomCall(net::Loop& loop, const Callback& callback, Value prefix, ModelCall call)
      : call_(std::move(call)), inbox_(loop) {
    const ModelReply reply(std::make_shared<ModelReply::State>(inbox_.sender(), &call_));
    try {
      Json shape;
      if (call_.shape.tools) shape["tools"] = *call_.shape.tools;
      if (call_.shape.form->is_string()) shape["schema"] = *call_.shape.form;
      std::vector<File> files;
      for (FileRef& file : files_in(call_.history)) {
        if (const auto found = call_.files.find(file.id); found != call_.files.end())
          files.push_back(file_from_base64(std::move(file.name), found->second));
      }
      callback({std::move(prefix), call_.history, stop_.get_token(), Value(std::move(shape)),
                std::move(files)},
               reply);
    } catch (...) {
      reply.fail(to_error(std::current_exception(), ErrorCode::provider));
    }
  }
  ~CustomCall() override { stop_.request_stop(); }

 private:
  ModelCall call_;
  std::stop_source stop_;
  net::Inbox inbox_;
};

class CustomClient final : public ModelClient {
 public:
  CustomClient(net::Loop& loop, const Callback& callback, const Prefix& prefix)
      : loop_(loop), callback_(callback) {
    Json tools = Json::array();
    for (const auto& [name, description, parameters] : prefix.tools)
      tools.push_back({{"name", name}, {"description", description}, {"parameters", parameters}});
    prefix_ = Value({{"system", prefix.system}, {"tools", tools}});
  }

  std::unique_ptr<Pending> call(ModelCall call) override {
    return std::make_unique<CustomCall>(loop_, callback_, prefix_, std::move(call));
  }

  std::string_view prefix() const override { return prefix_.text(); }

 private:
  net::Loop& loop_;
  const Callback& callback_;
  Value prefix_;
};

class CustomProvider final : public Provider {
 public:
  CustomProvider(Callback callback, std::string name)
      : callback_(std::move(callback)), name_(std::move(name)) {}

  ModelIdentity identity() const override { return {"custom", name_, name_}; }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& /*log*/) const override {
    return std::make_unique<CustomClient>(loop, callback_, prefix);
  }

 private:
  Callback callback_;
  std::string name_;
};

}  // namespace

std::shared_ptr<const Provider> custom_provider(Callback call, std::string name) {
  if (!call) throw Exception(ErrorCode::bad_setting, "a custom provider needs a function");
  return std::make_shared<CustomProvider>(std::move(call), to_utf8(std::move(name)));
}

}  // namespace tine
