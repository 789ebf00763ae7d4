#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "net/http_client.hpp"
#include "tools/mcp/setup.hpp"

namespace tine::mcp {

inline constexpr std::string_view discover_method = "server/discover";
inline constexpr std::string_view initialize_method = "initialize";
inline constexpr int unsupported_version_code = -32022;

struct Request {
  std::string method;
  Json params = Json::object();
  net::Headers headers;    ///< That the current revision wants over HTTP.
  bool repeatable = true;  ///< False if the server must never get it twice.
};

struct Reply {
  Json result;
  std::optional<Error> error;  ///< As it came: see `Setup::error`.
  Json rpc_error;              ///< The server's own, if it gave one.
  bool turned_away = false;    ///< Not run, because the server no longer knows our handshake.
};

using OnReply = std::function<void(Reply)>;

/// JSON-RPC with one server, over some transport. Each callback runs as a task of its own on the
/// loop, so it may destroy the channel.
class Channel {
 public:
  using Id = std::int64_t;

  Channel(net::Loop& loop, const Setup& setup) : setup_(setup), inbox_(loop) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  Id request(Request request, OnReply on_reply);

  /// Its callback is not called. `cancel` also tells the server.
  void forget(Id id);
  void cancel(Id id);

  /// Ends the handshake. `on_ready` comes once the server has heard of that.
  void adopt(std::string version, net::Task on_ready);
  bool is_current() const { return version_ == current_version; }

  /// Takes leave of the server, within a few seconds.
  virtual void close(net::Task on_closed) = 0;

 protected:
  virtual void send_request(Id id, const Json& message, const Request& request) = 0;
  /// A notification or a response. `on_sent` may be empty.
  virtual void send_one_way(const Json& message, net::Task on_sent) = 0;
  virtual void drop(Id /*id*/) {}

  void receive(std::string text);
  void settle(Id id, Reply reply);
  bool awaits(Id id) const;
  void later(net::Task task) const { inbox_.sender()(std::move(task)); }

  /// "" for the request that negotiates an earlier one.
  std::string_view version_for(std::string_view method) const;
  const Setup& setup() const { return setup_; }

 private:
  struct Open {
    OnReply on_reply;
    bool settled = false;
  };

  void take_message(Json message);
  void take_response(Id id, Json message);
  void take_notification(const std::string& method, const Json& params) const;

  const Setup& setup_;
  std::string version_;
  std::map<Id, Open> open_;
  Id last_id_ = 0;
  int junk_messages_ = 0;
  net::Inbox inbox_;
};

/// The name and version that this client gives.
Json client_info();

/// The reply that a JSON-RPC error object stands for.
Reply failed_reply(Json rpc_error);

}  // namespace tine::mcp
