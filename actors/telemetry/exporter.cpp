#include "actors/telemetry/exporter.hpp"

#include <charconv>

#include <fmt/format.h>

#include "net/headers.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"

namespace tine::telemetry {
namespace {

constexpr std::size_t spans_per_batch = 512;
constexpr int most_attempts = 5;
constexpr std::size_t longest_reply_bytes = std::size_t{64} * 1024;

net::Url collector_url(const TelemetryOptions& options) {
  require_seconds("telemetry.every_s", options.every_s);
  require_seconds("telemetry.timeout_s", options.timeout_s);
  require_between("telemetry.closing_wait_s", options.closing_wait_s, 0, 3600);
  require_between("telemetry.queued_spans", options.queued_spans, 1, 1e8);
  try {
    net::Url url = net::Url::parse(options.endpoint);
    if (!url.path.ends_with("/v1/traces")) url.path += "/v1/traces";
    return url;
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::bad_setting, fmt::format("telemetry.endpoint: {}", cause.what()));
  }
}

net::Headers collector_headers(const std::string& setting) {
  net::Headers headers = net::headers_in("telemetry.headers", setting);
  headers.emplace_back("Content-Type", "application/json");
  return headers;
}

/// The statuses after which OTLP asks for another attempt.
bool may_pass(int status) {
  return status == 429 || status == 502 || status == 503 || status == 504;
}

std::size_t number_in(std::string_view digits) {
  std::size_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::size_t rejected_spans(const std::string& reply) {
  const Json json = parse_json(reply).value_or(nullptr);
  const Json& count = member(member(json, "partialSuccess"), "rejectedSpans");
  return number_in(count.is_string() ? count.get<std::string>() : count.dump());
}

}  // namespace

Exporter::Exporter(TelemetryOptions options, Log log)
    : options_(std::move(options)),
      log_(std::move(log)),
      url_(collector_url(options_)),
      client_(loop_, url_,
              {.total_timeout = to_duration(options_.timeout_s),
               .max_body_bytes = longest_reply_bytes,
               .ca_file = options_.ca_file,
               .proxy = net::proxy_for(url_)}),
      head_(client_.make_head(url_.path + url_.query, collector_headers(options_.headers))),
      thread_([this] { loop_.run(); }) {}

Exporter::~Exporter() {
  loop_.post([this] {
    is_closing_ = true;
    closing_timer_ = loop_.after(to_duration(options_.closing_wait_s), [this] { close(); });
    if (!is_sending_) batch_ ? send_batch() : send_next();
  });
}

void Exporter::add(trace::OtlpSpan span) {
  const std::scoped_lock lock(mutex_);
  if (std::ssize(queue_) >= options_.queued_spans) {
    ++overflow_;
    return;
  }
  queue_.push_back(std::move(span));
  if (!std::exchange(is_awake_, true) || queue_.size() == spans_per_batch)
    loop_.post([this] { send_soon(); });
}

void Exporter::send_soon() {
  if (batch_) return;
  std::unique_lock lock(mutex_);
  const bool can_wait = queue_.size() < spans_per_batch && !is_closing_;
  is_awake_ = !queue_.empty();
  if (can_wait && !is_awake_) return;
  lock.unlock();
  if (!can_wait) return send_next();
  waiting_ = loop_.after(to_duration(options_.every_s), [this] { send_next(); });
}

void Exporter::send_next() {
  std::vector<trace::OtlpSpan> spans;
  std::unique_lock lock(mutex_);
  for (; !queue_.empty() && spans.size() < spans_per_batch; queue_.pop_front())
    spans.push_back(std::move(queue_.front()));
  const std::size_t overflow = std::exchange(overflow_, 0);
  lock.unlock();
  lose(overflow, "more wait than telemetry.queued_spans allows");
  if (spans.empty()) return is_closing_ ? close() : send_soon();
  batch_ = std::make_shared<const net::HttpRequest>(
      net::HttpRequest{head_, std::make_shared<const std::string>(),
                       dump_json(trace::otlp_request(spans, options_.service))});
  batch_spans_ = spans.size();
  attempts_ = 0;
  send_batch();
}

void Exporter::send_batch() {
  ++attempts_;
  is_sending_ = true;
  reply_head_ = {};
  reply_.clear();
  waiting_ = client_.send(batch_, *this);
}

void Exporter::on_head(net::HttpHead head) {
  reply_head_ = std::move(head);
}

bool Exporter::on_body(std::string_view bytes) {
  reply_ += bytes;
  return true;
}

void Exporter::on_end(std::optional<Error> error) {
  is_sending_ = false;
  const int status = reply_head_.status;
  if ((status == 0 || may_pass(status)) && attempts_ < most_attempts && !is_closing_) {
    const double asked_s = static_cast<double>(number_in(reply_head_.header("retry-after")));
    const double pause_s = std::max(options_.every_s * (1 << (attempts_ - 1)), asked_s);
    waiting_ = loop_.after(to_duration(std::min(pause_s, 60.0)), [this] { send_batch(); });
    return;
  }
  if (status / 100 != 2) {
    // Its words are left out, since they may quote a key.
    lose(batch_spans_, status == 0 && error
                           ? error->message
                           : fmt::format("{} answered {}", url_.authority, status));
  } else if (const std::size_t rejected = rejected_spans(reply_); rejected > 0) {
    lose(rejected, url_.authority + " rejected some");
  } else {
    report_losses();
  }
  batch_.reset();
  if (is_closing_ && status == 0) return close();
  send_soon();
}

void Exporter::close() {
  std::unique_lock lock(mutex_);
  const std::size_t left = std::exchange(queue_, {}).size() + std::exchange(overflow_, 0);
  lock.unlock();
  lose(left + (batch_ ? batch_spans_ : 0),
       "the collector did not take them in telemetry.closing_wait_s");
  report_losses();
  waiting_.reset();
  loop_.stop();
}

void Exporter::lose(std::size_t spans, const std::string& cause) {
  if (spans > 0 && lost_ == 0 && log_)
    log_(LogLevel::warning, "telemetry: dropping spans: " + cause);
  lost_ += spans;
}

void Exporter::report_losses() {
  if (const std::size_t lost = std::exchange(lost_, 0); lost > 0 && log_)
    log_(LogLevel::warning, fmt::format("telemetry: spans dropped: {}", lost));
}

}  // namespace tine::telemetry
