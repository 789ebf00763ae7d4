#include "tools/mcp/connection.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "protocols/limits.hpp"
#include "tools/mcp/handshake.hpp"
#include "tools/mcp/stdio_channel.hpp"

namespace tine::mcp {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double max_restart_delay_s = 30;
constexpr double rest_s = 60;  // Once the restarts are used up.

}  // namespace

Connection::Ticket Connection::call(Request request, OnReply on_reply) {
  const Ticket ticket = ++last_ticket_;
  calls_[ticket] = {std::move(request), std::move(on_reply)};
  advance();
  return ticket;
}

void Connection::advance() {
  if (state_ == State::down && !calls_.empty()) {
    state_ = State::starting;
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(next_start_ - Clock::now());
    if (failures_ <= setup_.options().restarts || wait.count() <= 0) {
      timer_ = loop_.after(wait, [this] { start(); });
      return;
    }
    timer_ = loop_.after({}, [this] {
      state_ = State::down;
      fail_calls(false, {ErrorCode::unreachable,
                         fmt::format("failed {} times in a row, and rests for a minute. Last: {}",
                                     failures_, last_failure_.message)});
    });
  }
  if (state_ != State::ready) return;
  for (auto& [ticket, call] : calls_) {
    if (call.sent_as != 0) continue;
    call.session = session_;
    call.sent_as =
        channel_->request(call.request, std::bind_front(&Connection::on_reply, this, ticket));
  }
}

void Connection::start() {
  try {
    if (setup_.is_process()) {
      channel_ = open_stdio(loop_, setup_, std::bind_front(&Connection::on_lost, this));
    } else if (!channel_) {
      channel_ = open_http(loop_, setup_, *endpoint_);
    }
  } catch (const Exception& cause) {
    return on_started(cause.error());
  }
  const std::string_view protocol =
      skips_probe_ ? earlier_versions.front() : std::string_view(setup_.options().protocol);
  handshake_ = shake_hands(loop_, *channel_, setup_.options(), protocol,
                           std::bind_front(&Connection::on_started, this));
}

void Connection::on_started(const std::optional<Error>& error) {
  handshake_.reset();
  if (error) {
    skips_probe_ = false;
    go_down(*error);
    return fail_calls(false, *error);
  }
  skips_probe_ =
      setup_.is_process() && setup_.options().protocol.empty() && !channel_->is_current();
  state_ = State::ready;
  ++session_;
  advance();
}

void Connection::on_reply(Ticket ticket, Reply reply) {
  Call& call = calls_.at(ticket);
  if (reply.turned_away && !setup_.is_process() && !std::exchange(call.was_turned_away, true)) {
    if (call.session == session_ && state_ == State::ready) state_ = State::down;
    call.sent_as = 0;
    return advance();
  }
  if (!reply.error || !reply.rpc_error.is_null()) failures_ = 0;
  if (!reply.error) return calls_.extract(ticket).mapped().on_reply(std::move(reply));
  const ErrorCode code = reply.error->code;
  // Only a reply that cannot be read leaves the outcome open.
  if (code != ErrorCode::bad_reply && code != ErrorCode::limit) call.sent_as = 0;
  fail(ticket, *reply.error);
}

void Connection::abandon(Ticket ticket) {
  const auto call = calls_.extract(ticket);
  if (!call || call.mapped().sent_as == 0) return;
  channel_->cancel(call.mapped().sent_as);
  if (!setup_.is_process() || state_ != State::ready) return;
  state_ = State::checking;
  // The current revision has no ping. An error is as good a sign as a result.
  channel_->request({std::string(channel_->is_current() ? discover_method : "ping")},
                    [this](const Reply&) {
                      if (state_ != State::checking) return;
                      timer_.reset();
                      state_ = State::ready;
                      advance();
                    });
  await_sign_of_life();
}

void Connection::await_sign_of_life() {
  timer_ = loop_.after(to_duration(setup_.options().probe_timeout_s), [this] {
    // A server that does one thing at a time may be busy with a call that is still wanted.
    const auto is_sent = [](const auto& call) { return call.second.sent_as != 0; };
    if (std::ranges::any_of(calls_, is_sent)) return await_sign_of_life();
    on_lost("stopped answering, and was ended");
  });
}

void Connection::on_lost(const std::string& cause) {
  if (state_ == State::closing) return;
  const Error error{ErrorCode::unreachable, cause};
  if (state_ == State::starting) {
    if (skips_probe_ || !setup_.options().protocol.empty()) return on_started(error);
    // Some earlier servers crash on a method that they do not know.
    skips_probe_ = true;
    handshake_.reset();
    channel_.reset();
    return start();
  }
  setup_.log(LogLevel::warning, cause);
  go_down(error);
  fail_calls(true, error);
  advance();
}

void Connection::go_down(const Error& error) {
  timer_.reset();
  if (setup_.is_process()) channel_.reset();
  state_ = State::down;
  last_failure_ = error;
  const McpServer& options = setup_.options();
  const double delay_s = std::min(std::ldexp(options.restart_delay_s, failures_),
                                  std::max(options.restart_delay_s, max_restart_delay_s));
  next_start_ = Clock::now() + to_duration(++failures_ > options.restarts ? rest_s : delay_s);
}

void Connection::fail_calls(bool sent, const Error& error) {
  std::vector<Ticket> tickets;
  for (const auto& [ticket, call] : calls_) {
    if ((call.sent_as != 0) == sent) tickets.push_back(ticket);
  }
  for (const Ticket ticket : tickets) fail(ticket, error);
}

void Connection::fail(Ticket ticket, Error error) {
  const auto node = calls_.extract(ticket);
  const Call& call = node.mapped();
  // First, because a long message is cut short.
  if (call.sent_as != 0 && !call.request.repeatable)
    error.message = "the call may or may not have taken effect: " + error.message;
  call.on_reply({.error = setup_.error(error.code, error.message)});
}

void Connection::close(net::Task on_closed) {
  handshake_.reset();
  timer_.reset();
  for (const auto& [ticket, call] : std::exchange(calls_, {})) {
    if (call.sent_as != 0) channel_->cancel(call.sent_as);
  }
  state_ = State::closing;
  if (!channel_) return loop_.post(std::move(on_closed));
  channel_->close(std::move(on_closed));
}

}  // namespace tine::mcp
