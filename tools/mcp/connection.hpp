#pragma once

#include <chrono>

#include "tools/mcp/http_channel.hpp"

namespace tine::mcp {

/// Keeps one session with a server usable: starts it when a call needs it, finds out when it has
/// died or hangs, and starts it again with back-off. A call that may have run is never sent twice.
class Connection {
 public:
  using Ticket = std::int64_t;

  /// `endpoint` is null for a process.
  Connection(net::Loop& loop, Setup setup, Endpoint* endpoint)
      : loop_(loop), setup_(std::move(setup)), endpoint_(endpoint) {}

  /// `on_reply` comes later, free of secrets unless it is a result.
  Ticket call(Request request, OnReply on_reply);

  /// Nobody waits for that call any more.
  void abandon(Ticket ticket);

  /// Drops the calls that are left. `on_closed` may destroy the connection.
  void close(net::Task on_closed);

  bool is_idle() const { return calls_.empty(); }
  const Setup& setup() const { return setup_; }

 private:
  enum class State {
    down,
    starting,  ///< Also while it waits out the back-off.
    ready,
    checking,  ///< New calls wait until the process has shown that it does not hang.
    closing,
  };

  struct Call {
    Request request;
    OnReply on_reply;
    Channel::Id sent_as = 0;  ///< 0 while it waits.
    int session = 0;
    bool was_turned_away = false;
  };

  void advance();
  void start();
  void on_started(const std::optional<Error>& error);
  void on_reply(Ticket ticket, Reply reply);
  void on_lost(const std::string& cause);
  void await_sign_of_life();
  void go_down(const Error& error);
  void fail_calls(bool sent, const Error& error);
  void fail(Ticket ticket, Error error);

  net::Loop& loop_;
  Setup setup_;
  Endpoint* endpoint_;
  State state_ = State::down;
  std::unique_ptr<Channel> channel_;
  std::unique_ptr<Pending> handshake_;
  std::unique_ptr<Pending> timer_;
  std::map<Ticket, Call> calls_;
  Ticket last_ticket_ = 0;
  int session_ = 0;
  bool skips_probe_ = false;
  int failures_ = 0;  ///< Since a call was last answered.
  Error last_failure_;
  std::chrono::steady_clock::time_point next_start_;
};

}  // namespace tine::mcp
