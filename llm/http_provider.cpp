#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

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

class Client final : public ModelClient {
 public:
  explicit Client(std::unique_ptr<Endpoint> endpoint) : endpoint_(std::move(endpoint)) {}

  std::unique_ptr<Pending> call(ModelCall call) override {
    return start_call(*endpoint_, std::move(call));
  }
  std::string_view prefix() const override { return *endpoint_->models.front().prefix_bytes; }
  bool may_spread() const override { return true; }

  /// No token is shorter than a byte. What a file costs only its provider knows.
  std::optional<double> most_cost(const History& history, int output_cap) const override {
    // For what a chat template adds.
    std::int64_t other_tokens = 512;
    constexpr std::int64_t file_margin = 4;
    for (const FileRef& file : files_in(history)) other_tokens += file_margin * file.tokens;
    double most = 0;
    for (const Endpoint::Model& model : endpoint_->models) {
      const Profile& profile = model.profile;
      const std::int64_t input = std::ssize(*model.prefix_bytes) + other_tokens +
                                 std::ssize(request_rest(profile.wire, history, {model.prefix_id}));
      const Prices& prices = profile.tariff.at(input);
      most = std::max(
          most, (static_cast<double>(input) *
                 std::max({prices.input, prices.cached, prices.cache_write})) +
                    ((profile.output_cap > 0 ? profile.output_cap : output_cap) * prices.output));
    }
    return most / 1e6;
  }

 private:
  std::unique_ptr<Endpoint> endpoint_;
};

/// Unless the user has set it.
void extend(double& seconds, double usual, const Profile& profile) {
  if (seconds == usual) seconds *= profile.patience;
}

/// Who has chosen a concurrency, or has a server of their own, starts at full width.
LearntLimits learner_for(const Route& route) {
  using namespace std::chrono_literals;
  const bool is_careful = route.profile.has_quota &&
                          route.options.admission.concurrency == AdmissionSettings().concurrency;
  if (!is_careful) return LearntLimits(0ms);
  return LearntLimits(route.url.is_loopback() ? 10ms : 200ms);
}

class HttpProvider final : public Provider {
 public:
  explicit HttpProvider(const ProviderOptions& options) {
    add_server(options);
    if (!options.request.fallback_model.empty()) {
      Route second = routes_.front();
      second.options.model = options.request.fallback_model;
      second.profile = profile_for(second.options);
      second.lessons = std::make_shared<Lessons>();
      routes_.push_back(std::move(second));
    }
    if (!options.fallback.provider.empty()) add_server(fallback_of(options));
  }

  ModelIdentity identity() const override {
    const Route& first = routes_.front();
    ModelIdentity identity{first.profile.wire.dialect, first.profile.wire.model,
                           first.options.provider};
    for (const Route& route : routes_) {
      const Wire& wire = route.profile.wire;
      if (identity.wire.contains(wire.model)) continue;
      identity.wire[wire.model] = wire.to_json();
      if (wire.dialect != identity.dialect) identity.wire[wire.model]["dialect"] = wire.dialect;
    }
    return identity;
  }

  Scheduler* scheduler() const override { return routes_.front().scheduler.get(); }

  bool has_prices() const override {
    return std::ranges::all_of(routes_,
                               [](const Route& route) { return route.profile.tariff.is_known(); });
  }

  bool knows_costs() const override { return has_prices(); }

  bool takes(const FileRef& file) const override { return routes_.front().takes(file); }

  void fit(Limits& limits, ContextOptions& context) const override {
    const Profile& profile = routes_.front().profile;
    extend(limits.executor_timeout_s, Limits().executor_timeout_s, profile);
    extend(limits.turn_timeout_s, Limits().turn_timeout_s, profile);
    if (context.window_tokens == 0) context.window_tokens = servers_window_;
    for (const int most : {servers_window_, profile.window_tokens}) {
      if (most > 0) context.window_tokens = std::min(context.window_tokens, most);
    }
  }

