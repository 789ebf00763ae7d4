#pragma once

#include <chrono>
#include <optional>

#include "server/http.hpp"
#include "server/settings.hpp"

namespace tine::server {

/// All three run on the listener's thread, so they must not block.
struct Handlers {
  /// Sees a request before its body is read, and may answer it.
  std::function<std::optional<Response>(Request& request)> screen;
  /// `respond` may be called later, from any thread.
  std::function<void(const Request& request, std::function<void(Response)> respond)> handle;
  /// Sees each response before it is sent.
  std::function<void(const Request& request, Response& response)> finish;
};

/// HTTP/1.1 on one thread of its own.
class HttpListener {
 public:
  /// Throws `bad_setting` if it cannot listen.
  HttpListener(const Settings& settings, Handlers handlers);
  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  ~HttpListener();

  /// Handlers are called only between these two.
  void start();
  void stop();

  std::string url() const;
  /// Until no response is under way, or the time is up.
  void flush(std::chrono::milliseconds time) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::server
