#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "agents/definition.hpp"
#include "agents/eval/cases.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tine/shop.hpp"

namespace tine::cli {
namespace {

using Command = int (*)(const Invocation&);

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tine " TINE_VERSION);
    app_.require_subcommand(0, 1);

    CLI::App& ask = add_command(app_, "ask", "Answer one request", cli::ask);
    ask.add_option("TEXT", invocation_.text, "The request")->required();
    add_turn_options(ask);
    ask.add_option("--trace", invocation_.trace_copy, "Copy the session's trace here")
        ->type_name("FILE");
    ask.add_option("--request-id", invocation_.request_id, "To find the turn by in trace list")
        ->type_name("ID");
    ask.add_option("--key", invocation_.key, "A repeat with the same key gets the same turn")
        ->type_name("KEY");
    add_defer_flag(ask);
    ask.add_flag("--pin", invocation_.pin, "Never evict or compact this turn");
    add_turn_options(add_command(app_, "chat", "Answer each line of standard input", cli::chat));
    add_catalog_commands(
        *app_.add_subcommand("catalog", "Import and manage the catalogue and the exchange rates"));
    add_session_commands(
        *app_.add_subcommand("session", "List, show and end sessions, and go on with their turns"));
    add_turn_commands(*app_.add_subcommand("turn", "List open turns, and wait for any turn"));
    add_memory_commands(
        *app_.add_subcommand("memory", "See and edit what is remembered of a user"));

    add_replay_command();
    add_simulate_command();
    add_trace_commands(*app_.add_subcommand("trace", "Find, show, compare and export traces"));

    CLI::App& tool =
        add_command(app_, "tool", "Run a tool on each line of JSON arguments", cli::tool);
    tool.add_option("NAME", invocation_.text,
                    "Such as item_search, or one of the --app; without it, the tools are listed");
    add_catalog_options(tool);
    add_app_option(tool);

