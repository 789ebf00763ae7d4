#include "llm/endpoint.hpp"
#include "llm/server_facts.hpp"
#include "protocols/digest.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace llm {
namespace {

net::HttpOptions http_options(const HttpSettings& settings, const net::Url& url) {
  return {.connect_timeout = to_duration(settings.connect_timeout_s),
          .idle_timeout = to_duration(settings.idle_timeout_s),
          .total_timeout = to_duration(settings.total_timeout_s),
          .read_period = std::chrono::milliseconds(settings.read_every_ms),
          .max_body_bytes = static_cast<std::size_t>(settings.reply_bytes),
          .ca_file = settings.ca_file,
          .proxy = settings.proxy_variables ? net::proxy_for(url) : std::nullopt};
}

std::shared_ptr<const std::string> make_head(const net::HttpClient& http, const net::Url& url,
                                             const std::string& dialect, const std::string& key) {
  net::Headers headers{{"Content-Type", "application/json"},
                       {"Accept", "text/event-stream"},
                       {"User-Agent", "tine"}};
  std::string path = url.path + (dialect == responses_dialect ? "/responses" : "/chat/completions");
  if (dialect == anthropic_dialect) {
    // Anthropic's own clients take a base URL without the version.
    path = url.path + (url.path.ends_with("/v1") ? "/messages" : "/v1/messages");
    headers.emplace_back("anthropic-version", "2023-06-01");
    if (!key.empty()) headers.emplace_back("x-api-key", key);
  } else if (!key.empty()) {
    headers.emplace_back("Authorization", "Bearer " + key);
  }
  return http.make_head(path + url.query, headers);
}

class Client final : public ModelClient {
 public:
  explicit Client(std::unique_ptr<Endpoint> endpoint) : endpoint_(std::move(endpoint)) {}

  std::unique_ptr<Pending> call(ModelCall call) override {
    return start_call(*endpoint_, std::move(call));
  }
  std::string_view prefix() const override { return *endpoint_->models.front().prefix_bytes; }

  /// No token is shorter than a byte.
  std::optional<double> most_cost(const History& history, int output_cap) const override {
    const Prices& prices = endpoint_->options.prices;
    const Profile& profile = endpoint_->models.front().profile;
    // For what a chat template adds.
    constexpr std::size_t template_tokens = 512;
    const std::size_t input =
        prefix().size() + request_rest(profile.wire, history).size() + template_tokens;
    return ((static_cast<double>(input) *
             std::max({prices.input, prices.cached, prices.cache_write})) +
            ((profile.output_cap > 0 ? profile.output_cap : output_cap) * prices.output)) /
           1e6;
  }

 private:
  std::unique_ptr<Endpoint> endpoint_;
};

class HttpProvider final : public Provider {
 public:
  explicit HttpProvider(ProviderOptions options)
      : options_(std::move(options)),
        profiles_{profile_for(options_)},
        url_(net::Url::parse(profiles_.front().base_url)) {
    extend(options_.http.idle_timeout_s, HttpSettings().idle_timeout_s);
    extend(options_.http.total_timeout_s, HttpSettings().total_timeout_s);
    if (profiles_.front().has_props)
      server_ =
          ask_server(url_, http_options(options_.http, url_), options_.api_key).value_or(server_);
    if (server_.slots > 0 && options_.admission.concurrency == AdmissionSettings().concurrency)
      options_.admission.concurrency = server_.slots;
    scheduler_ = std::make_shared<Scheduler>(options_.admission);
    if (options_.request.fallback_model.empty()) return;
    ProviderOptions fallback = options_;
    fallback.model = options_.request.fallback_model;
    profiles_.push_back(profile_for(fallback));
  }

  ModelIdentity identity() const override {
    const Wire& wire = profiles_.front().wire;
    ModelIdentity identity{wire.dialect, wire.model, options_.provider};
    for (const Profile& profile : profiles_)
      identity.wire[profile.wire.model] = profile.wire.to_json();
    return identity;
  }

  Scheduler* scheduler() const override { return scheduler_.get(); }

  bool has_prices() const override {
    return options_.prices.input > 0 || options_.prices.output > 0;
  }

  bool knows_costs() const override { return has_prices(); }

  void fit(Limits& limits, ContextOptions& context) const override {
    extend(limits.executor_timeout_s, Limits().executor_timeout_s);
    extend(limits.turn_timeout_s, Limits().turn_timeout_s);
    const int most = server_.window_tokens;
    if (most > 0 && (context.window_tokens == 0 || context.window_tokens > most))
      context.window_tokens = most;
  }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    auto endpoint =
        std::make_unique<Endpoint>(loop, options_, prefix, log, scheduler_,
                                   net::HttpClient(loop, url_, http_options(options_.http, url_)));
    endpoint->head =
        make_head(endpoint->http, url_, profiles_.front().wire.dialect, options_.api_key);
    for (const Profile& profile : profiles_) {
      const auto bytes = std::make_shared<const std::string>(request_prefix(profile.wire, prefix));
      endpoint->models.push_back({profile, bytes, digest(*bytes)});
    }
    return std::make_unique<Client>(std::move(endpoint));
  }

 private:
  /// Unless the user has set it.
  void extend(double& seconds, double usual) const {
    if (seconds == usual) seconds *= profiles_.front().patience;
  }

  ProviderOptions options_;
  std::vector<Profile> profiles_;
  net::Url url_;
  ServerFacts server_;
  std::shared_ptr<Scheduler> scheduler_;
};

void validate(const ProviderOptions& options) {
  constexpr double most = std::numeric_limits<int>::max();
  if (!is_utf8(options.model + options.request.fallback_model))
    throw Exception(ErrorCode::bad_setting, "a model's name must be UTF-8");
  const HttpSettings& http = options.http;
  require_seconds("http.connect_timeout_s", http.connect_timeout_s);
  require_seconds("http.idle_timeout_s", http.idle_timeout_s);
  require_seconds("http.total_timeout_s", http.total_timeout_s);
  require_seconds("http.retry_delay_s", http.retry_delay_s);
  require_seconds("http.max_retry_after_s", http.max_retry_after_s);
  require_between("http.retries", http.retries, 0, 100);
  require_between("http.read_every_ms", http.read_every_ms, 0, 1000);
  require_between("http.reply_bytes", http.reply_bytes, 1024, most);
  require_between("request.max_output_tokens", options.request.max_output_tokens, 0, most);
  require_between("cache.wait_s", options.cache.wait_s, 0, 3600);
  require_between("admission.concurrency", options.admission.concurrency, 1, most);
  require_between("admission.requests_per_minute", options.admission.requests_per_minute, 0, most);
  require_between("admission.tokens_per_minute", options.admission.tokens_per_minute, 0, most);
  require_between("admission.burst_s", options.admission.burst_s, 0, 60);
  require_between("admission.queued_calls", options.admission.queued_calls, 0, most);
  require_between("prices.input", options.prices.input, 0, most);
  require_between("prices.output", options.prices.output, 0, most);
  require_between("prices.cached", options.prices.cached, -1, most);
  require_between("prices.cache_write", options.prices.cache_write, -1, most);
}

}  // namespace
}  // namespace llm

std::shared_ptr<const Provider> http_provider(ProviderOptions options) {
  llm::validate(options);
  return std::make_shared<llm::HttpProvider>(std::move(options));
}

}  // namespace tine
