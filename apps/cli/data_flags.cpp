// The flags of the commands that look at or change what is stored.

#include <algorithm>

#include "apps/cli/command_line.hpp"

namespace tine::cli {

void CommandLine::add_catalog_commands(CLI::App& group) {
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
  import.add_option("--encoding", invocation_.encoding, "Such as windows-1251")->type_name("NAME");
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
  CLI::App& rates = add_command(group, "rates", "Read exchange rates, or list them", catalog_rates);
  rates.add_option("FILE", invocation_.names,
                   "The ECB's file, or a table of currency, rate, base and date");
  add_setting(rates, "--currency", "CODE", "The base of a table that names none (USD)");
  rates.add_option("--date", invocation_.date, "Of a table that names none (today)");
}

void CommandLine::add_session_commands(CLI::App& group) {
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

void CommandLine::add_turn_commands(CLI::App& group) {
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

CLI::App& CommandLine::add_trace_argument(CLI::App& parser) {
  parser.add_option("TRACE", invocation_.text, "A trace file, or a session's id")->required();
  return parser;
}

void CommandLine::add_trace_commands(CLI::App& group) {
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
  CLI::App& list = add_command(group, "list", "List the recorded turns, oldest first", trace_list);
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
  CLI::App& view = add_command(group, "view", "Serve the viewer, for reading alone", trace_view);
  view.add_option("PLACE", invocation_.text,
                  "A folder, a trace file, a job's output or a session's id");
  view.add_option("--port", invocation_.port, "0, the default, picks a free one")->type_name("N");
  CLI::App& explain =
      add_trace_argument(add_command(group, "explain", "Say what removed an item", trace_explain));
  explain.add_option("--item", invocation_.item)->type_name("ID")->required();
  add_catalog_options(explain);
  add_trace_argument(add_command(group, "diff", "Compare two runs", trace_diff))
      .add_option("OTHER", invocation_.other_trace)
      ->required();
  add_trace_argument(add_command(group, "export", "Print a trace for another viewer", trace_export))
      .add_option("--format", invocation_.format,
                  "OpenTelemetry (the default), Chrome for Perfetto, or the viewer as one page")
      ->check(CLI::IsMember({"otel", "chrome", "html"}));
}

void CommandLine::add_memory_commands(CLI::App& group) {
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

}  // namespace tine::cli
