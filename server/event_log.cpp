#include "server/event_log.hpp"

#include <charconv>
#include <random>

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/result_json.hpp"

namespace tine::server {
namespace {

constexpr std::size_t batch_bytes = std::size_t{16} * 1024;

class LogFeed final : public Feed {
 public:
  LogFeed(std::shared_ptr<EventLog> log, Renderer render, std::size_t seen,
          std::shared_ptr<void> held)
      : log_(std::move(log)), render_(std::move(render)), seen_(seen), held_(std::move(held)) {}
  ~LogFeed() override { log_->wait(this, 0, nullptr); }

  bool read(std::string& out) override {
    const std::size_t before = out.size();
    out += std::exchange(ahead_, {});
    for (std::vector<TurnEvent> batch;
         out.size() == before && !is_over_ && !(batch = log_->read(position_)).empty();) {
      for (const TurnEvent& event : batch) take(event, out);
    }
    return is_over_;
  }

  void wait(net::Task wake) override { log_->wait(this, position_, std::move(wake)); }

  bool has_seen_all() {
    std::string out;
    read(out);
    ahead_ = std::move(out);
    return is_over_ && ahead_.empty();
  }

 private:
  void take(const TurnEvent& event, std::string& out) {
    ++position_;
    is_over_ = event.type == final_event;
    if (!render_) return;
    for (const std::string& frame : render_(event)) {
      if (++frames_ > seen_) out += fmt::format("id: {}-{}\n{}\n\n", log_->stamp(), frames_, frame);
    }
  }

  std::shared_ptr<EventLog> log_;
  Renderer render_;
  std::size_t seen_;
  std::shared_ptr<void> held_;
  std::size_t position_ = 0;
  std::size_t frames_ = 0;
  std::string ahead_;
  bool is_over_ = false;
};

}  // namespace

Json served_result(const std::string& turn, const TurnResult& result) {
  Json json = result_json(result);
  // Where the server keeps its files is its own affair.
  json.erase("trace");
  json.erase("may_go_on");
  json["turn"] = turn;
  if (result.resumed) (json["resumed"] = served_result("", *result.resumed)).erase("turn");
  if (result.may_go_on) {
    json["error"] = {{"code", restarting_code},
                     {"message",
                      "the server has let go of the turn, which goes on when it starts again or on "
                      "another replica"}};
  } else if (result.error && result.error->code == ErrorCode::storage) {
    json["error"]["message"] = "the server could not store the turn";
  }
  return json;
}

EventLog::EventLog(std::string turn, std::string session)
    : turn_(std::move(turn)),
      session_(std::move(session)),
      stamp_(fmt::format("{:x}", std::chrono::system_clock::now().time_since_epoch().count())) {
  push(started_event, {{"turn", turn_}, {"session", session_}});
}

void EventLog::add(const Progress& progress) {
  Json data{{"agent", progress.agent}};
  if (progress.kind == Progress::Kind::tool_called) {
    data["tool"] = progress.text;
  } else if (!progress.text.empty()) {
    data["text"] = progress.text;
  }
  if (progress.kind == Progress::Kind::fork_started) data["demand"] = *progress.fork->demand;
  if (progress.kind == Progress::Kind::fork_finished) {
    const Finding& finding = progress.fork->finding;
    data["status"] = to_string(finding.status);
    if (!finding.result->is_null()) data["result"] = *finding.result;
    if (finding.lost) data["lost"] = true;
    if (finding.error) data.update(error_json(*finding.error));
  }
  if (progress.kind >= Progress::Kind::agent_text) {
    data = event_json(progress);
    data.erase("kind");
  }
  push(boost::describe::enum_to_string(progress.kind, "notice"), data);
}

void EventLog::finish(const TurnResult& result) {
  bool has_text = false;
  {
    const std::scoped_lock lock(mutex_);
    has_text = has_text_;
  }
  if (!has_text && !result.answer.text.empty()) push(text_event, {{"text", result.answer.text}});
  push(final_event, served_result(turn_, result));
}

bool EventLog::ends_with(const TurnResult& result) const {
  Json last = this->result();
  // Only its first reader is told of that.
  if (last.is_object()) last.erase("resumed");
  Json given = served_result(turn_, result);
  given.erase("resumed");
  return last == given;
}

std::size_t EventLog::bytes() const {
  const std::scoped_lock lock(mutex_);
  return sizeof(*this) + bytes_ + (events_.capacity() * sizeof(TurnEvent));
}

void EventLog::push(std::string_view type, const Json& data) {
  TurnEvent event{type, dump_json(data)};
  event.data.shrink_to_fit();
  std::unique_lock lock(mutex_);
  if (!events_.empty() && events_.back().type == final_event) return;
  has_text_ = has_text_ || type == text_event;
  bytes_ += event.data.capacity();
  events_.push_back(std::move(event));
  const auto woken = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& [reader, wake] : woken) wake();
}

std::vector<TurnEvent> EventLog::read(std::size_t position) const {
  const std::scoped_lock lock(mutex_);
  std::vector<TurnEvent> batch;
  for (std::size_t bytes = 0; position < events_.size() && bytes < batch_bytes; ++position)
    bytes += batch.emplace_back(events_[position]).data.size();
  return batch;
}

Json EventLog::result() const {
  const std::scoped_lock lock(mutex_);
  return events_.back().type == final_event ? Json::parse(events_.back().data) : Json();
}

void EventLog::wait(const void* reader, std::size_t position, net::Task wake) {
  std::unique_lock lock(mutex_);
  waiting_.erase(reader);
  if (!wake) return;
  if (position < events_.size()) {
    lock.unlock();
    return wake();
  }
  waiting_[reader] = std::move(wake);
}

Response stream_of(const std::shared_ptr<EventLog>& log, const Request& request, Renderer render,
                   std::shared_ptr<void> held) {
  std::size_t seen = 0;
  if (const std::string last = request.header("last-event-id");
      last.starts_with(log->stamp() + '-'))
    std::from_chars(last.data() + log->stamp().size() + 1, last.data() + last.size(), seen);
  const auto feed = std::make_shared<LogFeed>(log, std::move(render), seen, std::move(held));
  // This tells an EventSource not to connect again.
  if (seen > 0 && feed->has_seen_all()) return {204};
  return {.type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}, .feed = feed};
}

Response response_at_end(const std::shared_ptr<EventLog>& log,
                         std::function<Response(const Json& result)> respond,
                         std::shared_ptr<void> held) {
  return {.feed = std::make_shared<LogFeed>(log, nullptr, 0, std::move(held)),
          .after_feed = [log, respond = std::move(respond)] { return respond(log->result()); }};
}

}  // namespace tine::server
