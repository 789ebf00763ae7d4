#include <fmt/format.h>

#include "actors/replay/branch.hpp"
#include "actors/replay/recheck.hpp"
#include "actors/replay/scratch.hpp"
#include "apps/cli/approval.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "apps/schema/writer.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"
#include "protocols/tool_reply.hpp"
#include "tine/rerun.hpp"
#include "tine/shop.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;

struct ReplayFlags {
  std::string trace;
  bool current_prompt = false;
  bool live_tools = false;
  std::string trace_copy;
  bool reruns = false;
  bool is_live = false;
  std::size_t live_from = 0;
  bool side_effects = false;
};

int report_failure(const Invocation& invocation, std::string_view code,
                   const std::string& message) {
  print_notice(message);
  if (invocation.json) print_json({{"error", {{"code", code}, {"message", message}}}});
  return exit_status::check_failed;
}

std::string describe(const trace::Difference& difference, std::string_view second) {
  return fmt::format("at byte {}\n  recorded: {}\n  {:<9} {}", difference.offset, difference.first,
                     second, difference.second);
}

void note_older_turns(const replay::Outcome& outcome) {
  if (outcome.older_turns == 0) return;
  print_notice(
      fmt::format("turns that an earlier version recorded: {}; their checksums hold, and their "
                  "steps were not decided again",
                  outcome.older_turns));
}

int replay_exactly(const Invocation& invocation, const FoundTrace& file, bool is_curators) {
  replay::Outcome outcome =
      with_trace(file, [](std::istream& stream) { return replay::run(stream); });
  for (std::size_t turn = 0; turn < outcome.turns.size() && !is_curators; ++turn) {
    const ModelIdentity& model = outcome.models[turn];
    outcome.turns[turn].trace = file.bytes ? file.place : fs::absolute(file.place).string();
    print_result(outcome.turns[turn],
                 model.dialect == scripted_dialect ? model.model : model.provider, invocation.json);
  }
  if (const auto& at = outcome.divergence) {
    return report_failure(
        invocation, "diverged",
        fmt::format("{}: line {}: the code has changed: agent {} diverges in step {}, {}",
                    file.place, at->line, at->agent.text(), at->step,
                    describe(at->difference, "replayed:")));
  }
  if (outcome.was_torn) print_notice("left out the torn last line of " + file.place);
  note_older_turns(outcome);
  if (outcome.older_turns > 0 && outcome.steps == 0) {
    if (outcome.unfinished_turns > 0)
      print_notice(fmt::format("turns cut short: {}", outcome.unfinished_turns));
    return exit_status::done;
  }
  print_notice(fmt::format(
      "{} steps of {} replay exactly{}", outcome.steps, is_curators ? "its curator" : "this trace",
      outcome.unfinished_turns > 0 ? fmt::format("; turns cut short: {}", outcome.unfinished_turns)
                                   : ""));
  return exit_status::done;
}

int replay_with_curator(const Invocation& invocation, const ReplayFlags& flags,
                        const FoundTrace& file) {
  const int status = replay_exactly(invocation, file, false);
  const auto curators = curators_trace(invocation.settings, file, flags.trace);
  return status == exit_status::done && curators ? replay_exactly(invocation, *curators, true)
                                                 : status;
}

/// No runtime does it here, and the recording also holds the calls that the user refused.
void ask_before_calls(Application& application, const Approver& approve) {
  for (Tool& tool : application.tools) {
    if (!tool.needs_approval) continue;
    tool.run = [approve, inner = tool](const Json& arguments, const ToolContext& context) {
      bool is_approved = false;
      approve(inner.name, arguments, context, [&](bool yes) { is_approved = yes; });
      if (is_approved) return run_and_wait(inner, arguments, context);
      throw Exception(ErrorCode::refused,
                      "The user did not approve this call. Do not try it again.");
    };
    tool.run_async = nullptr;
  }
}

int recheck(const Invocation& invocation, const ReplayFlags& flags, const FoundTrace& file) {
  Application application = flags.live_tools || invocation.app
                                ? make_application(invocation)
                                : shop::application({.web = web_options(invocation.settings)});
  ask_before_calls(application, terminal_approver(invocation));
  replay::Findings found = with_trace(file, [&](std::istream& stream) {
    return replay::recheck(stream, application,
                           {flags.current_prompt, flags.live_tools, flags.side_effects});
  });
  if (const auto& at = found.outcome.divergence) {
    found.changes.push_back(
        {at->step, at->agent, "its decision, after which nothing can be compared", at->difference});
  }
  note_older_turns(found.outcome);
  Json changes = Json::array();
  for (const auto& [step, agent, what, difference] : found.changes) {
    changes.push_back({{"step", step},
                       {"agent", agent.text()},
                       {"what", what},
                       {"offset", difference.offset},
                       {"recorded", difference.first},
                       {"today", difference.second}});
    if (!invocation.json)
      print_line(fmt::format("step {}, agent {}: {}: differs {}", step, agent.text(),
                             one_line(what), describe(difference, "today:")));
  }
  if (invocation.json) {
    print_json({{"changes", changes},
                {"changed_requests", found.changed_requests},
                {"calls", found.calls},
                {"skipped_tools", found.skipped_tools}});
  } else {
    print_line(
        fmt::format("Changes: {}. Requests that would start differently: {}. Calls run again: {}.",
                    changes.size(), found.changed_requests, found.calls));
  }
  for (const std::string& tool : found.skipped_tools)
    print_notice("did not run " + tool + ", which has side effects");
  return changes.empty() ? exit_status::done : exit_status::check_failed;
}