    add_prompt_commands(*app_.add_subcommand("prompt", "Show and check what the model reads"));
    add_eval_command();
    add_mock_command();
    add_load_command();
    add_serve_command();
    add_worker_command();
    add_command(app_, "migrate", "Copy the data folder into the PostgreSQL of --store", migrate);
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& cause) {
      if (app_.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
        throw Exception(ErrorCode::bad_input,
                        "there is no command " + std::string(argv[1]) + " (see tine --help)");
      }
      throw Exception(ErrorCode::bad_input, std::string(cause.what()) + " (see tine --help)");
    }
    if (command_ == nullptr) {
      throw Exception(ErrorCode::bad_input, "name a command (see tine --help)");
    }
    if (command_ == evaluate) read_cases();
    if (app_file_) {
      if (!invocation_.catalogs.empty())
        throw Exception(ErrorCode::bad_input, "--catalog is for the shopping agent, not for --app");
      invocation_.app = std::make_shared<agents::Definition>(agents::Definition::read(*app_file_));
    }
    invocation_.settings =
        load_settings(config_file_, invocation_.app ? invocation_.app->settings : Assignments(),
                      invocation_.flags, invocation_.app ? Limits() : shop::limits());
    if (invocation_.settings.provider == "rules" && command_ != load_test &&
        (invocation_.has_flag("base_url") || invocation_.has_flag("model"))) {
      throw Exception(ErrorCode::bad_setting,
                      "--base-url and --model need a --provider, such as openai");
    }
    return command_(invocation_);
  }

 private:
  void add_catalog_commands(CLI::App& group) {
    group.require_subcommand(1);
    const auto add_platform = [this](CLI::App& parser, const std::string& purpose) {
      parser.add_option("--platform", invocation_.platform, purpose)->type_name("NAME");
    };
    CLI::App& import = add_command(
        group, "import", "Add or update items from CSV, JSON, xlsx or XML files", catalog_import);
    import.add_option("FILE", invocation_.names)->required();
    add_platform(import, "Of items that name none (the file's name)");
    add_setting(import, "--currency", "CODE", "Of prices that name none (USD)");
    import
        .add_option("--map", invocation_.columns, "A field's column, by name or number; repeatable")
        ->type_name("FIELD=COLUMN")
        ->allow_extra_args(false);
    import.add_option("--encoding", invocation_.encoding, "Such as windows-1251")
        ->type_name("NAME");
    import.add_option("--decimal-mark", invocation_.decimal_mark, "Settles prices such as 1.299")
        ->check(CLI::IsMember({"point", "comma"}));
    import.add_flag("--replace", invocation_.replace,
                    "Remove these platforms' items that the files lack");
    add_platform(add_command(group, "export", "Print each item as a line of JSON", catalog_export),
                 "Only this one");
    add_command(group, "stats", "Count the items of each platform", catalog_stats);
    CLI::App& remove = add_command(group, "remove", "Remove platforms or items", catalog_remove);
    remove.add_option("NAME", invocation_.names, "A platform, or an item's id");
    add_platform(remove, "The same as NAME");
    remove.add_flag("--all", invocation_.all, "Remove every item");
    CLI::App& rates =
        add_command(group, "rates", "Read exchange rates, or list them", catalog_rates);
    rates.add_option("FILE", invocation_.names,
                     "The ECB's file, or a table of currency, rate, base and date");
    add_setting(rates, "--currency", "CODE", "The base of a table that names none (USD)");
    rates.add_option("--date", invocation_.date, "Of a table that names none (today)");
  }

  void add_session_commands(CLI::App& group) {
    group.require_subcommand(1);
    add_command(group, "list", "List sessions, oldest first", session_list)
        .add_option("--user", invocation_.user, "Only this user's")
        ->type_name("ID");
    add_command(group, "show", "Show a session's constraints and messages", session_show)
        .add_option("ID", invocation_.session)
        ->required();
    CLI::App& end =
        add_command(group, "end", "End a session and let the curator read it", session_end);
    end.add_option("ID", invocation_.session)->required();
    add_model_options(end);
    add_app_option(end);
    CLI::App& resume =
        add_command(group, "resume", "Finish a turn that a crash cut short", session_resume);
    resume.add_option("ID", invocation_.session)->required();
    add_catalog_options(resume);
    add_model_options(resume);
    add_agent_options(resume);
    add_defer_flag(resume);
    const auto decision = [&](const std::string& name, const std::string& purpose,
                              Command run) -> CLI::App& {
      CLI::App& parser = add_command(group, name, purpose, run);
      parser.add_option("ID", invocation_.session)->required();
      parser.add_option("CALL", invocation_.call, "The id of a call that waits")->required();
      add_catalog_options(parser);
      add_model_options(parser);
      add_agent_options(parser);
      add_defer_flag(parser)->description("Always so here");
      parser.add_option("--user", invocation_.user, "Refuse it unless the session is theirs")
          ->type_name("ID");
      parser.add_option("--trace", invocation_.trace_copy, "Copy the session's trace here")
          ->type_name("FILE");
      return parser;
    };
    decision("approve", "Allow a call that waits, and go on with its turn", session_approve)
        .add_option("--arguments", invocation_.edited_arguments, "Run it with these instead")
        ->type_name("JSON");
    decision("deny", "Refuse a call that waits, and go on with its turn", session_deny)
        .add_option("--reason", invocation_.reason, "For the model")
        ->type_name("TEXT");
    add_command(group, "cancel", "Cancel its open turn, whichever process has it", session_cancel)
        .add_option("ID", invocation_.session)
        ->required();
  }

  void add_turn_commands(CLI::App& group) {
    group.require_subcommand(1);
    add_command(group, "list", "List those that run, were interrupted or need approval", turn_list)
        .add_option("--user", invocation_.user, "Only this user's")
        ->type_name("ID");
    CLI::App& show = add_command(group, "show", "Follow a turn, and print its result", turn_show);
    auto* id = show.add_option("ID", invocation_.text, "As turn list gives it");
    show.add_option("--key", invocation_.key, "Or the key that it was asked with")
        ->type_name("KEY")
        ->excludes(id);
    show.add_option("--user", invocation_.user, "Who asked")->type_name("ID");
  }

  CLI::Option* add_defer_flag(CLI::App& parser) {
    return parser.add_flag("--defer-approvals", invocation_.defers_approvals,
                           "Suspend a turn at a call that needs approval");
  }

  CLI::App& add_trace_argument(CLI::App& parser) {
    parser.add_option("TRACE", invocation_.text, "A trace file, or a session's id")->required();
    return parser;
  }

  void read_cases() {
    invocation_.cases = std::make_shared<eval::CaseSet>(eval::CaseSet::read(invocation_.text));
    if (app_file_ || !invocation_.catalogs.empty()) return;
    if (!invocation_.cases->app.empty()) app_file_ = invocation_.cases->app;
    invocation_.catalogs = invocation_.cases->catalogs;
  }

  CLI::Option* add_prompt_option(CLI::App& parser) {
    return parser
        .add_option("--prompt", invocation_.prompt,
                    "In place of the agent's own: a file of blocks, or another agent's file")
        ->type_name("FILE");
  }

  void add_prompt_commands(CLI::App& group) {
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

  void add_eval_command() {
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

  void add_serve_command() {
    CLI::App& parser = add_command(app_, "serve", "Serve the agent's API and its page", serve);
    server::Settings& settings = invocation_.server;
    parser.add_option("--port", settings.port, "8420 by default; 0 picks a free one")
        ->type_name("N");
    parser.add_option("--host", settings.host, "The address to listen on (127.0.0.1)")
        ->type_name("IP");
    auto* tokens =
        parser.add_option("--tokens", settings.tokens, "Users and their tokens, in YAML")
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

  void add_worker_command() {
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

  void add_mock_command() {
    CLI::App& mock = add_command(
        app_, "mock", "Serve a mock of OpenAI's and Anthropic's APIs on loopback", cli::mock);
    mock.add_option("--port", invocation_.port, "0, the default, picks a free one");
    add_flags(mock, flags_of(invocation_.mock), "Options");
  }

  void add_load_command() {
    CLI::App& load =
        add_command(app_, "load", "Find how many parallel forks a set-up holds", load_test);
    add_flags(load, flags_of(invocation_.load), "Options");
    add_setting(load, "--base-url", "URL", "The server to load, in place of a mock");
    add_setting(load, "--provider", "NAME",
                "Its kind (openai), such as vllm, llama.cpp or anthropic");
    add_setting(load, "--model", "NAME", "The model to ask for");
    add_flags(load, flags_of(invocation_.mock, "--mock-concurrency"), "The mock");
  }

  static void add_flags(CLI::App& parser, const std::vector<Flag>& flags,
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

  /// CLI11's own range lets "nan" pass.
  static std::function<std::string(const std::string&)> within(const Flag& flag) {
    return [least = flag.least, most = flag.most](const std::string& text) {
      const double value = std::strtod(text.c_str(), nullptr);
      return value >= least && value <= most
                 ? ""
                 : fmt::format("{} is not between {} and {}", text, least, most);
    };
  }

  void add_replay_command() {
    CLI::App& replay = add_trace_argument(add_command(
        app_, "replay", "Run a trace again, offline, and check each step", replay_trace));
    auto* prompt = replay.add_flag("--current-prompt", invocation_.current_prompt,
                                   "Say what today's prompt and schemas would change");
    auto* tools = replay.add_flag("--live-tools", invocation_.live_tools,
                                  "Run today's tools on the recorded calls, and compare");
    auto* output = replay.add_option("--trace", invocation_.trace_copy, "Where the new trace goes")
                       ->type_name("FILE");
    output->needs(replay
                      .add_option("--live-from", invocation_.live_from,
                                  "Replay up to this step, and finish its turn live")
                      ->type_name("STEP")
                      ->check(CLI::Range(1, 1'000'000'000).description(""))
                      ->needs(output)
                      ->excludes(prompt, tools));
    replay.add_flag("--allow-side-effects", invocation_.side_effects,
                    "Also run tools that are not read-only");
    add_catalog_options(replay);
    add_model_options(replay);
    add_agent_options(replay);
  }

  void add_simulate_command() {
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

  void add_trace_commands(CLI::App& group) {
    group.require_subcommand(1);
    const auto is_time = [](const std::string& text) {
      const std::string_view shape = "0000-00-00T00:00:00Z";
      const auto fits = [](char c, char wanted) {
        return wanted == '0' ? std::isdigit(static_cast<unsigned char>(c)) != 0 : c == wanted;
      };
      const bool valid =
          text.size() >= 4 && std::ranges::equal(text, shape.substr(0, text.size()), fits);
      return std::string(valid ? "" : "give a UTC time such as 2026-01-31 or 2026-01-31T09:30");
    };
    CLI::App& list =
        add_command(group, "list", "List the recorded turns, oldest first", trace_list);
    TraceFilter& filter = invocation_.filter;
    list.add_option("--user", filter.user)->type_name("ID");
    list.add_option("--since", filter.since, "A UTC date or time")->check(is_time);
    list.add_option("--until", filter.until, "A UTC date or time, inclusive")->check(is_time);
    list.add_option("--text", filter.text, "In the request or the answer");
    list.add_option("--status", filter.status)
        ->check(CLI::IsMember({"answered", "partial", "not_found", "needs_input", "needs_approval",
                               "failed", "unfinished"}));
    list.add_option("--request-id", filter.request_id)->type_name("ID");
    add_trace_argument(add_command(group, "show", "Show each turn's fork tree", trace_show))
        .add_option("--request", invocation_.request, "Print this model request as it was sent")
        ->check(CLI::PositiveNumber);
    CLI::App& explain = add_trace_argument(
        add_command(group, "explain", "Say what removed an item", trace_explain));
    explain.add_option("--item", invocation_.item)->type_name("ID")->required();
    add_catalog_options(explain);
    add_trace_argument(add_command(group, "diff", "Compare two runs", trace_diff))
        .add_option("OTHER", invocation_.other_trace)
        ->required();
    add_trace_argument(
        add_command(group, "export", "Print a trace for another viewer", trace_export))
        .add_option("--format", invocation_.format,
                    "OpenTelemetry (the default), Chrome for Perfetto, or the viewer as one page")
        ->check(CLI::IsMember({"otel", "chrome", "html"}));
  }

  void add_memory_commands(CLI::App& group) {
    group.require_subcommand(1);
    const auto command = [&](const std::string& name, const std::string& purpose,
                             Command run) -> CLI::App& {
      CLI::App& parser = add_command(group, name, purpose, run);
      parser.add_option("--user", invocation_.user, "Whose memory")->type_name("ID")->required();
      return parser;
    };
    command("list", "List entries, themes and the profile", memory_list);
    command("export", "Print all that is stored of the user, as JSON", memory_export);
    CLI::App& add = command("add", "Remember something", memory_add);
    add.add_option("TEXT", invocation_.text, "Such as \"I hate plastic\"");
    add.add_option("--key", invocation_.key, "Such as dislike:material:plastic");
    add.add_option("--strength", invocation_.strength)->check(CLI::IsMember({"hard", "soft"}));
    add.add_option("--scope", invocation_.scope, "A kind of product; repeatable")
        ->allow_extra_args(false);
    CLI::App& forget = command("forget", "Erase an entry, or the user", memory_forget);
    forget.add_option("KEY", invocation_.key, "An entry's key, or a word such as plastic");
    forget.add_flag("--all", invocation_.all, "Erase the user's memory, sessions and traces");
  }

  void add_turn_options(CLI::App& parser) {
    add_catalog_options(parser);
    add_model_options(parser);
    add_agent_options(parser);
    parser
        .add_option("--user", invocation_.user, "Who is asking; without one, nothing is remembered")
        ->type_name("ID");
    parser.add_option("--session", invocation_.session, "Open or continue this session")
        ->type_name("ID");
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                        Command command) {
    CLI::App& parser = *parent.add_subcommand(name, purpose);
    parser.callback([this, command] { command_ = command; });
    parser.add_flag("--json", invocation_.json, "Print results and errors as JSON");
    parser.add_option("--config", config_file_, "Read settings from this YAML file")
        ->type_name("FILE");
    parser
        .add_option_function<std::vector<std::string>>(
            "--set", [this](const auto& pairs) { add_assignments(pairs); },
            "Change any setting, such as limits.executor_timeout_s=90")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    add_setting(parser, "--data", "DIR", "Where sessions are kept");
    add_setting(parser, "--store", "URL", "Keep them in this postgresql:// database instead");
    return parser;
  }

  void add_catalog_options(CLI::App& parser) {
    parser
        .add_option("--catalog", invocation_.catalogs,
                    "Search this file in place of the imported catalogue; repeatable")
        ->type_name("FILE")
        ->allow_extra_args(false);
    add_setting(parser, "--currency", "CODE", "Of prices that name none, and of comparisons (USD)");
  }

  CLI::Option* add_app_option(CLI::App& parser) {
    return parser
        .add_option("--app", app_file_, "The agent in this YAML file, not the shopping one")
        ->type_name("FILE");
  }

  CLI::Option* add_approve_option(CLI::App& parser) {
    return parser
        .add_option("--approve", invocation_.approved, "Allow its calls without asking; repeatable")
        ->type_name("TOOL")
        ->allow_extra_args(false);
  }

  void add_agent_options(CLI::App& parser) {
    CLI::Option* app = add_app_option(parser);
    add_approve_option(parser)->needs(app);
  }

  void add_model_options(CLI::App& parser) {
    add_setting(parser, "--provider", "NAME",
                "rules (offline, no LLM; the default), openai, openai-responses, anthropic, "
                "dashscope, deepseek, gemini, openrouter, vllm, llama.cpp or ollama");
    add_setting(parser, "--model", "NAME", "The model to ask for");
    add_setting(parser, "--base-url", "URL", "In place of the provider's own server");
  }

  /// A flag that is short for --set.
  void add_setting(CLI::App& parser, const std::string& flag, const std::string& type,
                   const std::string& purpose) {
    const auto assign = [this,
                         name = replace_all(flag.substr(2), "-", "_")](const std::string& value) {
      invocation_.flags.emplace_back(name, value);
    };
    parser.add_option_function<std::string>(flag, assign, purpose)->type_name(type);
  }

  void add_assignments(const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.find('=');
      if (equals == std::string::npos) {
        throw Exception(ErrorCode::bad_setting, "--set takes KEY=VALUE, not " + pair);
      }
      invocation_.flags.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
    }
  }

  CLI::App app_{"An actor runtime for LLM agents that fork.", "tine"};
  Invocation invocation_;
  Command command_ = nullptr;
  std::string config_file_;
  std::optional<std::string> app_file_;
};

}  // namespace
}  // namespace tine::cli

int main(int argc, char** argv) {
  using namespace tine;
  try {
    return cli::CommandLine().run(argc, argv);
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    cli::print_error(error);
    // Looked up here, because the command line itself may be what could not be read.
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0) {
      std::ignore = std::puts(dump_json(error_json(error)).c_str());
    }
    const bool is_usage = error.code == ErrorCode::bad_input ||
                          error.code == ErrorCode::bad_setting ||
                          error.code == ErrorCode::key_reused;
    return is_usage ? cli::exit_status::bad_usage : cli::exit_status::run_failed;
  }
}
