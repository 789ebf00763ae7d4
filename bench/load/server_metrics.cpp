#include "bench/load/server_metrics.hpp"

#include <charconv>
#include <cmath>
#include <future>
#include <thread>

#include "protocols/text.hpp"

namespace tine::load {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_names = 500;

void add_sample(std::string_view line, bool is_counted, Metrics& metrics) {
  const std::string name(line.substr(0, line.find_first_of("{ \t")));
  // A label's value may hold anything, but nothing after the labels holds a brace.
  const std::size_t labels_end = line.rfind('}');
  const std::string_view rest =
      trim(line.substr(labels_end == std::string_view::npos ? name.size() : labels_end + 1));
  double value = 0;
  const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr;
  if (end == rest.data() || !std::isfinite(value) || name.empty() || one_line(name) != name ||
      name.ends_with("_bucket") || name.ends_with("_created") ||
      line.find("quantile=\"") != std::string_view::npos)
    return;
  auto& samples = is_counted || name.ends_with("_total") ? metrics.counters : metrics.gauges;
  if (samples.size() < max_names || samples.contains(name)) samples[name] += value;
}

}  // namespace

Metrics parse_metrics(std::string_view text) {
  Metrics metrics;
  std::string_view counted_family;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (constexpr std::string_view type = "# TYPE "; line.starts_with(type)) {
      line.remove_prefix(type.size());
      const bool is_counted =
          line.ends_with(" counter") || line.ends_with(" histogram") || line.ends_with(" summary");
      counted_family = is_counted ? line.substr(0, line.find(' ')) : "";
    } else if (!line.empty() &&
               (std::isalpha(static_cast<unsigned char>(line[0])) != 0 || line[0] == '_')) {
      add_sample(line, !counted_family.empty() && line.starts_with(counted_family), metrics);
    }
  }
  return metrics;
}

class MetricsWatch::Impl final : net::HttpReceiver {
 public:
  Impl(const net::Url& server, const net::HttpOptions& options) : client_(loop_, server, options) {
    std::string root = server.path;
    if (root.ends_with("/v1")) root.resize(root.size() - 3);
    request_ = std::make_shared<const net::HttpRequest>(
        net::HttpRequest{client_.make_head(root + "/metrics", {{"Accept", "text/plain"}}, "GET"),
                         std::make_shared<const std::string>()});
    thread_ = std::jthread([this] { loop_.run(); });
    read_now();
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override {
    loop_.post([this] { loop_.stop(); });
  }

  void restart() {
    if (!has_metrics_) return;
    is_restarting_ = true;
    read_now();
  }

  Json finish() {
    if (!has_metrics_) return nullptr;
    is_over_ = true;
    is_restarting_ = false;
    read_now();
    Json increase = Json::object();
    for (const auto& [name, value] : last_) {
      if (value != first_[name]) increase[name] = value - first_[name];
    }
    return {{"increase", increase}, {"peak", peaks_}};
  }

 private:
  void read_now() {
    const auto done = std::make_shared<std::promise<void>>();
    const std::future<void> result = done->get_future();
    loop_.post([this, done] {
      waiter_ = done;
      read();
    });
    result.wait();
  }

  void read() {
    body_.clear();
    status_ = 0;
    waiting_ = client_.send(request_, *this);
  }

  void on_head(net::HttpHead head) override { status_ = head.status; }
  bool on_body(std::string_view bytes) override {
    body_ += bytes;
    return true;
  }
  void on_end(std::optional<Error> error) override {
    Metrics metrics = status_ == 200 && !error ? parse_metrics(body_) : Metrics();
    if (!metrics.counters.empty() || !metrics.gauges.empty()) {
      if (!has_metrics_.exchange(true) || (waiter_ != nullptr && is_restarting_.exchange(false))) {
        first_ = metrics.counters;
        peaks_.clear();
      }
      last_ = std::move(metrics.counters);
      for (const auto& [name, value] : metrics.gauges) {
        double& peak = peaks_.try_emplace(name, value).first->second;
        peak = std::max(peak, value);
      }
    }
    if (has_metrics_ && !is_over_) waiting_ = loop_.after(1s, [this] { read(); });
    if (waiter_ != nullptr) std::exchange(waiter_, nullptr)->set_value();
  }

  net::Loop loop_;
  net::HttpClient client_;
  std::shared_ptr<const net::HttpRequest> request_;
  std::unique_ptr<Pending> waiting_;
  std::shared_ptr<std::promise<void>> waiter_;
  int status_ = 0;
  std::string body_;
  std::atomic<bool> has_metrics_ = false;
  std::atomic<bool> is_restarting_ = false;
  std::atomic<bool> is_over_ = false;
  std::map<std::string, double> first_, last_, peaks_;
  std::jthread thread_;
};

MetricsWatch::MetricsWatch(const net::Url& server, const net::HttpOptions& options)
    : impl_(std::make_unique<Impl>(server, options)) {}

MetricsWatch::~MetricsWatch() = default;

void MetricsWatch::restart() {
  impl_->restart();
}

Json MetricsWatch::finish() {
  return impl_->finish();
}

}  // namespace tine::load
