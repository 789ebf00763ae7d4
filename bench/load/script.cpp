#include "bench/load/script.hpp"

#include <algorithm>
#include <charconv>
#include <list>
#include <random>
#include <thread>

#include <fmt/format.h>

#include "bench/mock/standard_turn.hpp"
#include "net/loop.hpp"
#include "protocols/blueprint.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"

namespace tine::load {
namespace {

constexpr std::string_view pace_mark = " pace:";

/// Common tokenizers and the mock all count each of these, with its space, as one token.
constexpr std::string_view short_words =
    " the and for you not are all can her was one our out day get has him his how man new now old"
    " see two way who boy did its let put say she too use big red car dog cat sun sea sky map top"
    " run win box cup bed key art air end far few low hot cut set job law oil";

std::string words(std::int64_t tokens, std::string_view seed) {
  std::minstd_rand random(digest(seed));
  std::string text;
  for (std::int64_t i = 0; i < tokens; ++i)
    text += short_words.substr(4 * (random() % (short_words.size() / 4)), 4);
  return text;
}

/// Takes the digits at the start of `text`, and the mark after them.
std::size_t take_number(std::string_view& text) {
  std::size_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return number;
}

std::string_view label_in(std::string_view text) {
  text.remove_prefix(std::min(text.find('#'), text.size()));
  return text.substr(0, text.find_first_not_of("#0123456789:/."));
}

const AgentPlan& agent_at(const Workload& workload, std::string_view label) {
  label.remove_prefix(label.find(':') + 1);
  const AgentPlan* agent = &workload.turns.at(take_number(label)).main;
  while (!label.empty()) {
    const CallPlan& call = agent->calls.at(take_number(label));
    agent = &call.forks.at(take_number(label));
    take_number(label);
  }
  return *agent;
}

std::size_t replies_in(const std::vector<const Message*>& messages) {
  return std::ranges::count(messages, Role::assistant, &Message::role);
}

/// What follows the label: the recorded pace of each call, and words up to the planned size.
std::string opening_text(const Workload& workload, const AgentPlan& agent, std::string_view label) {
  std::string text(workload.keeps_pace ? pace_mark : "");
  for (const CallPlan& call : agent.calls) {
    if (workload.keeps_pace) text += fmt::format("{}+{},", call.first_token_us, call.reply_us);
  }
  constexpr int framing_tokens = 8;
  return text + words(agent.input_tokens - framing_tokens - (std::ssize(text) / 4), label);
}

/// Answers tool calls after their planned time, with no thread for each.
class Delays {
 public:
  ~Delays() {
    loop_.post([this] { loop_.stop(); });
  }

  void after(std::chrono::milliseconds time, net::Task task) {
    if (time.count() == 0) return task();
    loop_.post([this, time, task = std::move(task)] {
      const auto place = timers_.emplace(timers_.end());
      *place = loop_.after(time, [this, place, task] {
        task();
        timers_.erase(place);
      });
    });
  }

