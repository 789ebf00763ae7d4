#include <fmt/format.h>

#include "llm/endpoint.hpp"
#include "llm/request_parts.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_error_body_bytes = std::size_t{16} * 1024;

constexpr int max_free_retries = 30;
constexpr auto time_on_fallback = std::chrono::minutes(1);

/// Siblings share the prefix. They share an inherited history too, but their parent has written all
/// of it except its last reply and the results, and only many of those are worth a wait.
std::uint64_t shared_entry(std::uint64_t prefix_id, const History& history) {
  constexpr std::int64_t tokens_worth_a_wait = 1024;
  const History inherited = inherited_part(history);
  History written = inherited;
  while (!written.empty() && written.back().role == Role::tool) written = written.without_last();
  if (written.empty()) return prefix_id;
  const std::int64_t unwritten =
      estimate_tokens("", inherited) - estimate_tokens("", written.without_last());
  return unwritten < tokens_worth_a_wait ? prefix_id : prefix_id ^ inherited.digest();
}

std::optional<double> cost_of(const Usage& usage, const Prices& prices) {
  if (prices.input == 0 && prices.output == 0) return std::nullopt;
  const auto at = [&](std::int64_t tokens, double price) {
    return static_cast<double>(tokens) * (price < 0 ? prices.input : price) / 1e6;
  };
  const std::int64_t plain = std::max<std::int64_t>(
      usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0);
  return at(plain, prices.input) + at(usage.cached_tokens, prices.cached) +
         at(usage.cache_write_tokens, prices.cache_write) + at(usage.output_tokens, prices.output);
}

void ask_for_tokens(std::string& request_rest, int tokens, const Profile& profile) {
  // OpenAI's Responses API refuses a lower cap.
  const int least = profile.wire.dialect == responses_dialect ? 16 : 1;
  request_rest.pop_back();
  fmt::format_to(std::back_inserter(request_rest), R"(,"{}":{}{}}})", profile.cap_field,
                 std::max(tokens, least),
                 profile.fills_cap.empty() ? "" : members_of(dump_json(profile.fills_cap)));
}

void ask_for_cap(std::string& request_rest, int tokens, const Profile& profile) {
  request_rest.insert(request_rest.size() - 1,
                      fmt::format(R"(,"{}":{})", profile.cap_field, tokens));
}

