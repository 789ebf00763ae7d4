#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tine/presenter.hpp"

namespace tine::server {

struct ServeLimits {
  int turns = 1024;  ///< At once. More get a 429.
  int connections = 16384;
  int body_bytes = 1 << 20;
  double header_timeout_s = 10;  ///< Also for the body.
  double write_timeout_s = 60;   ///< A reader that takes nothing for so long is dropped.
  double requests_per_minute =
      1200;  ///< Of one user, who may spend a quarter at once. 0: no limit.
  double drain_s = 25;
  /// Of the large requests and responses that are on their way. One user may have half.
  int buffer_bytes = 128 << 20;
  int event_bytes = 64 << 20;     ///< Of ended turns, for readers who come back.
  int timeline_bytes = 32 << 20;  ///< The longest trace that has a timeline.
};

struct Settings {
  std::string host = "127.0.0.1";
  int port = 8420;
  std::filesystem::path tokens;
  std::string user;         ///< Of every request, if there are no tokens. Empty: "local".
  std::string user_header;  ///< If set, it names an end user of the token's front end.
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
  ServeLimits limits;
  Presenter presenter;
};

}  // namespace tine::server
