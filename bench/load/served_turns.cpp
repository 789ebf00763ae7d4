#include "bench/load/served_turns.hpp"

#include <ranges>
#include <set>

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "net/sse.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/text.hpp"
#include "server/event_log.hpp"

namespace tine::load {
namespace {

constexpr std::chrono::milliseconds pause_before_repeat{200};

std::optional<Error> error_in(const Json& json) {
  const Json& error = member(json, "error");
  if (error.is_null()) return std::nullopt;
  ErrorCode code = ErrorCode::unreachable;
  boost::describe::enum_from_string(text_member(error, "code").c_str(), code);
  return Error{code, one_line(text_member(error, "message"))};
}

/// "1/1/4/2/0~1" is "/4/0". An agent numbers its executors through all its rounds, and a twin
/// counts as the executor that it doubles.
std::string indices_in(std::string_view agent) {
  std::string indices;
  for (int at = 0; const auto& part : agent | std::views::split('/')) {
    const std::string_view number(part.begin(), part.end());
    if (at % 2 == 0 && at > 0) indices.append("/").append(number.substr(0, number.find('~')));
    ++at;
  }
  return indices;
}

TurnResult result_in(const Json& json) {
  TurnResult result{.answer = {TurnStatus::failed}, .error = error_in(json)};
  boost::describe::enum_from_string(text_member(json, "status").c_str(), result.answer.status);
  const auto count = [&](std::string_view name) {
    const Json& number = member(member(json, "usage"), name);
    return number.is_number() ? number.get<std::int64_t>() : 0;
  };
  result.usage = {count("model_calls"), count("input_tokens"), count("cached_tokens"),
                  count("output_tokens")};
  if (const Json& cost = member(member(json, "usage"), "cost"); cost.is_number())
    result.usage.cost = cost.get<double>();
  return result;
}

}  // namespace

class ServedTurns::Visit final : private net::HttpReceiver {
 public:
  Visit(ServedTurns& turns, std::string session, const std::string& text, Handlers handlers)
      : turns_(turns),
        session_(std::move(session)),
        body_(dump_json({{"text", text}, {"stream", true}})),
        handlers_(std::move(handlers)) {}

  void send() {
    server_ = (server_ + 1) % turns_.clients_.size();
    net::HttpClient& client = turns_.clients_[server_];
    net::Headers headers{{"Content-Type", "application/json"}, {"Idempotency-Key", session_}};
    if (const auto& tokens = turns_.servers_.tokens; !tokens.empty())
      headers.emplace_back("Authorization", "Bearer " + tokens[number_ % tokens.size()]);
    const std::string target =
        fmt::format("{}/v1/sessions/{}/turns", turns_.servers_.urls[server_].path, session_);
    status_ = 0;
    events_ = {};
    refusal_.clear();
    final_ = nullptr;
    waiting_ = client.send(
        std::make_shared<const net::HttpRequest>(net::HttpRequest{
            client.make_head(target, headers), std::make_shared<const std::string>(), body_}),
        *this);
  }

  std::list<Visit>::iterator place;

 private:
  void on_head(net::HttpHead head) override {
    status_ = head.status;
    turns_.has_had_reply_ = true;
  }

  bool on_body(std::string_view bytes) override {
    if (status_ != 200) return refusal_.append(bytes).size() < 4096;
    events_.feed(bytes, [this](const std::string& data) {
      Json event = parse_json(data).value_or(nullptr);
      const std::string agent = text_member(event, "agent");
      if (event.contains("usage")) {
        final_ = std::move(event);
      } else if (event.contains("demand") || event.contains("status")) {
        if (agent.find('/') != std::string::npos) note_executor(agent, event);
      }
    });
    return true;
  }

  void note_executor(const std::string& agent, const Json& event) {
    const bool ends = event.contains("status");
    if (!(ends ? ended_ : started_).insert(indices_in(agent)).second) return;
    handlers_.on_progress(
        {.kind = ends ? Progress::Kind::fork_finished : Progress::Kind::fork_started,
         .agent = agent,
         .fork =
             Fork{.finding = {.error = error_in(event), .lost = member(event, "lost") == true}}});
  }

  void note_forks(const std::string& parent, const Json& result) {
    for (const Json& fork : member(result, "forks")) {
      const std::string agent = parent + "/1/" + dump_json(member(fork, "index"));
      note_forks(agent, fork);
      note_executor(agent, fork);
    }
  }

  void on_end(std::optional<Error> error) override {
    const bool goes_on = text_member(member(final_, "error"), "code") == server::restarting_code;
    if (!final_.is_null() && !goes_on) {
      // A server that only waited for the turn tells of no executor before its end.
      note_forks("1", final_);
      return end(result_in(final_));
    }
    if (!error) error = error_in(goes_on ? final_ : parse_json(refusal_).value_or(nullptr));
    if (!error)
      error = {ErrorCode::bad_reply, fmt::format("status {} and no final event", status_)};
    const bool may_pass = status_ <= 200 || status_ == 409 || status_ == 429 || status_ >= 500;
    const bool never_answered = !turns_.has_had_reply_ && attempts_ >= turns_.clients_.size();
    if (!may_pass || never_answered || std::chrono::steady_clock::now() >= deadline_)
      return end({.answer = {TurnStatus::failed}, .error = error});
    ++attempts_;
    handlers_.on_retry(*error);
    waiting_ = turns_.loop_.after(pause_before_repeat, [this] { send(); });
  }

  void end(const TurnResult& result) {
    handlers_.on_end(result);
    turns_.visits_.erase(place);
  }

  ServedTurns& turns_;
  std::string session_;
  std::string body_;
  Handlers handlers_;
  std::size_t number_ = turns_.started_++;
  std::size_t server_ = number_;
  std::size_t attempts_ = 1;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + turns_.servers_.patience;
  std::set<std::string> started_, ended_;

  // Of the attempt in hand.
  int status_ = 0;
  net::SseParser events_;
  std::string refusal_;
  Json final_;
  std::unique_ptr<Pending> waiting_;
};

ServedTurns::ServedTurns(const Servers& servers) : servers_(servers) {
  for (const net::Url& url : servers.urls) clients_.emplace_back(loop_, url, servers.http);
  // A token that no header can hold is reported here, and not on the loop.
  for (const std::string& token : servers.tokens)
    std::ignore = clients_.front().make_head("/", {{"Authorization", token}});
  thread_ = std::jthread([this] { loop_.run(); });
}

ServedTurns::~ServedTurns() {
  loop_.post([this] { loop_.stop(); });
}

void ServedTurns::start(std::string session, std::string text, Handlers handlers) {
  loop_.post(
      [this, session = std::move(session), text = std::move(text), handlers = std::move(handlers)] {
        const auto visit = visits_.emplace(visits_.end(), *this, session, text, handlers);
        visit->place = visit;
        visit->send();
      });
}

}  // namespace tine::load
