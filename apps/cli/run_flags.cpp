// The flags of the commands that run, check or serve an agent.

#include <fmt/format.h>

#include "apps/cli/command_line.hpp"

namespace tine::cli {
namespace {

std::function<std::string(const std::string&)> within(const Flag& flag) {
  return [least = flag.least, most = flag.most](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most
               ? ""
               : fmt::format("{} is not between {} and {}", text, least, most);
  };
}

}  // namespace

CLI::Option* CommandLine::add_prompt_option(CLI::App& parser) {
  return parser
      .add_option("--prompt", invocation_.prompt,
                  "In place of the agent's own: a file of blocks, or another agent's file")
      ->type_name("FILE");
}

void CommandLine::add_prompt_commands(CLI::App& group) {
  group.require_subcommand(1);
  const auto command = [&](const std::string& name, const std::string& purpose,
                           Command run) -> CLI::App& {
    CLI::App& parser = add_command(group, name, purpose, run);
    add_catalog_options(parser);
    add_app_option(parser);
    add_prompt_option(parser);
    return parser;
  };
  CLI::App& show = command("show", "Draw the window, with tokens for each part", prompt_show);
  auto* text = show.add_option("TEXT", invocation_.text, "With this as a first request");
  show.add_option("--user", invocation_.user, "Who is asking")->type_name("ID")->needs(text);
  show.add_option("--session", invocation_.session, "Or its last request, as recorded")
      ->type_name("ID")
      ->excludes(text, "--prompt");
  show.add_flag("--full", invocation_.all, "Also print the texts");
  command("lint", "Check blocks, phrases, repeats and references", prompt_lint);
  command("audit", "Give each tool's cost, overlaps and use", prompt_audit)
      .add_option("--traces", invocation_.names, "Count calls in these files or folders")
      ->type_name("PATH");
  command("calls", "List each place where a model is called", prompt_calls);
}

void CommandLine::add_eval_command() {
  CLI::App& parser = add_command(app_, "eval", "Run and score a set of conversations", evaluate);
  parser.add_option("FILE", invocation_.text, "The cases, in YAML")->required();
  add_catalog_options(parser);
  add_model_options(parser);
  add_app_option(parser);
  add_approve_option(parser);
  add_prompt_option(parser);
  parser.add_option("--against", invocation_.against, "Compare with this prompt, case by case")
      ->type_name("FILE");
  parser.add_option("--keep-traces", invocation_.kept_traces, "In this folder")->type_name("DIR");
}

void CommandLine::add_map_command() {
  CLI::App& parser = add_command(
      app_, "map", "Run an executor for each row of a file; the same command resumes", map_rows);
  JobOptions& job = invocation_.job;
  parser.add_option("FILE", invocation_.text, "CSV with a header, or JSON Lines")->required();
  parser.add_option("--out", job.out, "The results: JSON Lines, or CSV if it ends in .csv")
      ->type_name("FILE")
      ->required();
  parser.add_option("--key", job.key, "Names a row (its number)")->type_name("COLUMN");
  parser.add_option("--attach", job.attach, "It holds the path of a picture or a PDF; repeatable")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  parser.add_option("--concurrency", job.concurrency, "Rows at once (64)")->type_name("N");
  parser.add_option("--max-cost", job.max_cost, "Of all the job's runs together")
      ->type_name("X")
      ->check(CLI::Range(1e-9, 1e9).description(""));
  parser.add_option("--trial", job.trial, "Run so many rows, and estimate the whole")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  parser.add_option("--reduce", job.reduce, "Ask this of all the results")->type_name("TEXT");
  parser.add_flag("--retry-failed", job.retry_failed, "Run the rows that have failed again");
  auto* keep = parser.add_flag_callback(
      "--keep-done", [&job] { job.earlier = JobOptions::Earlier::keep; },
      "Go on although the agent or the rows have changed");
  parser
      .add_flag_callback(
          "--restart", [&job] { job.earlier = JobOptions::Earlier::restart; },
          "Forget what is done")
      ->excludes(keep);
  parser.add_flag("--skip-bad-rows", job.skip_bad_rows, "Report them, and run the others");
  parser.add_flag_callback(
      "--keep-going", [&job] { job.stop_if_failing = false; }, "Even if nearly every row fails");
  parser.add_option("--name", job.name, "Of the job in --store or the data folder")
      ->type_name("NAME");
  parser.add_option("--encoding", invocation_.encoding, "Such as windows-1251")->type_name("NAME");
  add_catalog_options(parser);
  add_model_options(parser);
  add_agent_options(parser);
}

void CommandLine::add_serve_command() {
  CLI::App& parser = add_command(app_, "serve", "Serve the agent's API and its page", serve);
  server::Settings& settings = invocation_.server;
  parser.add_option("--port", settings.port, "8420 by default; 0 picks a free one")->type_name("N");
  parser.add_option("--host", settings.host, "The address to listen on (127.0.0.1)")
      ->type_name("IP");
  auto* tokens = parser.add_option("--tokens", settings.tokens, "Users and their tokens, in YAML")
                     ->type_name("FILE");
  parser.add_option("--user", invocation_.user, "Without tokens, who is asking (local)")
      ->type_name("ID")
      ->excludes(tokens);
  parser
      .add_option("--user-header", settings.user_header,
                  "Trust this header to name a front end's end user")
      ->type_name("NAME");
  add_defer_flag(parser);
  parser
      .add_option("--allow-host", settings.allowed_hosts,
                  "A name that clients reach it by; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  parser
      .add_option("--allow-origin", settings.allowed_origins,
                  "A site whose pages may call it; repeatable")
      ->type_name("URL")
      ->allow_extra_args(false);
  parser
      .add_option_function<std::string>(
          "--workers-at",
          [this](const std::string& at) { invocation_.flags.emplace_back("cluster.listen", at); },
          "Let workers join at this address")
      ->type_name("HOST:PORT");
  add_catalog_options(parser);
  add_model_options(parser);
  add_agent_options(parser);
}

void CommandLine::add_worker_command() {
  CLI::App& parser = add_command(app_, "worker", "Run the executors of servers", work);
  parser.add_option("--join", invocation_.names, "A server's --workers-at; repeatable")
      ->type_name("HOST:PORT")
      ->allow_extra_args(false)
      ->required();
  parser.add_option("--lacks", invocation_.lacks, "A tool that cannot run here; repeatable")
      ->type_name("TOOL")
      ->allow_extra_args(false);
  parser.add_option("--executors", invocation_.executors, "At once, on each thread (4096)")
      ->type_name("N");
  add_catalog_options(parser);
  add_model_options(parser);
  add_app_option(parser);
}

void CommandLine::add_mock_command() {
  CLI::App& mock = add_command(
      app_, "mock", "Serve a mock of OpenAI's and Anthropic's APIs on loopback", cli::mock);
  mock.add_option("--port", invocation_.port, "0, the default, picks a free one");
  add_flags(mock, flags_of(invocation_.mock), "Options");
}

void CommandLine::add_load_command() {
  CLI::App& load =
      add_command(app_, "load", "Find how many parallel forks a set-up holds", load_test);
  add_flags(load, flags_of(invocation_.load), "Options");
  add_agent_options(load);
  add_setting(load, "--base-url", "URL", "The server to load, in place of a mock");
  add_setting(load, "--provider", "NAME",
              "Its kind (openai), such as vllm, llama.cpp or anthropic");
  add_setting(load, "--model", "NAME", "The model to ask for");
  add_flags(load, flags_of(invocation_.mock, "--mock-concurrency"), "The mock");
}

void CommandLine::add_flags(CLI::App& parser, const std::vector<Flag>& flags,
                            const std::string& group) {
  for (const Flag& flag : flags) {
    const auto add = [&]<class Field>(Field* field) {
      if constexpr (std::is_same_v<Field, bool>) {
        return parser.add_flag(flag.name, *field, flag.purpose);
      } else {
        CLI::Option* option = parser.add_option(flag.name, *field, flag.purpose);
        if constexpr (std::is_arithmetic_v<Field>) option->check(within(flag));
        return option->type_name(flag.type)->allow_extra_args(false);
      }
    };
    std::visit(add, flag.field)->group(group);
  }
}

void CommandLine::add_replay_command() {
  CLI::App& replay = add_trace_argument(
      add_command(app_, "replay", "Run a trace again, offline, and check each step", replay_trace));
  auto* prompt = replay.add_flag("--current-prompt", invocation_.current_prompt,
                                 "Say what today's prompt and schemas would change");
  auto* tools = replay.add_flag("--live-tools", invocation_.live_tools,
                                "Run today's tools on the recorded calls, and compare");
  auto* output = replay.add_option("--trace", invocation_.trace_copy, "Where the new trace goes")
                     ->type_name("FILE");
  auto* rerun = replay
                    .add_flag("--rerun", invocation_.reruns,
                              "Run today's agent against the recorded model, and compare")
                    ->excludes(prompt, tools);
  replay.add_flag("--live", invocation_.is_live, "Send the calls that have changed to the model")
      ->needs(rerun);
  replay
      .add_option("--live-from", invocation_.live_from,
                  "Replay up to this step, and finish its turn live")
      ->type_name("STEP")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->needs(output)
      ->excludes(prompt, tools, rerun);
  replay.add_flag("--allow-side-effects", invocation_.side_effects,
                  "Also run tools that are not read-only");
  add_catalog_options(replay);
  add_model_options(replay);
  add_agent_options(replay);
}

void CommandLine::add_simulate_command() {
  CLI::App& parser =
      add_command(app_, "simulate", "Run sessions with faults in virtual time", simulate);
  parser.add_option("--seeds", invocation_.seeds, "How many seeds (2000; 1 with --seed)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  parser.add_option("--seed", invocation_.seed, "The first seed (1)")
      ->type_name("S")
      ->check(CLI::Range(0LL, 1LL << 62).description(""));
  parser
      .add_option("--trace", invocation_.trace_copy,
                  "Write the trace of the failing or the only seed here")
      ->type_name("FILE");
}

}  // namespace tine::cli
