#pragma once

#include <condition_variable>
#include <future>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "tine/tool.hpp"

namespace tine::python {

inline Json parsed(const std::string& text) {
  if (auto json = parse_json(text)) return std::move(*json);
  throw Exception(ErrorCode::bad_input,
                  fmt::format("a value nests deeper than {} levels or holds too large a number",
                              max_json_depth));
}

/// What Python may use of a call until it has answered.
struct Offers {
  std::function<void(std::string)> stream;
  std::function<void(ForkRequest, ForksDone)> fork;
  History history;
  Json* notes = nullptr;  ///< Lasts as long as the call's reply.
};

/// The messages for Python, and the calls that it has yet to answer.
class Mailbox {
 public:
  struct Call {
    ToolReply reply;
    Offers offers;
    std::optional<std::stop_callback<std::function<void()>>> on_stop;
  };

  void post(std::string_view kind, std::int64_t id, const Json& content) {
    const std::string message = fmt::format(R"(["{}",{},{}])", kind, id, dump_json(content));
    {
      const std::scoped_lock lock(mutex_);
      messages_.append(messages_.empty() ? "" : ",").append(message);
    }
    changed_.notify_one();
  }

  void ask(std::string_view kind, const Json& content, const std::stop_token& stop,
           const ToolReply& reply, Offers offers = {}) {
    const auto call = std::make_shared<Call>(reply, std::move(offers));
    std::unique_lock lock(mutex_);
    const std::int64_t id = ++last_id_;
    calls_.emplace(id, call);
    lock.unlock();
    post(kind, id, content);
    call->on_stop.emplace(stop, [this, id] { post("stop", id, nullptr); });
  }

  /// Throws the call's error. The runtime's end waits for this thread, and must not wait for
  /// Python.
  Json ask_and_wait(std::string_view kind, const Json& content, const std::stop_token& closing,
                    const std::stop_token& stop = {}, Offers offers = {}) {
    using Outcome = std::pair<Json, std::optional<Error>>;
    const auto promise = std::make_shared<std::promise<Outcome>>();
    std::future<Outcome> outcome = promise->get_future();
    const ToolReply reply(
        [promise](Json json) { promise->set_value(Outcome(std::move(json), std::nullopt)); },
        [promise](Error error) { promise->set_value(Outcome(nullptr, std::move(error))); });
    const std::stop_callback give_up(
        closing, [&] { reply.fail({ErrorCode::cancelled, "the agent was closed"}); });
    ask(kind, content, stop.stop_possible() ? stop : closing, reply, std::move(offers));
    auto [json, error] = outcome.get();
    if (error) throw Exception(error->code, error->message);
    return std::move(json);
  }

  std::shared_ptr<Call> find(std::int64_t id) {
    const std::scoped_lock lock(mutex_);
    const auto found = calls_.find(id);
    return found == calls_.end() ? nullptr : found->second;
  }

  std::optional<ToolReply> take(std::int64_t id) {
    std::unique_lock lock(mutex_);
    const auto taken = calls_.extract(id);
    lock.unlock();  // Destroying the call waits for its stop callback, which takes the lock.
    return taken ? std::optional(taken.mapped()->reply) : std::nullopt;
  }

  std::string receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !messages_.empty(); });
    return fmt::format("[{}]", std::exchange(messages_, {}));
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string messages_;
  bool closed_ = false;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, std::shared_ptr<Call>> calls_;
};

}  // namespace tine::python
