#pragma once

// Requests and responses, with no trace of Beast.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "net/http_client.hpp"
#include "tine/json.hpp"

namespace tine::server {

struct Request {
  /// "" if it is absent.
  std::string header(const std::string& name) const;
  /// Throws `Refusal` unless the body is a JSON object.
  Json json() const;

  std::string method;
  std::vector<std::string> path;               ///< Its segments, decoded.
  std::map<std::string, std::string> headers;  ///< Names in lower case.
  std::string body;

  // Set by the guard.
  std::string user;
  std::string session_suffix;  ///< Keeps the names that users choose apart. Empty with one user.
};

/// A body that the connection pulls at its reader's pace, so nothing piles up for a slow one.
class Feed {
 public:
  virtual ~Feed() = default;
  /// Appends some of what is ready. True once that was all.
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

Response json_response(const Json& json, int status = 200);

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

/// Hexadecimal, of parts that cannot run into each other.
std::string sha256(const std::vector<std::string>& parts);

}  // namespace tine::server
