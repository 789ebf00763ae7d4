#include <algorithm>

#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/shopping.hpp"
#include "apps/cli/trace_tree.hpp"
#include "apps/cli/traces.hpp"
#include "llm/request.hpp"
#include "memory/context.hpp"
#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "server/pages.hpp"
#include "server/viewer.hpp"
#include "tine/phrases.hpp"
#include "trace/difference.hpp"
#include "trace/encoder.hpp"
#include "trace/export.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;
using trace::AgentRun;
using trace::Span;
using trace::Timeline;
using trace::TurnRun;

/// Empty fields match every turn.
struct TraceFilter {
  std::string user, since, until, text, status, request_id;
};

struct TraceShowFlags {
  std::string trace;
  int request = 0;
};

struct TraceExplainFlags {
  std::string trace;
  std::string item;
};

struct TraceDiffFlags {
  std::string trace;
  std::string other_trace;
};

struct TraceExportFlags {
  std::string trace;
  std::string format;
};

Timeline load(const FoundTrace& file) {
  Timeline timeline = with_trace(file, trace::read_timeline);
  if (timeline.was_torn) print_notice("left out the torn last line of " + file.place);
  if (!timeline.damage.empty())
    print_notice(
        fmt::format("{}: {}; only what comes before is used", file.place, timeline.damage));
  return timeline;
}

int status_of(const Timeline& timeline) {
  return timeline.damage.empty() ? exit_status::done : exit_status::check_failed;
}

Json turn_json(const Timeline& timeline, const TurnRun& turn) {
  return {{"session", timeline.session},      {"user", timeline.user},
          {"turn", turn.id.text()},           {"time", memory::iso_time(turn.unix_ms)},
          {"request_id", turn.request_id},    {"status", turn.root().status},
          {"text", turn.root().task},         {"ms", to_ms(turn.root().end_us)},
          {"usage", usage_json(turn.usage())}};
}

std::string prefix_of(const Span& call) {
  return llm::request_prefix(llm::Wire::of(*call.model, call.name), call.blueprint->prefix);
}

/// A scripted model's request is written as it would have been sent.
std::string body_of(const Span& call) {
  const std::string prefix = prefix_of(call);
  return prefix +
         llm::request_rest(llm::Wire::of(*call.model, call.name), call.history, {digest(prefix)});
}

int print_request(const Timeline& timeline, int number) {
  for (const TurnRun& turn : timeline.turns) {
    for (const auto& [id, agent] : turn.agents) {
      const auto call = std::ranges::find(agent.spans, number, &Span::request);
      if (call == agent.spans.end()) continue;
      print_line(body_of(*call));
      return exit_status::done;
    }
  }
  throw Exception(ErrorCode::bad_input, fmt::format("the trace has no request {}", number));
}

bool matches(const Json& turn, const TurnRun& run, const TraceFilter& filter) {
  const auto is = [&](const char* field, const std::string& wanted) {
    return wanted.empty() || turn[field] == wanted;
  };
  const std::string time = turn["time"];
  return is("user", filter.user) && is("status", filter.status) &&
         is("request_id", filter.request_id) && time >= filter.since &&
         (filter.until.empty() || time.substr(0, filter.until.size()) <= filter.until) &&
         normalised(run.root().task + '\n' + run.answer).find(normalised(filter.text)) !=
             std::string::npos;
}

