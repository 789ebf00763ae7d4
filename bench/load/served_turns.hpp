#pragma once

#include <list>
#include <thread>

#include "net/http_client.hpp"
#include "tine/runtime.hpp"

namespace tine::load {

/// Replicas of `tine serve`.
struct Servers {
  std::vector<net::Url> urls;
  std::vector<std::string> tokens;  ///< Turns take them in turn.
  net::HttpOptions http;
  /// For so long a turn is sent again, under its key, to one server after the other.
  std::chrono::milliseconds patience{0};
};

/// Runs turns on those servers, as a careful client would.
class ServedTurns {
 public:
  struct Handlers {
    Listener on_progress;  ///< Each executor starts and ends once, whatever is repeated.
    std::function<void(const Error&)> on_retry;
    std::function<void(const TurnResult&)> on_end;
  };

  explicit ServedTurns(const Servers& servers);
  ServedTurns(const ServedTurns&) = delete;
  ServedTurns& operator=(const ServedTurns&) = delete;
  /// Hangs up on the turns in flight.
  ~ServedTurns();

  /// In a new session of that name. Any thread may call it; the handlers run on another.
  void start(std::string session, std::string text, Handlers handlers);

 private:
  class Visit;

  const Servers& servers_;
  net::Loop loop_;
  std::vector<net::HttpClient> clients_;
  std::size_t started_ = 0;
  bool has_had_reply_ = false;  ///< Until then, a server that is away is a wrong address.
  std::list<Visit> visits_;
  std::jthread thread_;
};

}  // namespace tine::load