 private:
  net::Loop loop_;
  std::list<std::unique_ptr<Pending>> timers_;
  std::jthread thread_{[this] { loop_.run(); }};
};

Tool planned_tool(const Workload& workload) {
  Tool tool{.name = std::string(scenario_tool), .description = "Not for you.", .read_only = true};
  tool.run_async = [&workload, delays = std::make_shared<Delays>()](
                       const Json& arguments, const ToolContext&, const ToolReply& reply) {
    const std::string query = arguments.at("query");
    const std::string_view label = label_in(query);
    std::string_view place = std::string_view(query).substr(label.size() + 1);
    const CallPlan& call = agent_at(workload, label).calls.at(take_number(place));
    const ToolPlan& plan = call.tools.at(take_number(place));
    delays->after(std::chrono::milliseconds(std::llround(plan.ms)),
                  [reply, result = words(plan.result_tokens, query)] { reply.send(result); });
  };
  return tool;
}

MergeStep planned_merge(const Workload& workload) {
  const auto run = [&workload](const TurnView& turn) -> Json {
    const std::size_t call = replies_in(turn.history.messages()) - 1;
    const int tokens = agent_at(workload, label_in(turn.request)).calls.at(call).merge_tokens;
    return tokens > 0 ? Json(words(tokens, turn.request)) : Json();
  };
  return {.name = "merge", .run = run, .blocking = false};
}

}  // namespace

Application application_for(const Workload& workload, const std::string& salt) {
  const std::string opening = fmt::format(
      "Load test {}. Call no tool. Whatever you are sent, write a long story and do not stop.\n",
      salt);
  if (workload.kind == Workload::Kind::standard) {
    Application application = bench::standard_application(false);
    application.prompt.replace(0, opening.size(), opening);
    return application;
  }
  constexpr int opening_and_tools_tokens = 130;
  return {.prompt = opening + words(workload.prefix_tokens - opening_and_tools_tokens, salt),
          .tools = {planned_tool(workload)},
          .merge_steps = {planned_merge(workload)},
          .brief = [&workload](const Json& demand) {
            const std::string task = demand.at("task");
            return Json{{"text", opening_text(workload, agent_at(workload, label_in(task)), task)}};
          }};
}

std::string request_text(const Workload& workload, std::size_t plan, std::int64_t turn) {
  const AgentPlan& main = workload.turns[plan].main;
  if (!workload.requests.empty()) return workload.requests[(turn - 1) % workload.requests.size()];
  // The mock obeys that.
  if (workload.kind == Workload::Kind::own)
    return fmt::format("Fork {} ways.", size_of(main, 0).executors);
  const std::string label = fmt::format("#{}:{}", turn, plan);
  if (workload.kind != Workload::Kind::standard) return label + opening_text(workload, main, label);
  return fmt::format("Fork {} ways. {}", main.calls.front().forks.front().count, label);
}

PlannedCall::PlannedCall(const Workload& workload, const History& history) : workload_(workload) {
  const std::vector<const Message*> messages = history.messages();
  label_ = label_in(messages.front()->content);
  const AgentPlan& agent = agent_at(workload, label_);
  number_ = std::min(replies_in(messages), agent.calls.size() - 1);
  call_ = &agent.calls[number_];
}

Message PlannedCall::reply() const {
  const bool is_standard = workload_.kind == Workload::Kind::standard;
  Message reply;
  std::int64_t bytes = 0;
  const auto add_call = [&](std::string_view tool, std::string arguments) {
    bytes += std::ssize(arguments);
    reply.calls.push_back({fmt::format("call_{}_{}", number_, reply.calls.size()),
                           std::string(tool), std::move(arguments)});
  };
  for (std::size_t tool = 0; tool < call_->tools.size(); ++tool) {
    add_call(is_standard ? bench::standard_search_tool : scenario_tool,
             fmt::format(R"({{"query":"{} {} {}"}})", label_, number_, tool));
  }
  std::string demands;
  for (std::size_t group = 0; group < call_->forks.size(); ++group) {
    for (int copy = 0; copy < call_->forks[group].count; ++copy) {
      fmt::format_to(std::back_inserter(demands), R"(,{{"task":"{}/{}.{}.{}{}"}})", label_, number_,
                     group, copy, is_standard ? " look into this part of the question" : "");
    }
  }
  if (!demands.empty()) add_call(dispatch_tool, R"({"demands":[)" + demands.substr(1) + "]}");
  reply.content = words(call_->output_tokens - (bytes / 4), label_);
  return reply;
}

bench::MockReply scenario_reply(const bench::MockRequest& request) {
  constexpr int gaps_in_a_stream = 19;
  const std::vector<const Message*> messages = request.history.messages();
  // The mock counts a token more than there are words.
  bench::MockReply reply{{.content = '.' + words(request.output_cap - 1, "")}};
  std::string_view pace = messages.front()->content;
  const std::size_t mark = pace.find(pace_mark);
  if (mark == std::string_view::npos) return reply;
  pace.remove_prefix(mark + pace_mark.size());
  for (std::size_t skipped = 2 * replies_in(messages); skipped > 0; --skipped) take_number(pace);
  const auto take_time = [&] {
    constexpr std::size_t an_hour_us = 3'600'000'000;
    return std::chrono::microseconds(std::min(take_number(pace), an_hour_us));
  };
  reply.pace = {take_time(), take_time() / gaps_in_a_stream};
  return reply;
}

}  // namespace tine::load
