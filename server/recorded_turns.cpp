#include "server/recorded_turns.hpp"

#include <sstream>

#include "protocols/findings.hpp"
#include "trace/reader.hpp"

namespace tine::server {
namespace {

struct Collector final : trace::Visitor {
  void on_start(const std::string& name, const std::string& /*user*/) override { session = name; }
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}

  void on_step(const trace::RecordedStep& step) override {
    if (const auto* start = std::get_if<TurnStarted>(&step.event)) {
      is_wanted = id.empty() || id == start->request_id;
      if (is_wanted) turns.push_back({start->request_id, start->text, start->session.serial});
      if (turns.size() > most) turns.pop_front();
    }
    if (!is_wanted) return;
    RecordedTurn& turn = turns.back();
    if (const auto* call = std::get_if<ModelFinished>(&step.event))
      turn.usage += call->outcome.usage;
    if (step.effects_text.find(EndTurn::tag) == std::string_view::npos) return;
    for (const Effect& effect : step.effects()) {
      if (const auto* end = std::get_if<EndTurn>(&effect))
        turn.result = {end->answer, end->error, end->forks, turn.usage, session};
    }
  }

  std::size_t most = 0;
  std::string id;
  std::string session;
  bool is_wanted = false;
  std::deque<RecordedTurn> turns;
};

}  // namespace

std::deque<RecordedTurn> recorded_turns(const Journal& journal, std::size_t most,
                                        const std::string& id) {
  Collector collector;
  collector.most = most;
  collector.id = id;
  if (journal.size() == 0) return {};
  std::istringstream bytes(journal.read(0, journal.size()));
  trace::read(bytes, collector);
  return std::move(collector.turns);
}

}  // namespace tine::server
