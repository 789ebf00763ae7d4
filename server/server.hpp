#pragma once

#include <memory>
#include <string>

#include "server/settings.hpp"
#include "tine/runtime.hpp"

namespace tine::server {

/// An application over HTTP. It serves from its constructor on.
class Server {
 public:
  /// Needs a data folder. Throws `bad_setting`.
  Server(Application application, const RuntimeOptions& options, const Settings& settings);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Cancels the turns in flight.
  ~Server();

  std::string url() const;
  int cluster_port() const;

  /// Takes no more turns, and waits for those that run and for their readers. False if some are
  /// left, which the next start resumes.
  bool drain();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::server
