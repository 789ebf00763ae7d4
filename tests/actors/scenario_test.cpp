// Steps the machines directly through each file in scenarios/, whose README gives the format.

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <boost/describe/enum_from_string.hpp>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/machines/agent.hpp"
#include "actors/machines/results.hpp"
#include "net/proxy.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/names.hpp"
#include "protocols/reflect.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

Application scenario_application(const Json& settings) {
  Application application = librarian();
  application.tools.push_back(
      {.name = "save", .run = [](const Json&, const ToolContext&) { return Json(); }});
  application.output_schema = member(settings, "output");
  application.result_schema = member(settings, "result");
  if (settings.contains("merge")) application.merge_steps = {count_step()};
  if (settings.contains("first_search"))
    application.first_search = FirstSearch{"lookup", {{"query", "task"}}};
  boost::describe::enum_from_string(text_member(settings, "require").c_str(), application.required);
  return application;
}

Limits scenario_limits(const Json& settings) {
  Limits limits;
  for_each_field(limits, [&](std::string_view name, auto& field) {
    if (settings.contains(name)) settings[name].get_to(field);
  });
  return limits;
}

std::string next_word(std::string& line) {
  const std::size_t end = std::min(line.find(' '), line.size());
  std::string word = line.substr(0, end);
  line.erase(0, end + 1);
  return word;
}

/// Carries the messages between agents at once, and leaves all else for the scenario to answer.
class Stage {
 public:
  explicit Stage(const Json& settings)
      : application_(scenario_application(settings)),
        rulebook_(live::make_blueprint(application_, scenario_limits(settings), {}, {})) {}

  std::string play(std::string line) {
    if (const std::string who = next_word(line); who == "user") {
      take(AgentId(),
           Spawn{AgentId::of_turn(++turns_), TurnStarted{.text = line, .session = session_}});
    } else {
      const AgentId id = AgentId::parse(who);
      const std::string verb = next_word(line);
      mail_.emplace_back(verb == "crashes" ? id.parent() : id, event_for(id, verb, line));
    }
    for (; !mail_.empty(); mail_.pop_front()) {
      const auto [id, event] = mail_.front();
      for (const Effect& effect : players_.at(id).machine->step(event))
        std::visit([&, from = id](const auto& one) { this->take(from, one); }, effect);
    }
    return std::exchange(shown_, "");
  }

 private:
  struct Player {
    std::unique_ptr<Agent> machine;
    EffectId model_call;
    EffectId timer;
    std::deque<RunTool> tools;
  };

  Event event_for(const AgentId& id, const std::string& verb, std::string rest) {
    Player& player = players_.at(id);
    if (verb == "says")
      return ModelFinished{player.model_call, {.reply = Message{.content = rest}}};
    if (verb == "timer") return TimerFired{player.timer};
    if (verb == "cancelled") return Stop{{ErrorCode::cancelled, "cancelled"}};
    if (verb == "crashes") return ChildCrashed{id, {ErrorCode::internal, "crashed"}};
    if (verb == "fails") {
      Error error{.message = rest};
      REQUIRE(boost::describe::enum_from_string(rest.c_str(), error.code));
      return ModelFinished{player.model_call, {.error = error}};
    }
    if (verb == "gets") {
      REQUIRE_FALSE(player.tools.empty());
      const RunTool call = player.tools.front();
      player.tools.pop_front();
      return ToolFinished{call.id, tool_result(call.call_id, call.name, rest, SIZE_MAX)};
    }
    REQUIRE(verb == "calls");
    Message reply;
    for (rest += " & "; !rest.empty(); rest.erase(0, rest.find(" & ") + 3)) {
      std::string name = next_word(rest);
      reply.calls.push_back(
          {.name = std::move(name), .arguments = rest.substr(0, rest.find(" & "))});
    }
    return ModelFinished{player.model_call, {.reply = reply}};
  }

