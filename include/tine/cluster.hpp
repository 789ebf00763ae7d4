#pragma once

#include <string>

namespace tine {

/// For work on several machines. By default a runtime uses none of it.
struct ClusterOptions {
  /// HOST:PORT, where workers may join and take this runtime's executors. Port 0 picks a free one.
  std::string listen;
  /// PEM files for mutual TLS, which any address but loopback needs. Each holder of a certificate
  /// from `ca_file` is trusted, whatever name it bears.
  std::string certificate;
  std::string key;
  std::string ca_file;
  double silence_s = 5;  ///< After which a worker and a runtime take each other for gone.

  double lease_s = 10;  ///< For which a session in PostgreSQL stays with an owner that is gone.
  double store_wait_s = 30;  ///< For a PostgreSQL server that is away, before the work fails.
};

}  // namespace tine
