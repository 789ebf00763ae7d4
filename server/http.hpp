#pragma once

// Requests and responses, with no trace of Beast.

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "net/http_client.hpp"
#include "protocols/sha256.hpp"
#include "tine/json.hpp"

namespace tine::server {

struct Request {
  /// "" if it is absent.
  std::string header(const std::string& name) const;
  std::string parameter(const std::string& name) const;
  /// Throws `Refusal` unless the body is a JSON object.
  Json json() const;

  std::string method;
  std::vector<std::string> path;               ///< Its segments, decoded.
  std::map<std::string, std::string> headers;  ///< Names in lower case.
  std::string body;
  std::map<std::string, std::string> query;  ///< Decoded.

  // Set by the guard.
  std::string user;
  bool has_token = false;
  std::string session_suffix;  ///< Keeps the names that users choose apart. Empty with one user.
  bool is_only_user = false;   ///< The server has neither tokens nor a header for users.

  std::stop_token hang_up;                    ///< Set once the client has stopped sending.
  std::function<void(net::Task)> read_later;  ///< On a thread that may wait for the store.
};

/// A body that the connection pulls at its reader's pace, so nothing piles up for a slow one.
class Feed {
 public:
  virtual ~Feed() = default;
  /// Appends some of what is ready. True once that was all. Throwing breaks the connection off.
  virtual bool read(std::string& out) = 0;
  /// Calls `wake` once, from any thread, when there is more to read.
  virtual void wait(net::Task wake) = 0;
};

struct Response {
  int status = 200;
  std::string type;
  std::string body;
  net::Headers headers;
  std::shared_ptr<Feed> feed;
  /// If set, the feed is only waited for, and this then gives the response.
  std::function<Response()> after_feed;
};

/// A response that any thread gives later. Nothing waits for it on a thread.
class Later final : public Feed, public std::enable_shared_from_this<Later> {
 public:
  Response response();
  void give(Response made);

  bool read(std::string& out) override;
  void wait(net::Task wake) override;

 private:
  std::mutex mutex_;
  std::optional<Response> made_;
  net::Task wake_;
};

Response json_response(const Json& json, int status = 200);

/// Throws `Refusal` if `object` has any other member, where a misspelt one would do harm.
void allow_only(const Json& object, std::initializer_list<std::string_view> members);

/// A request that is not served. Its body has OpenAI's shape, which is also the command line's.
struct Refusal : std::runtime_error {
  Refusal(int http_status, std::string_view name, const std::string& message, int wait_s = 0)
      : std::runtime_error(message), status(http_status), code(name), retry_after_s(wait_s) {}
  explicit Refusal(const Error& error);

  Response response() const;

  int status;
  std::string_view code;
  int retry_after_s;
};

}  // namespace tine::server