int go_on_live(const Invocation& invocation, const ReplayFlags& flags, const FoundTrace& file) {
  if (std::error_code ignored; fs::equivalent(file.place, flags.trace_copy, ignored)) {
    throw Exception(ErrorCode::bad_input, "--trace names the trace that is replayed");
  }
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  Interrupts interrupts;
  const auto branch = with_trace(file, [&](std::istream& stream) {
    return std::make_unique<replay::Branch>(stream, flags.live_from, std::move(application),
                                            std::move(options), flags.side_effects);
  });
  require_writable(flags.trace_copy, invocation.settings);
  if (!file.bytes) branch->take_files_of(file.place);
  const Turn turn = branch->start(listener_for(invocation));
  interrupts.on_interrupt([turn] { turn.cancel(); });
  TurnResult result = turn.wait();
  if (copy_trace({result.trace}, flags.trace_copy))
    throw Exception(ErrorCode::storage, "cannot write " + flags.trace_copy);
  result.trace = fs::absolute(flags.trace_copy);
  print_result(result, invocation.settings.provider, invocation.json);
  return exit_status_of(result);
}

int rerun_today(const Invocation& invocation, const ReplayFlags& flags, FoundTrace file) {
  const replay::Scratch scratch;
  if (file.bytes) {
    const fs::path copy = scratch.trace_file();
    fs::create_directories(copy.parent_path());
    if (const auto error = copy_trace(file, copy)) throw Exception(error->code, error->message);
    file.place = copy;
  }
  if (!flags.trace_copy.empty()) require_writable(flags.trace_copy, invocation.settings);
  const Settings& settings = invocation.settings;
  RuntimeOptions options =
      flags.is_live ? make_turn_options(invocation)
                    : RuntimeOptions{.limits = settings.limits, .context = settings.context};
  Application application = make_application(invocation);
  const std::stop_source stop;
  Interrupts interrupts;
  interrupts.on_interrupt([&stop] { stop.request_stop(); });
  const Rerun rerun =
      rerun_trace(file.place, std::move(application), std::move(options),
                  {flags.side_effects ? RerunOptions::Tools::all : RerunOptions::Tools::read_only,
                   flags.is_live, flags.trace_copy, stop.get_token()});
  Json json = schema::write(rerun);
  json["turns"].clear();
  for (const TurnResult& turn : rerun.turns) json["turns"].push_back(result_json(turn));
  print_line(invocation.json ? dump_json(json) : rerun.report());
  return rerun.changes.empty() ? exit_status::done : exit_status::check_failed;
}

int replay_trace(const Invocation& invocation, const ReplayFlags& flags) {
  const FoundTrace file = find_trace(invocation.settings, flags.trace);
  const bool makes_trace = flags.live_from > 0 || flags.reruns;
  if (!flags.trace_copy.empty() && !makes_trace)
    throw Exception(ErrorCode::bad_input, "--trace requires --live-from or --rerun");
  if (makes_trace || flags.current_prompt || flags.live_tools) require_agent_of(file, invocation);
  try {
    if (flags.reruns) return rerun_today(invocation, flags, file);
    if (flags.live_from > 0) return go_on_live(invocation, flags, file);
    if (flags.current_prompt || flags.live_tools) return recheck(invocation, flags, file);
    return replay_with_curator(invocation, flags, file);
  } catch (const trace::ChangedFile& cause) {
    return report_failure(invocation, "changed_file", cause.what());
  }
}

}  // namespace

void add_replay_command(CLI::App& parent) {
  auto& command = add_command(parent, "replay", "Run a trace again, offline, and check each step",
                              replay_trace);
  ReplayFlags& flags = command.flags;
  command.add_option("TRACE", flags.trace, "A trace file, or a session's id")->required();
  auto* prompt = command.add_flag("--current-prompt", flags.current_prompt,
                                  "Say what today's prompt and schemas would change");
  auto* tools = command.add_flag("--live-tools", flags.live_tools,
                                 "Run today's tools on the recorded calls, and compare");
  auto* output = command.add_option("--trace", flags.trace_copy, "Where the new trace goes")
                     ->type_name("FILE");
  auto* rerun = command
                    .add_flag("--rerun", flags.reruns,
                              "Run today's agent against the recorded model, and compare")
                    ->excludes(prompt, tools);
  command.add_flag("--live", flags.is_live, "Send the calls that have changed to the model")
      ->needs(rerun);
  command
      .add_option("--live-from", flags.live_from,
                  "Replay up to this step, and finish its turn live")
      ->type_name("STEP")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->needs(output)
      ->excludes(prompt, tools, rerun);
  command.add_flag("--allow-side-effects", flags.side_effects,
                   "Also run tools that are not read-only");
  command.add_catalog_options();
  command.add_model_options();
  command.add_agent_options();
}

}  // namespace tine::cli
