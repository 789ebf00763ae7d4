#pragma once

#include "net/fair_pool.hpp"
#include "server/guard.hpp"
#include "server/listener.hpp"
#include "server/run_index.hpp"

namespace tine::server {

/// The viewer with no runtime behind it: on loopback, and for reading alone. It serves from its
/// constructor on.
class TraceView {
 public:
  /// Throws `bad_setting` if it cannot listen. Port 0 is any that is free.
  TraceView(std::unique_ptr<TraceSource> traces, int port);
  TraceView(const TraceView&) = delete;
  TraceView& operator=(const TraceView&) = delete;
  ~TraceView();

  /// Of the list of runs.
  std::string url() const;

 private:
  TraceView(std::unique_ptr<TraceSource> traces, const Settings& settings);

  std::optional<Response> screen(const Request& request) const;
  Response answer(const Request& request);

  std::unique_ptr<TraceSource> traces_;
  RunIndex index_;
  Guard guard_;
  HttpListener listener_;
  net::FairPool readers_{3, 3};
};

}  // namespace tine::server