  void show(const AgentId& id, const std::string& what) {
    shown_ += fmt::format("  {} {}\n", id.text(), what);
  }

  void take(const AgentId& /*agent*/, const GiveForks& /*effect*/) {}
  void take(const AgentId& /*agent*/, const AskApproval& /*effect*/) {}
  void take(const AgentId& id, const CallModel& call) {
    players_.at(id).model_call = call.id;
    const auto& tools = call.shape.tools;
    show(id, tools ? fmt::format("asks, for one of [{}]", fmt::join(*tools, ", ")) : "asks");
    std::string news;
    for (const Message* message : call.history.messages()) {
      news += "      " + replace_all(message->content, "\n", "\n      ") + '\n';
      if (message->role == Role::assistant) news.clear();
    }
    shown_ += news;
  }

  void take(const AgentId& id, const RunTool& call) {
    players_.at(id).tools.push_back(call);
    show(id, fmt::format("runs {} {}{}", call.name, call.arguments.text(),
                         call.repeats ? " again" : ""));
  }

  void take(const AgentId& id, const CallHook& hook) {
    mail_.emplace_back(id, live::run(application_, hook));
  }

  void take(const AgentId& id, const SetTimer& timer) { players_.at(id).timer = timer.id; }

  void take(const AgentId& /*id*/, const Spawn& spawn) {
    players_[spawn.child].machine = Agent::make(spawn.start, spawn.child, rulebook_);
    mail_.emplace_back(spawn.child, spawn.start);
  }

  void take(const AgentId& id, const StopChild& stop) {
    show(id, "stops " + stop.child.text());
    mail_.emplace_back(stop.child, Stop{stop.reason});
  }

  void take(const AgentId& id, const Report& report) {
    if (const auto* fork = std::get_if<ForkFinished>(&report.event))
      show(id, "reports " + std::string(to_string(fork->finding.status)));
    mail_.emplace_back(id.parent(), report.event);
  }

  void take(const AgentId& id, const Emit& emit) {
    if (emit.progress.kind == Progress::Kind::limit)
      show(id, "is at a limit: " + emit.progress.text);
  }

  void take(const AgentId& id, const EndTurn& end) {
    session_ = end.session;
    Json json = result_json(
        {.answer = end.answer, .error = end.error, .forks = end.forks, .limits = end.limits});
    show(id, "ends " + text_member(json, "status"));
    for (const char* key : {"text", "output", "error", "limits", "forks"}) {
      if (member(json, key).empty() || json[key].dump() == R"("")") continue;
      shown_ += fmt::format("      {}: {}\n", key,
                            replace_all(dump_json(json[key]), R"("item_ids":[],)", ""));
    }
  }

  static void take(const AgentId& /*id*/, const UseStore& /*effect*/) {
    FAIL("a turn uses no store");
  }

  Application application_;
  Rulebook rulebook_;
  SessionState session_;
  int turns_ = 0;
  std::map<AgentId, Player> players_;
  std::deque<std::pair<AgentId, Event>> mail_;
  std::string shown_;
};

std::string played(const std::string& scenario) {
  std::optional<Stage> stage;
  std::string text;
  std::istringstream lines(scenario);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) continue;
    text += line + '\n';
    if (line.starts_with("with ")) stage.emplace(Json::parse(line.substr(5)));
    if (line.starts_with("> ")) text += stage.value().play(line.substr(2));
  }
  return text;
}

}  // namespace

TEST_CASE("the machines do what the scenarios say") {
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(TINE_ROOT "/tests/actors/scenarios")) {
    if (file.path().extension() != ".txt") continue;
    ++files;
    CAPTURE(file.path());
    const std::string expected = read_file(file.path());
    const std::string actual = played(expected);
    if (!net::environment_variable("TINE_REWRITE").empty()) std::ofstream(file.path()) << actual;
    CHECK(actual == expected);
  }
  CHECK(files > 0);
}

}  // namespace tine::test
