#include "tools/mcp/handshake.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/limits.hpp"

namespace tine::mcp {
namespace {

using OnDone = std::function<void(const std::optional<Error>&)>;

bool lists(const Json& versions, std::string_view version) {
  return versions.is_array() && std::count(versions.begin(), versions.end(), Json(version)) > 0;
}

/// Whether it would have come whichever revision we had asked for.
bool is_outage(const Error& error) {
  using enum ErrorCode;
  return std::ranges::count(std::array{unreachable, tls, timed_out, rate_limited}, error.code) > 0;
}

Error no_common_version(const Json& theirs) {
  return {ErrorCode::bad_reply,
          fmt::format("speaks the revisions {}, and this client {}, {}", dump_json(theirs),
                      current_version, fmt::join(earlier_versions, ", "))};
}

class Handshake final : public Pending {
 public:
  Handshake(net::Loop& loop, Channel& channel, const McpServer& options, std::string_view protocol,
            OnDone on_done)
      : channel_(channel),
        may_fall_back_(protocol.empty()),
        on_done_(std::move(on_done)),
        inbox_(loop) {
    deadline_ = loop.after(to_duration(options.start_timeout_s), [this, &options] {
      finish(Error{ErrorCode::timed_out, fmt::format("did not answer within {} s (start_timeout_s)",
                                                     options.start_timeout_s)});
    });
    if (!protocol.empty() && protocol != current_version) {
      initialize(protocol);
      return;
    }
    probe();
    if (!may_fall_back_) return;
    // The probe stays open: this may be a current server that is slow to start.
    patience_ = loop.after(to_duration(options.probe_timeout_s),
                           [this] { initialize(earlier_versions.front()); });
  }

  ~Handshake() override { forget_requests(); }

 private:
  void probe() {
    probe_ = channel_.request({std::string(discover_method)},
                              std::bind_front(&Handshake::on_probed, this));
  }

  void on_probed(const Reply& reply) {
    const Json& theirs = reply.error ? member(member(reply.rpc_error, "data"), "supported")
                                     : member(reply.result, "supportedVersions");
    if (!reply.error && lists(theirs, current_version)) return adopt(std::string(current_version));
    if (reply.error && is_outage(*reply.error)) return finish(reply.error);
    const auto common = std::ranges::find_if(earlier_versions, std::bind_front(lists, theirs));
    if (common == earlier_versions.end() && theirs.is_array())
      return finish(no_common_version(theirs));
    if (may_fall_back_)
      return initialize(common == earlier_versions.end() ? earlier_versions.front() : *common);
    finish(
        Error{ErrorCode::bad_reply, fmt::format("does not speak the revision {}{}", current_version,
                                                reply.error ? ": " + reply.error->message : "")});
  }

  void initialize(std::string_view version) {
    if (initialize_ != 0) return;
    const Json params{{"protocolVersion", version},
                      {"capabilities", Json::object()},
                      {"clientInfo", client_info()}};
    initialize_ = channel_.request({std::string(initialize_method), params},
                                   std::bind_front(&Handshake::on_initialized, this));
  }

  void on_initialized(const Reply& reply) {
    // Our probe made it a current server after all, and that answer is on its way or was lost.
    if (lists(member(member(reply.rpc_error, "data"), "supported"), current_version) &&
        std::exchange(may_fall_back_, false)) {
      channel_.forget(probe_);
      return probe();
    }
    if (reply.error) return finish(reply.error);
    const std::string version = text_member(reply.result, "protocolVersion");
    if (std::ranges::count(earlier_versions, version) > 0) return adopt(version);
    finish(no_common_version(Json::array({version})));
  }

  void adopt(std::string version) {
    forget_requests();
    channel_.adopt(std::move(version),
                   [this, post = inbox_.sender()] { post([this] { finish(std::nullopt); }); });
  }

  void forget_requests() {
    patience_.reset();
    channel_.forget(probe_);
    channel_.forget(initialize_);
  }

  void finish(const std::optional<Error>& error) { std::exchange(on_done_, {})(error); }

  Channel& channel_;
  bool may_fall_back_;
  OnDone on_done_;
  Channel::Id probe_ = 0;
  Channel::Id initialize_ = 0;
  std::unique_ptr<Pending> patience_;
  std::unique_ptr<Pending> deadline_;
  net::Inbox inbox_;
};

}  // namespace

std::unique_ptr<Pending> shake_hands(net::Loop& loop, Channel& channel, const McpServer& options,
                                     std::string_view protocol, OnDone on_done) {
  return std::make_unique<Handshake>(loop, channel, options, protocol, std::move(on_done));
}

}  // namespace tine::mcp
