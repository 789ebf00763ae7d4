#include <fmt/format.h>

#include "llm/attempt.hpp"
#include "protocols/findings.hpp"
#include "protocols/limits.hpp"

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

/// Its size is only guessed, so one that is nearly long enough counts.
bool may_be_cached(const Endpoint::Model& model, const History& history) {
  const int least = model.profile.min_cache_tokens;
  return least == 0 ||
         estimate_tokens(*model.prefix_bytes, inherited_part(history)) * 4 / 3 >= least;
}

class Call final : public Pending, private net::HttpReceiver {
 public:
  Call(Endpoint& endpoint, ModelCall call) : endpoint_(endpoint), call_(std::move(call)) {
    take_model(call_.files.empty() ? endpoint_.models.front().lessons->fallback(started_) : 0);
    queue();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() override { gate().leave(ticket_); }

 private:
  Endpoint::Model& model() const { return endpoint_.models[model_]; }
  const Profile& profile() const { return model().profile; }
  const ProviderOptions& options() const { return model().options; }
  bool has_first_server(std::size_t model) const {
    return endpoint_.models[model].scheduler == endpoint_.models.front().scheduler;
  }
  Gate& gate() const {
    return call_.gate != nullptr && has_first_server(model_) ? *call_.gate : *model().scheduler;
  }

  void take_model(std::size_t number) {
    model_ = number;
    if (number > 0) outcome_.model = profile().wire.model;
    attempt_.emplace(call_, endpoint_.prefix, model());
    successes_seen_ = gate().successes();
    failures_ = 0;
  }

  /// With the same key as `refused`, that failure stands.
  void wait_for_key(const std::string& refused, const std::optional<Failure>& refusal) {
    const auto go_on = [this, refused, refusal](const std::optional<Error>& error) {
      if (error) return retry_or_fail({*error});
      if (refusal && model().keys->key() == refused) return retry_or_fail(*refusal);
      queue();
    };
    if (!inbox_) inbox_.emplace(endpoint_.loop);
    model().keys->renew(refused,
                        [post = inbox_->sender(), go_on](const std::optional<Error>& error) {
                          post([go_on, error] { go_on(error); });
                        });
  }

  void queue() {
    const auto wait = to_duration(options().cache.wait_s);
    const bool shares_a_write = wait.count() > 0 && profile().readable_at != Moment::start &&
                                call_.waits_for_cache && may_be_cached(model(), call_.history);
    ticket_.flow = call_.flow;
    ticket_.tokens = estimate_tokens(*model().prefix_bytes, call_.history);
    ticket_.cache_entry = shares_a_write ? shared_entry(model().prefix_id, call_.history) : 0;
    ticket_.continues_work = call_.history.back().role == Role::tool;
    // A retry may be told the longest wait that is allowed, and adds its jitter to that.
    ticket_.longest_pause =
        to_duration(options().http.max_retry_after_s + options().http.retry_delay_s * 16);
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
    if (verdict == Gate::Verdict::admitted) {
      // A retry has waited too, in its pause.
      if (outcome_.attempts > 1 && call_.on_queued) call_.on_queued(false);
      return send();
    }
    if (verdict == Gate::Verdict::waiting) {
      if (call_.on_queued) call_.on_queued(true);
      return;
    }
    outcome_.error = refusal_for(verdict);
    finish();
  }

  void send() {
    if (model().keys) {
      sent_key_ = model().keys->key();
      if (sent_key_.empty()) {
        gate().leave(ticket_);
        return wait_for_key("", std::nullopt);
      }
      if (sent_key_ != model().key) model().use_key(sent_key_);
    }
    sent_at_us_ = elapsed_us();
    outcome_.queued_us += sent_at_us_ - queued_at_us_;
    outcome_.sent_us = std::max<std::int64_t>(sent_at_us_, 1);
    outcome_.first_token_us = 0;
    stream_.reset();
    refusal_.reset();
    has_written_ = false;
    net::HttpRequest request{.head = model().head,
                             .body_start = model().prefix_bytes,
                             .make_rest = [this] { return attempt_->body(); }};
    waiting_ =
        model().http.send(std::make_shared<const net::HttpRequest>(std::move(request)), *this);
  }

  void on_head(net::HttpHead head) override {
    outcome_.first_byte_us = elapsed_us();
    gate().heard(ticket_, quotas_in(head));
    const std::string_view type = head.header("content-type");
    if (head.status == 200) {
      stream_ = std::make_unique<ReplyStream>(
          endpoint_.parser, profile(), options().request,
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
    if (call_.on_text && !text.empty() && !attempt_->is_probe()) {
      text_was_shown_ = !call_.text_is_draft;
      call_.on_text(text);
    }
    return !stream_->ended();
  }

  /// A reply that comes in one burst may take several reads, and is not made to wait.
  bool can_wait() const override {
    constexpr std::int64_t longest_burst_us = 3000;
    return stream_ && outcome_.first_token_us > 0 && !stream_->has_stopped() &&
           elapsed_us() > outcome_.first_byte_us + longest_burst_us;
  }

  void on_end(std::optional<Error> error) override {
    may_be_billed_ = !refusal_ && (stream_ || (error && error->code != ErrorCode::unreachable &&
                                               error->code != ErrorCode::tls));
    if (refusal_) {
      const auto& [head, body] = *refusal_;
      return take_failure(http_failure(head, body, profile(), std::chrono::system_clock::now()));
    }
    if (error) return retry_or_fail(transport_failure(std::move(*error)));
    auto result = stream_->finish(endpoint_.prefix);
    auto* failure = std::get_if<Failure>(&result);
    Usage usage = stream_->usage();
    usage.cost = profile().tariff.cost_of(usage);
    // An attempt that failed may be billed too.
    if (usage.uncounted_calls == 0 || failure == nullptr) outcome_.usage += usage;
    // A probe's reply is cut short, and nobody reads it.
    if (attempt_->is_probe() &&
        (failure == nullptr || (failure->status == 0 && stream_->has_stopped()))) {
      if (!attempt_->try_whole_again()) return retry_or_fail(attempt_->overflow());
      gate().leave(ticket_);
      return try_again({});
    }
    if (failure != nullptr) return take_failure(std::move(*failure));
    outcome_.reply = std::get<Message>(std::move(result));
    attempt_->succeeded(*outcome_.reply);
    outcome_.note = stream_->note();
    if (!outcome_.note.empty()) log(LogLevel::warning, outcome_.note);
    mark_written();
    const std::int64_t free_tokens =
        options().admission.counts_cached_tokens ? 0 : usage.cached_tokens;
    gate().leave(ticket_, usage.uncounted_calls > 0
                              ? ticket_.tokens
                              : usage.input_tokens + usage.output_tokens - free_tokens);
    finish();
  }

  void mark_written() {
    if (!std::exchange(has_written_, true)) gate().written(ticket_);
  }

  void take_failure(Failure failure) {
    const bool needs_key = failure.error.code == ErrorCode::unauthorized && model().keys &&
                           !std::exchange(has_renewed_key_, true);
    // A server's error may pass by itself, so only one that outlasts retries says anything.
    const bool may_pass = failure.status >= 500 && failures_ < std::max(options().http.retries, 1);
    if (!needs_key && (text_was_shown_ || may_pass || !attempt_->leave_more_out(failure)))
      return retry_or_fail(attempt_->cause(std::move(failure)));
    failure.error.message = without_key(failure.error.message, profile());
    gate().leave(ticket_);
    note_retry(failure.error);
    if (needs_key) return wait_for_key(sent_key_, failure);
    log(attempt_->is_probe() ? LogLevel::info : LogLevel::warning,
        fmt::format("{}; asking {}", failure.error.message, attempt_->change()));
    try_again({});
  }

  void retry_or_fail(Failure failure) {
    const HttpSettings& http = options().http;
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
    const std::optional<std::size_t> fallback = fallback_after(failure.error.code);
    // A model that is given up for the fallback has a limit of its own.
    if (is_throttle && call_.slows_others && (delay || !fallback))
      gate().throttled(
          ticket_, delay.value_or(failure.retry_after.value_or(to_duration(http.retry_delay_s))));
    gate().leave(ticket_);

    // Another attempt would show the reader its text again.
    if (text_was_shown_ || (!delay && !fallback)) {
      outcome_.error =
          is_throttle ? with_advice(std::move(failure.error), profile()) : std::move(failure.error);
      return finish();
    }
    note_retry(failure.error);
    if (delay) {
      log(LogLevel::info,
          fmt::format("{}; trying again in {} ms", failure.error.message, delay->count()));
    } else {
      // The others say something of this request alone, and not of the calls to come.
      if (const ErrorCode code = failure.error.code;
          failure.retryable || code == ErrorCode::unknown_model || is_of_server(code)) {
        endpoint_.models.front().lessons->fall_back(fallback.value(),
                                                    Clock::now() + time_on_fallback);
      }
      take_model(fallback.value());
      log(LogLevel::warning,
          fmt::format("{}; asking {} instead", failure.error.message, outcome_.model));
    }
    try_again(delay.value_or(std::chrono::milliseconds()));
  }

  void note_retry(const Error& error) {
    const std::int64_t now_us = elapsed_us();
    const std::int64_t sent_us = std::exchange(outcome_.sent_us, 0);
    ++outcome_.attempts;
    outcome_.first_token_us = 0;
    // One that failed for want of a key never went out.
    outcome_.retried.push_back(
        sent_us == 0 ? FailedAttempt{error, 0, now_us, now_us}
                     : FailedAttempt{error, sent_at_us_ - queued_at_us_, sent_at_us_, now_us});
    if (call_.on_retry) call_.on_retry(outcome_.retried.back());
  }

  void try_again(std::chrono::milliseconds delay) {
    waiting_ = endpoint_.loop.after(delay, [this] {
      if (!std::exchange(may_be_billed_, false) || !call_.pay_again) return queue();
      call_.pay_again([this, alive = std::weak_ptr(alive_)] {
        if (alive.lock()) queue();
      });
    });
  }

  static bool is_of_server(ErrorCode code) {
    return code == ErrorCode::unauthorized || code == ErrorCode::no_credit ||
           code == ErrorCode::unreachable || code == ErrorCode::tls;
  }

  std::optional<std::size_t> fallback_after(ErrorCode code) const {
    for (std::size_t next = model_ + 1; next < endpoint_.models.size(); ++next) {
      const auto is_taken = [&](const FileRef& file) {
        return endpoint_.models[next].takes(file) || !model().takes(file);
      };
      if (!std::ranges::all_of(files_in(call_.history), is_taken)) continue;
      // Making room is cheaper than another provider.
      if (has_first_server(next) ? !is_of_server(code) : code != ErrorCode::context_too_long)
        return next;
    }
    return std::nullopt;
  }

  void finish() {
    outcome_.usage.model_calls = 1;
    outcome_.may_cost_more =
        outcome_.usage.uncounted_calls > 0 || (outcome_.error && may_be_billed_);
    if (!outcome_.usage.cost) outcome_.usage.cost = profile().tariff.cost_of({});
    outcome_.total_us = elapsed_us();
    stream_.reset();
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
  std::uint64_t successes_seen_ = 0;
  bool text_was_shown_ = false;
  bool has_renewed_key_ = false;
  std::optional<net::Inbox> inbox_;  ///< Made when it first waits for a key.
  const std::shared_ptr<const bool> alive_ = std::make_shared<bool>();

  // Of the attempt in hand.
  Gate::Ticket ticket_;
  std::int64_t queued_at_us_ = 0;
  std::int64_t sent_at_us_ = 0;
  bool has_written_ = false;
  bool may_be_billed_ = false;
  std::optional<Attempt> attempt_;
  std::string sent_key_;
  std::unique_ptr<ReplyStream> stream_;  ///< Null for most of a call, which is spent waiting.
  std::optional<std::pair<net::HttpHead, std::string>> refusal_;
  std::unique_ptr<Pending> waiting_;  ///< The exchange, or the pause before the next one.
};

}  // namespace

std::unique_ptr<Pending> start_call(Endpoint& endpoint, ModelCall call) {
  return std::make_unique<Call>(endpoint, std::move(call));
}

}  // namespace tine::llm