/// Everything in a run that does not depend on timing or on call ids, under a name for its place.
std::vector<std::pair<std::string, std::string>> facts_of(const Timeline& timeline) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (const TurnRun& turn : timeline.turns) {
    if (const auto& spans = turn.root().spans; !spans.empty() && spans.front().blueprint) {
      facts.emplace_back(turn.id.text() + " prefix", prefix_of(spans.front()));
      facts.emplace_back(turn.id.text() + " settings",
                         trace::encode(spans.front().blueprint->policy));
    }
    for (const AgentRun* agent : turn.in_tree_order()) {
      facts.emplace_back(agent->id.text() + " task", agent->task);
      // Its later requests add only the replies and results below.
      if (const auto first = std::ranges::find(agent->spans, Span::Kind::model, &Span::kind);
          first != agent->spans.end() && agent->role != "merge") {
        std::string request;
        for (const Message* message : first->history.messages())
          request.append(message->content) += '\n';
        facts.emplace_back(agent->id.text() + " first request", request);
      }
      for (std::size_t index = 0; const Span& span : agent->spans) {
        const std::string what = span.request > 0 ? "model" : span.name + span.input;
        facts.emplace_back(fmt::format("{} call {}", agent->id.text(), ++index),
                           what + ": " + (span.error ? span.error->message : span.output));
      }
      facts.emplace_back(agent->id.text() + " status", agent->status);
    }
    facts.emplace_back(turn.id.text() + " answer", turn.answer);
  }
  if (!timeline.damage.empty()) facts.emplace_back("the file", timeline.damage);
  return facts;
}

int trace_list(const Invocation& invocation, const TraceFilter& flags) {
  std::vector<Json> turns;
  for_each_trace(invocation.settings, [&](const FoundTrace& file) {
    try {
      const Timeline timeline = load(file);
      for (const TurnRun& run : timeline.turns) {
        Json turn = turn_json(timeline, run);
        turn["trace"] = file.place;
        if (matches(turn, run, flags)) turns.push_back(std::move(turn));
      }
    } catch (const Exception& cause) {
      print_notice(
          fmt::format("skipped {}: {}", fs::path(file.place).filename().string(), cause.what()));
    }
  });
  std::ranges::stable_sort(turns, {},
                           [](const Json& turn) { return turn["time"].get<std::string>(); });
  if (invocation.json) return print_json({{"turns", turns}});
  for (const Json& turn : turns) {
    print_line(fmt::format("{}  {:<10}  {} turn {}  {}", turn.value("time", ""),
                           turn.value("status", ""), turn.value("session", ""),
                           turn.value("turn", ""),
                           one_line(turn.value("text", ""), max_label_bytes)));
  }
  if (turns.empty()) print_line("No turns.");
  return exit_status::done;
}

int trace_show(const Invocation& invocation, const TraceShowFlags& flags) {
  const Timeline timeline = load(find_trace(invocation.settings, flags.trace));
  if (flags.request > 0) return print_request(timeline, flags.request);
  if (!invocation.json) {
    std::ranges::for_each(timeline.turns, print_tree);
    print_line("* on the critical path");
    return status_of(timeline);
  }
  Json turns = Json::array();
  for (const TurnRun& turn : timeline.turns) {
    turns.push_back(turn_json(timeline, turn));
    turns.back().update(tree_json(turn));
  }
  print_json({{"turns", turns}});
  return status_of(timeline);
}

int trace_explain(const Invocation& invocation, const TraceExplainFlags& flags) {
  const Timeline timeline = load(find_trace(invocation.settings, flags.trace));
  if (flags.item.find(':') == std::string::npos) {
    throw Exception(ErrorCode::bad_input,
                    "--item takes an id as the cards show it, such as amazon:345");
  }
  Json stages = Json::array();
  for (const auto& [agent, stage, outcome, reason, text] :
       fates_of_item(timeline, flags.item, invocation)) {
    stages.push_back({{"agent", agent},
                      {"stage", stage},
                      {"outcome", outcome},
                      {"reason", reason},
                      {"text", text}});
    if (!invocation.json)
      print_line(
          fmt::format("{:<10} {}: {}", agent, one_line(stage, max_label_bytes), one_line(text)));
  }
  if (invocation.json) return print_json({{"item", flags.item}, {"stages", stages}});
  if (stages.empty()) print_line("The trace holds no finished search.");
  return exit_status::done;
}