class Call final : public Pending, private net::HttpReceiver {
 public:
  Call(Endpoint& endpoint, ModelCall call) : endpoint_(endpoint), call_(std::move(call)) {
    if (started_ < endpoint_.on_fallback_until) take_next_model();
    queue();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() override { gate().leave(ticket_); }

 private:
  const Endpoint::Model& model() const { return endpoint_.models[model_]; }
  const Profile& profile() const { return model().profile; }
  Gate& gate() const { return call_.gate != nullptr ? *call_.gate : *endpoint_.scheduler; }

  void take_next_model() { outcome_.model = endpoint_.models[++model_].profile.wire.model; }

  void queue() {
    const auto wait = to_duration(endpoint_.options.cache.wait_s);
    const bool shares_a_write = wait.count() > 0 && profile().readable_at != Moment::start;
    ticket_.flow = call_.flow;
    ticket_.tokens = estimate_tokens(*model().prefix_bytes, call_.history);
    ticket_.cache_entry = shares_a_write ? shared_entry(model().prefix_id, call_.history) : 0;
    ticket_.continues_work = call_.history.back().role == Role::tool;
    // A retry may be told the longest wait that is allowed, and adds its jitter to that.
    ticket_.longest_pause = to_duration(endpoint_.options.http.max_retry_after_s +
                                        endpoint_.options.http.retry_delay_s * 16);
    ticket_.writes_needed = profile().writes_needed;
    ticket_.cache_ttl = to_duration(profile().cache_ttl_s);
    ticket_.cache_wait = wait;
    ticket_.on_admitted = [this] {
      endpoint_.loop.post([this, alive = std::weak_ptr(alive_)] {
        if (!alive.lock()) return;
        if (call_.on_queued) call_.on_queued(false);
        send();
      });
    };
    queued_at_us_ = elapsed_us();
    const Gate::Verdict verdict = gate().enter(ticket_);
    if (verdict == Gate::Verdict::admitted) return send();
    if (verdict == Gate::Verdict::waiting) {
      if (call_.on_queued) call_.on_queued(true);
      return;
    }
    outcome_.error = refusal_for(verdict);
    finish();
  }

  /// The body is made only now, so that a long queue holds no copies of it.
  void send() {
    sent_at_us_ = elapsed_us();
    outcome_.queued_us += sent_at_us_ - queued_at_us_;
    outcome_.first_token_us = 0;
    stream_.reset();
    refusal_.reset();
    has_written_ = false;
    std::string rest = request_rest(profile().wire, call_.history);
    if (call_.output_tokens > 0) ask_for_tokens(rest, call_.output_tokens, profile());
    if (call_.output_cap > 0 && profile().output_cap == 0)
      ask_for_cap(rest, call_.output_cap, profile());
    const std::string members = own_constraint();
    is_constrained_ =
        !members.empty() && !is_unconstrained_ && !model().refused_constraints.contains(members);
    if (is_constrained_) rest.insert(rest.size() - 1, members);
    waiting_ = endpoint_.http.send(std::make_shared<const net::HttpRequest>(net::HttpRequest{
                                       endpoint_.head, model().prefix_bytes, std::move(rest)}),
                                   *this);
  }

  void on_head(net::HttpHead head) override {
    outcome_.first_byte_us = elapsed_us();
    const std::string_view type = head.header("content-type");
    if (head.status == 200) {
      stream_.emplace(endpoint_.parser, profile(), endpoint_.options.request,
                      !type.starts_with("application/json") && !type.starts_with("text/html"));
      if (call_.output_tokens > 0) stream_->expect_cut();
    } else {
      refusal_.emplace(std::move(head), "");
    }
  }

  bool on_body(std::string_view bytes) override {
    if (refusal_) return refusal_->second.append(bytes).size() < max_error_body_bytes;
    const std::string_view text = stream_->feed(bytes);
    if (outcome_.first_token_us == 0 && stream_->has_output()) {
      outcome_.first_token_us = std::max<std::int64_t>(elapsed_us() - sent_at_us_, 1);
      if (profile().readable_at == Moment::first_token) mark_written();
    }
    if (call_.on_text && !text.empty()) {
      text_was_shown_ = true;
      call_.on_text(text);
    }
    return !stream_->ended();
  }

  /// A reply that comes in one burst may take several reads, and is not made to wait.
  bool can_wait() const override {
    constexpr std::int64_t longest_burst_us = 3000;
    return stream_ && outcome_.first_token_us > 0 && !stream_->has_stopped() &&
           elapsed_us() > sent_at_us_ + outcome_.first_token_us + longest_burst_us;
  }

  void on_end(std::optional<Error> error) override {
    if (refusal_) {
      const auto& [head, body] = *refusal_;
      Failure failure = http_failure(head, body, profile(), std::chrono::system_clock::now());
      if (is_constrained_ && failure.error.code == ErrorCode::provider &&
          (head.status == 400 || head.status == 422))
        return ask_without_constraint(failure.error);
      return retry_or_fail(std::move(failure));
    }
    if (error) return retry_or_fail(transport_failure(std::move(*error)));
    auto result = stream_->finish(endpoint_.prefix);
    const Usage usage = stream_->usage();
    // An attempt that failed may be billed too.
    if (usage.uncounted_calls == 0 || std::holds_alternative<Message>(result))
      outcome_.usage += usage;
    if (auto* failure = std::get_if<Failure>(&result)) return retry_or_fail(std::move(*failure));
    outcome_.reply = std::get<Message>(std::move(result));
    outcome_.note = stream_->note();
    if (!outcome_.note.empty()) log(LogLevel::warning, outcome_.note);
    mark_written();
    if (is_unconstrained_) endpoint_.models[model_].refused_constraints.insert(own_constraint());
    const std::int64_t free_tokens =
        endpoint_.options.admission.counts_cached_tokens ? 0 : usage.cached_tokens;
    gate().leave(ticket_, usage.uncounted_calls > 0
                              ? ticket_.tokens
                              : usage.input_tokens + usage.output_tokens - free_tokens);
    finish();
  }

  void mark_written() {
    if (!std::exchange(has_written_, true)) gate().written(ticket_);
  }

  std::string own_constraint() const {
    return constraint(profile().constrain, profile().wire.dialect, endpoint_.prefix, call_.shape);
  }

  /// If it then succeeds, the constraint was the cause, and later calls go without that one.
  void ask_without_constraint(Error refusal) {
    refusal.message = without_key(refusal.message, profile());
    log(LogLevel::warning, refusal.message + "; asking without a constraint (request.constrain)");
    gate().leave(ticket_);
    is_unconstrained_ = true;
    ++outcome_.attempts;
    outcome_.retried.push_back(std::move(refusal));
    waiting_ = endpoint_.loop.after({}, [this] { queue(); });
  }

  void retry_or_fail(Failure failure) {
    const HttpSettings& http = endpoint_.options.http;
    failure.error.message = without_key(failure.error.message, profile());
    const bool is_throttle = failure.error.code == ErrorCode::rate_limited;
    // While others get through, a 429 is no sign that this call is hopeless.
    const bool others_progress =
        std::exchange(successes_seen_, gate().successes()) != gate().successes();
    const bool is_free =
        is_throttle && http.retries > 0 && outcome_.attempts <= max_free_retries &&
        (others_progress || elapsed_us() < to_duration(profile().throttle_s).count() * 1000);
    if (!is_free) ++failures_;
    const double random = std::uniform_real_distribution<>()(endpoint_.jitter);
    const auto delay = retry_delay(failure, std::max(failures_, 1), http, random);
    // A model that is given up for the fallback has a limit of its own.
    if (is_throttle && call_.slows_others && (delay || !can_fall_back(failure.error.code)))
      gate().throttled(
          ticket_, delay.value_or(failure.retry_after.value_or(to_duration(http.retry_delay_s))));
    gate().leave(ticket_);

    // Another attempt would show the reader its text again.
    if (text_was_shown_ || (!delay && !can_fall_back(failure.error.code))) {
      outcome_.error =
          is_throttle ? with_advice(std::move(failure.error), profile()) : std::move(failure.error);
      return finish();
    }
    ++outcome_.attempts;
    outcome_.retried.push_back(failure.error);
    if (delay) {
      log(LogLevel::info,
          fmt::format("{}; trying again in {} ms", failure.error.message, delay->count()));
    } else {
      failures_ = 0;
      // Only these say something of the model itself, and so of the calls to come.
      if (failure.retryable || failure.error.code == ErrorCode::unknown_model)
        endpoint_.on_fallback_until = Clock::now() + time_on_fallback;
      take_next_model();
      log(LogLevel::warning,
          fmt::format("{}; asking {} instead", failure.error.message, outcome_.model));
    }
    waiting_ =
        endpoint_.loop.after(delay.value_or(std::chrono::milliseconds()), [this] { queue(); });
  }

  /// The fallback has the same server and key.
  bool can_fall_back(ErrorCode code) const {
    return model_ + 1 < endpoint_.models.size() && code != ErrorCode::unauthorized &&
           code != ErrorCode::no_credit && code != ErrorCode::unreachable && code != ErrorCode::tls;
  }

  void finish() {
    outcome_.usage.model_calls = 1;
    outcome_.usage.cost = cost_of(outcome_.usage, endpoint_.options.prices);
    outcome_.total_us = elapsed_us();
    std::exchange(call_.on_done, {})(std::move(outcome_));
  }

  void log(LogLevel level, std::string_view line) const {
    if (endpoint_.log) endpoint_.log(level, line);
  }

  std::int64_t elapsed_us() const {
    return std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - started_).count();
  }

  Endpoint& endpoint_;
  ModelCall call_;
  Clock::time_point started_ = Clock::now();
  ModelOutcome outcome_;
  std::size_t model_ = 0;
  int failures_ = 0;
  std::uint64_t successes_seen_ = gate().successes();
  bool text_was_shown_ = false;
  bool is_unconstrained_ = false;  ///< Since the server refused it with a constraint.
  const std::shared_ptr<const bool> alive_ = std::make_shared<bool>();

  // Of the attempt in hand.
  Gate::Ticket ticket_;
  std::int64_t queued_at_us_ = 0;
  std::int64_t sent_at_us_ = 0;
  bool has_written_ = false;
  bool is_constrained_ = false;
  std::optional<ReplyStream> stream_;
  std::optional<std::pair<net::HttpHead, std::string>> refusal_;
  std::unique_ptr<Pending> waiting_;  ///< The exchange, or the pause before the next one.
};

}  // namespace

std::unique_ptr<Pending> start_call(Endpoint& endpoint, ModelCall call) {
  return std::make_unique<Call>(endpoint, std::move(call));
}

}  // namespace tine::llm
