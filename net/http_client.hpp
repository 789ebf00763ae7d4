#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/loop.hpp"
#include "net/proxy.hpp"
#include "tine/error.hpp"

namespace tine::net {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpOptions {
  std::chrono::milliseconds connect_timeout{10'000};
  std::chrono::milliseconds idle_timeout{60'000};
  std::chrono::milliseconds total_timeout{600'000};
  /// Under the 5 s after which vLLM and other servers close an idle connection.
  std::chrono::milliseconds pool_expiry{4'000};
  std::chrono::milliseconds read_period{0};  ///< For receivers that can wait.
  std::size_t max_body_bytes = std::size_t{32} << 20;
  std::string ca_file;
  std::optional<Proxy> proxy;
};

/// The parts that many requests share are sent by reference.
struct HttpRequest {
  std::shared_ptr<const std::string> head;  ///< From `HttpClient::make_head`.
  std::shared_ptr<const std::string> body_start;
  std::string body_rest;
  /// If set, it stands in for `body_rest`, so that no copy is held while the reply is awaited.
  /// It is called each time that the request is written, and never after a cancel.
  std::function<std::string()> make_rest;
};

struct HttpHead {
  int status = 0;
  Headers headers;  ///< Names in lower case.

  /// "" if it is absent.
  std::string_view header(std::string_view name) const;
};

class HttpReceiver {
 public:
  virtual ~HttpReceiver() = default;
  virtual void on_head(HttpHead head) = 0;
  /// Called once for each read. Returning false ends the exchange without an error.
  virtual bool on_body(std::string_view bytes) = 0;
  /// Asked after each read. If true, what comes next may lie unread for up to `read_period`.
  virtual bool can_wait() const { return false; }

  /// The last call. It may destroy the exchange.
  virtual void on_end(std::optional<Error> error) = 0;
};

/// HTTP/1.1 to one origin over a pool of kept-alive connections, on one loop.
class HttpClient {
 public:
  /// Throws `bad_setting` if the certificates cannot be read.
  HttpClient(Loop& loop, Url origin, HttpOptions options);

  /// Throws `bad_setting` if a header's value holds a control character.
  std::shared_ptr<const std::string> make_head(std::string_view target, const Headers& headers,
                                               std::string_view method = "POST") const;

  /// Destroying the result before `on_end` closes the connection.
  [[nodiscard]] std::unique_ptr<Pending> send(std::shared_ptr<const HttpRequest> request,
                                              HttpReceiver& receiver);

 private:
  std::shared_ptr<class ConnectionPool> pool_;
};

}  // namespace tine::net