int trace_diff(const Invocation& invocation, const TraceDiffFlags& flags) {
  auto facts = facts_of(load(find_trace(invocation.settings, flags.trace)));
  const auto other_facts = facts_of(load(find_trace(invocation.settings, flags.other_trace)));
  std::map<std::string, std::string> first(facts.begin(), facts.end());
  std::map<std::string, std::string> second(other_facts.begin(), other_facts.end());
  std::ranges::copy_if(other_facts, std::back_inserter(facts),
                       [&](const auto& fact) { return !first.contains(fact.first); });

  Json differences = Json::array();
  for (const auto& [place, text] : facts) {
    const std::string& a = first.try_emplace(place, "(absent)").first->second;
    const std::string& b = second.try_emplace(place, "(absent)").first->second;
    if (a == b) continue;
    const trace::Difference difference = trace::first_difference(a, b);
    differences.push_back(
        {{"place", place}, {"first", difference.first}, {"second", difference.second}});
    if (!invocation.json) {
      print_line(fmt::format("{}\n  - {}\n  + {}", place, difference.first, difference.second));
    }
  }
  if (invocation.json) print_json({{"differences", differences}});
  if (!invocation.json && differences.empty()) {
    print_line("The runs differ in nothing but their times.");
  }
  return differences.empty() ? exit_status::done : exit_status::check_failed;
}

int trace_export(const Invocation& invocation, const TraceExportFlags& flags) {
  const Timeline timeline = load(find_trace(invocation.settings, flags.trace));
  if (flags.format == "html") {
    const auto all_of = [](std::istream& stream) {
      return std::string(std::istreambuf_iterator<char>(stream), {});
    };
    const std::string bytes = with_trace(find_trace(invocation.settings, flags.trace), all_of);
    print_line(server::viewer_file(
        server::viewer_data([&] { return std::make_unique<std::istringstream>(bytes); })));
    return status_of(timeline);
  }
  print_json(flags.format == "chrome" ? trace::to_chrome(timeline)
                                      : trace::to_opentelemetry(timeline));
  return status_of(timeline);
}

void add_trace_list(CLI::App& group) {
  auto& command = add_command(group, "list", "List the recorded turns, oldest first", trace_list);
  TraceFilter& flags = command.flags;
  const auto is_time = [](const std::string& text) {
    const std::string_view shape = "0000-00-00T00:00:00Z";
    const auto fits = [](char c, char wanted) {
      return wanted == '0' ? std::isdigit(static_cast<unsigned char>(c)) != 0 : c == wanted;
    };
    const bool valid =
        text.size() >= 4 && std::ranges::equal(text, shape.substr(0, text.size()), fits);
    return std::string(valid ? "" : "give a UTC time such as 2026-01-31 or 2026-01-31T09:30");
  };
  command.add_option("--user", flags.user)->type_name("ID");
  command.add_option("--since", flags.since, "A UTC date or time")->check(is_time);
  command.add_option("--until", flags.until, "A UTC date or time, inclusive")->check(is_time);
  command.add_option("--text", flags.text, "In the request or the answer");
  command.add_option("--status", flags.status)
      ->check(CLI::IsMember({"answered", "partial", "not_found", "needs_input", "needs_approval",
                             "failed", "unfinished"}));
  command.add_option("--request-id", flags.request_id)->type_name("ID");
}

}  // namespace

void add_trace_commands(CLI::App& parent) {
  CLI::App& group = add_group(parent, "trace", "Find, show, compare and export traces");
  const auto command = [&](const std::string& name, const std::string& purpose, auto run) -> auto& {
    auto& added = add_command(group, name, purpose, run);
    added.add_option("TRACE", added.flags.trace, "A trace file, or a session's id")->required();
    return added;
  };
  add_trace_list(group);

  auto& show = command("show", "Show each turn's fork tree", trace_show);
  show.add_option("--request", show.flags.request, "Print this model request as it was sent")
      ->check(CLI::PositiveNumber);

  add_trace_view_command(group);

  auto& explain = command("explain", "Say what removed an item", trace_explain);
  explain.add_option("--item", explain.flags.item)->type_name("ID")->required();
  explain.add_catalog_options();

  auto& diff = command("diff", "Compare two runs", trace_diff);
  diff.add_option("OTHER", diff.flags.other_trace)->required();

  auto& exporter = command("export", "Print a trace for another viewer", trace_export);
  exporter
      .add_option("--format", exporter.flags.format,
                  "OpenTelemetry (the default), Chrome for Perfetto, or the viewer as one page")
      ->check(CLI::IsMember({"otel", "chrome", "html"}));
}

}  // namespace tine::cli
