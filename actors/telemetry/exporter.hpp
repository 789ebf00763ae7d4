#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "net/http_client.hpp"
#include "tine/log.hpp"
#include "tine/telemetry.hpp"
#include "trace/otlp.hpp"

namespace tine::telemetry {

/// Sends spans to a collector, in batches, on a thread of its own.
class Exporter final : private net::HttpReceiver {
 public:
  /// Throws `bad_setting`.
  Exporter(TelemetryOptions options, Log log);
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  /// Sends what is left, for at most `closing_wait_s`.
  ~Exporter() override;

  /// Any thread may call it, and it never waits for the collector.
  void add(trace::OtlpSpan span);

 private:
  void send_soon();
  void send_next();
  void send_batch();
  void on_head(net::HttpHead head) override;
  bool on_body(std::string_view bytes) override;
  void on_end(std::optional<Error> error) override;
  void close();
  /// Warns of the first loss of a series; `report_losses` gives their sum.
  void lose(std::size_t spans, const std::string& cause);
  void report_losses();

  const TelemetryOptions options_;
  const Log log_;

  std::mutex mutex_;
  std::deque<trace::OtlpSpan> queue_;
  std::size_t overflow_ = 0;
  bool is_awake_ = false;

  // The rest is used on the loop only.
  net::Loop loop_;
  const net::Url url_;
  net::HttpClient client_;
  std::shared_ptr<const std::string> head_;
  std::shared_ptr<const net::HttpRequest> batch_;
  std::size_t batch_spans_ = 0;
  int attempts_ = 0;
  net::HttpHead reply_head_;
  std::string reply_;
  std::size_t lost_ = 0;
  bool is_closing_ = false;
  bool is_sending_ = false;
  std::unique_ptr<Pending> waiting_;  ///< The exchange, or the pause before it.
  std::unique_ptr<Pending> closing_timer_;
  std::jthread thread_;
};

}  // namespace tine::telemetry
