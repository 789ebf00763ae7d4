#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "net/http_client.hpp"
#include "tine/json.hpp"

namespace tine::load {

/// Each name's samples, summed over their labels. Buckets and quantiles are left out.
struct Metrics {
  std::map<std::string, double> counters;
  std::map<std::string, double> gauges;
};

/// Reads Prometheus's text format, skipping what is not in it.
Metrics parse_metrics(std::string_view text);

/// Reads a server's /metrics now, once a second, and at the end. No key is sent.
class MetricsWatch {
 public:
  MetricsWatch(const net::Url& server, const net::HttpOptions& options);
  MetricsWatch(const MetricsWatch&) = delete;
  MetricsWatch& operator=(const MetricsWatch&) = delete;
  ~MetricsWatch();

  /// Counts from now.
  void restart();

  /// {"increase": {counter: n}, "peak": {gauge: n}}, or null if the server has no metrics.
  Json finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::load
