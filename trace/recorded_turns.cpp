#include "trace/recorded_turns.hpp"

#include "protocols/approvals.hpp"
#include "protocols/findings.hpp"
#include "trace/journal_stream.hpp"
#include "trace/reader.hpp"

namespace tine::trace {
namespace {

class TurnCollector final : public Visitor {
 public:
  /// With an `id`, it keeps only that turn, and its events.
  TurnCollector(const Journal& journal, std::size_t most, std::optional<std::string> id)
      : journal_(journal), most_(most), id_(std::move(id)) {}

  std::deque<RecordedTurn> collect(const std::stop_token& stop) {
    if (JournalStream bytes(journal_, stop); journal_.size() > 0) read(bytes, *this);
    return std::move(turns_);
  }

  void on_start(const std::string& session, const std::string& /*user*/) override {
    session_ = session;
  }
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}

  void on_step(const RecordedStep& step) override {
    if (const auto* start = std::get_if<TurnStarted>(&step.event)) begin(*start, step.agent);
    if (!is_wanted_) return;
    RecordedTurn& turn = turns_.back();
    if (is_suspended(turn)) turn.result.reset();
    if (const auto* call = std::get_if<ModelFinished>(&step.event))
      turn.usage += call->outcome.usage;
    if (const auto* decided = std::get_if<Decided>(&step.event))
      turn.decisions.emplace(pending_id(began_ms_, step.agent, decided->id), *decided);
    if (!id_ && step.effects_text.find(EndTurn::tag) == std::string_view::npos) return;
    for (const Effect& effect : step.effects()) take(step.agent, effect, turn);
  }

  void on_suspended(const std::vector<PendingCall>& calls) override {
    if (!is_wanted_) return;
    turns_.back().result = {.answer = {TurnStatus::needs_approval},
                            .usage = turns_.back().usage,
                            .session = session_,
                            .trace = journal_.location(),
                            .pending = calls};
  }

 private:
  static bool is_suspended(const RecordedTurn& turn) {
    return turn.result && !turn.result->pending.empty();
  }

  void begin(const TurnStarted& start, const AgentId& agent) {
    // Its calls can no longer be decided.
    if (is_wanted_ && is_suspended(turns_.back())) turns_.back().result.reset();
    const std::string& id = start.turn_id.empty() ? start.request_id : start.turn_id;
    began_ms_ = start.unix_ms;
    is_wanted_ = id == id_.value_or(id);
    if (is_wanted_) turns_.push_back({id, start.text, start.session.serial, agent});
    if (turns_.size() > most_) turns_.pop_front();
  }

  void take(const AgentId& agent, const Effect& effect, RecordedTurn& turn) const {
    if (const auto* end = std::get_if<EndTurn>(&effect)) {
      turn.result = {end->answer, end->error, end->forks,
                     turn.usage,  session_,   journal_.location()};
      turn.result->limits = end->limits;
    }
    if (!id_) return;
    if (const auto* emit = std::get_if<Emit>(&effect)) turn.events.push_back(emit->progress);
    if (const auto* call = std::get_if<RunTool>(&effect)) {
      turn.events.push_back({.kind = Progress::Kind::tool_called,
                             .agent = agent.text(),
                             .text = call->name,
                             .arguments = call->arguments});
    }
  }

  const Journal& journal_;
  std::size_t most_;
  std::optional<std::string> id_;
  std::string session_;
  std::int64_t began_ms_ = 0;
  bool is_wanted_ = false;
  std::deque<RecordedTurn> turns_;
};

class RequestReader final : public Visitor {
 public:
  RequestReader(std::istream& bytes, std::int64_t serial,
                std::function<bool(const std::string&)> take)
      : bytes_(bytes), serial_(serial), take_(std::move(take)) {}

  void on_start(const std::string& /*session*/, const std::string& /*user*/) override {}
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}
  void on_step(const RecordedStep& step) override {
    const auto* start = std::get_if<TurnStarted>(&step.event);
    if (start != nullptr && start->session.serial == serial_ && !take_(start->text))
      bytes_.setstate(std::ios::eofbit);
  }

 private:
  std::istream& bytes_;
  std::int64_t serial_;
  std::function<bool(const std::string&)> take_;
};

}  // namespace

void read_requests(const Journal& journal, std::int64_t serial,
                   const std::function<bool(const std::string& text)>& take) {
  JournalStream bytes(journal);
  if (RequestReader reader(bytes, serial, take); journal.size() > 0) read(bytes, reader);
}

std::deque<RecordedTurn> last_turns(const Journal& journal, std::size_t most,
                                    const std::stop_token& stop) {
  return TurnCollector(journal, most, std::nullopt).collect(stop);
}

std::optional<RecordedTurn> recorded_turn(const Journal& journal, const std::string& id) {
  std::deque<RecordedTurn> turns = TurnCollector(journal, 1, id).collect({});
  return turns.empty() ? std::nullopt : std::optional(std::move(turns.front()));
}

}  // namespace tine::trace