  std::unique_ptr<ModelClient> open(net::Loop& loop, const Prefix& prefix,
                                    const Log& log) const override {
    auto endpoint = std::make_unique<Endpoint>(loop, prefix, log);
    for (const Route& route : routes_) {
      const Profile& profile = route.profile;
      if (profile.max_tools > 0 && std::ssize(prefix.tools) > profile.max_tools) {
        throw Exception(ErrorCode::bad_setting,
                        fmt::format("the agent has {} tools, and {} takes at most {}; choose among "
                                    "a server's with its `tools`",
                                    prefix.tools.size(), profile.wire.model, profile.max_tools));
      }
      const auto bytes = std::make_shared<const std::string>(request_prefix(profile.wire, prefix));
      endpoint->models.push_back(
          {route, net::HttpClient(loop, route.url, http_options(route.options.http, route.url)),
           bytes, digest(*bytes)});
      endpoint->models.back().use_key(route.options.api_key);
    }
    return std::make_unique<Client>(std::move(endpoint));
  }

 private:
  void add_server(const ProviderOptions& given) {
    Route route{given, profile_for(given)};
    ProviderOptions& options = route.options;
    if (const std::string& url = route.profile.base_url;
        options.base_url.empty() && (url.empty() || url.find('{') != std::string::npos)) {
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("the provider {} needs a base URL{}", options.provider,
                                  url.empty() ? "" : ", of the form " + url));
    }
    route.url = net::Url::parse(route.profile.base_url);
    extend(options.http.idle_timeout_s, HttpSettings().idle_timeout_s, route.profile);
    extend(options.http.total_timeout_s, HttpSettings().total_timeout_s, route.profile);
    ServerFacts server;
    if (route.profile.has_props)
      server = ask_server(route.url, http_options(options.http, route.url), options.api_key)
                   .value_or(server);
    if (server.slots > 0 && options.admission.concurrency == AdmissionSettings().concurrency)
      options.admission.concurrency = server.slots;
    if (server.is_blind) route.profile.takes.clear();
    if (routes_.empty()) servers_window_ = server.window_tokens;
    route.scheduler = std::make_shared<Scheduler>(options.admission, learner_for(route));
    if (options.key_source) route.keys = std::make_shared<KeyKeeper>(options.key_source);
    routes_.push_back(std::move(route));
  }

  std::vector<Route> routes_;
  int servers_window_ = 0;
};

void validate(const ProviderOptions& options) {
  constexpr double most = std::numeric_limits<int>::max();
  if (!is_utf8(options.model + options.request.fallback_model + options.fallback.model))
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
  for (const auto& [group, prices] : {std::pair<std::string, Prices>("prices.", options.prices),
                                      {"fallback.prices.", options.fallback.prices}}) {
    require_between(group + "input", prices.input, 0, most);
    require_between(group + "output", prices.output, 0, most);
    require_between(group + "cached", prices.cached, -1, most);
    require_between(group + "cache_write", prices.cache_write, -1, most);
  }
  if (options.fallback.provider.empty() &&
      !(options.fallback.model + options.fallback.base_url).empty())
    throw Exception(ErrorCode::bad_setting, "a fallback needs fallback.provider");
}

}  // namespace

void Endpoint::Model::use_key(const std::string& fresh) {
  const std::string& dialect = profile.wire.dialect;
  net::Headers headers{{"Content-Type", "application/json"},
                       {"Accept", "text/event-stream"},
                       {"User-Agent", "tine"}};
  std::string path = url.path + (dialect == responses_dialect ? "/responses" : "/chat/completions");
  if (dialect == anthropic_dialect) {
    // Anthropic's own clients take a base URL without the version.
    path = url.path + (url.path.ends_with("/v1") ? "/messages" : "/v1/messages");
    headers.emplace_back("anthropic-version", "2023-06-01");
    if (!fresh.empty()) headers.emplace_back("x-api-key", fresh);
  } else if (!fresh.empty()) {
    headers.emplace_back("Authorization", "Bearer " + fresh);
  }
  for (const auto& own : profile.headers) {
    std::erase_if(headers,
                  [&](const auto& header) { return boost::iequals(header.first, own.first); });
    headers.push_back(own);
  }
  head = http.make_head(path + url.query, headers);
  // A call with the key before may still be under way.
  std::erase(profile.secrets, earlier_key);
  earlier_key = std::exchange(key, fresh);
  profile.secrets.push_back(key);
}

}  // namespace llm

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is released.
std::shared_ptr<const Provider> http_provider(ProviderOptions options) {
  llm::validate(options);
  return std::make_shared<llm::HttpProvider>(options);
}

}  // namespace tine
