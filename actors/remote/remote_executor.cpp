#include "actors/remote/remote_executor.hpp"

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "trace/packer.hpp"

namespace tine::remote {
namespace {

/// One that may be down to this worker's key, URL or network, so that its runtime should try too.
const Error* own_failure(const Event& event) {
  using enum ErrorCode;
  const auto* call = std::get_if<ModelFinished>(&event);
  if (call == nullptr || !call->outcome.error) return nullptr;
  constexpr std::array codes{unreachable, tls, unauthorized, no_credit, unknown_model, provider};
  return std::ranges::count(codes, call->outcome.error->code) > 0 ? &*call->outcome.error : nullptr;
}

}  // namespace

RemoteExecutor::RemoteExecutor(const live::Services& services, std::shared_ptr<Channel> channel,
                               std::uint64_t number, const Json& place)
    : services_(services),
      channel_(std::move(channel)),
      number_(number),
      request_{place.at("request"), place.at("session"), place.at("user")},
      agent_(AgentId::parse(place.at("agent").get<std::string>())) {}

void RemoteExecutor::hear(Say kind, const Json& body) try {
  if (kind == Say::cancel) return runner_.cancel_model_call();
  deadline_ = Clock::now() + std::chrono::milliseconds(body.at(1).get<std::int64_t>());
  if (kind == Say::run) return run(trace::unpack_effect(body.at(0), decoder_));
  successes_ = body.at(0);
  if (ticket_ != nullptr) ticket_->on_admitted();
} catch (...) {
  give_up(to_error(std::current_exception(), ErrorCode::internal));
}

void RemoteExecutor::run(const Effect& effect) {
  if (const auto* call = std::get_if<CallModel>(&effect)) return runner_.run(*call, {.gate = this});
  if (const auto* call = std::get_if<RunTool>(&effect)) return runner_.run(*call);
  runner_.run(std::get<CallHook>(effect));
}

void RemoteExecutor::take(Event result) {
  if (const Error* error = own_failure(result)) return give_up(*error);
  channel_->send(Say::result, number_, trace::pack(result));
}

void RemoteExecutor::give_up(const Error& cause) const {
  if (services_.log) services_.log(LogLevel::warning, "gave an executor back: " + cause.message);
  channel_->send(Say::give_up, number_);
}

llm::Gate::Verdict RemoteExecutor::enter(Ticket& ticket) {
  ticket_ = &ticket;
  channel_->send(Say::enter, number_,
                 fmt::format("[{},{},{},{},{},{},{}]", ticket.tokens, ticket.continues_work,
                             ticket.longest_pause.count(), ticket.cache_entry, ticket.writes_needed,
                             ticket.cache_ttl.count(), ticket.cache_wait.count()));
  return Verdict::waiting;
}

void RemoteExecutor::written(Ticket& ticket) {
  if (ticket.cache_entry != 0) channel_->send(Say::written, number_);
}

void RemoteExecutor::throttled(const Ticket& /*ticket*/, std::chrono::milliseconds pause) {
  channel_->send(Say::throttled, number_, std::to_string(pause.count()));
}

void RemoteExecutor::leave(Ticket& ticket, std::optional<std::int64_t> counted_tokens) {
  if (ticket_ != &ticket) return;
  ticket_ = nullptr;
  channel_->send(Say::leave, number_, counted_tokens ? std::to_string(*counted_tokens) : "null");
}

}  // namespace tine::remote
