#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/shopping.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

struct MemoryFlags {
  std::string user;
};

struct MemoryAddFlags : MemoryFlags {
  std::string text;
  std::string key;
  std::string strength;
  std::vector<std::string> scope;
};

struct MemoryForgetFlags : MemoryFlags {
  std::string key;
  bool all = false;
};

std::string entry_line(const Json& entry) {
  const auto scope = entry["scope"].get<std::vector<std::string>>();
  return fmt::format("  {:<32} {:<4}  {}  \"{}\"{}", text_member(entry, "key"),
                     text_member(entry, "strength"), text_member(entry, "time").substr(0, 10),
                     text_member(entry, "quote"),
                     scope.empty() ? "" : fmt::format("  only for {}", fmt::join(scope, ", ")));
}

std::vector<std::string> lines_of(const Json& memory) {
  std::vector<std::string> lines;
  for (const std::string section : {"preferences", "facts", "agreements", "important",
                                    "broad_themes", "themes", "topics", "profile"}) {
    if (memory[section].empty()) continue;
    lines.push_back(replace_all(section, "_", " ") + ':');
    for (const auto& [name, entry] : memory[section].items()) {
      if (entry.contains("key")) {
        lines.push_back(entry_line(entry));
      } else if (entry.contains("score")) {
        lines.push_back(fmt::format("  {} {} of 100: {}", name, entry.value("score", 0),
                                    text_member(entry, "reason")));
      } else {
        lines.push_back(fmt::format("  {}  {}", text_member(entry, "time").substr(0, 10),
                                    text_member(entry, "text")));
      }
    }
  }
  return lines;
}

std::vector<Statement> statements_in(const MemoryAddFlags& flags, const Settings& settings) {
  std::vector<Statement> statements = flags.key.empty()
                                          ? stances_in(flags.text, settings)
                                          : std::vector<Statement>{{.key = flags.key}};
  if (statements.empty()) {
    throw Exception(ErrorCode::bad_input,
                    "found no like or dislike in that; say \"I hate plastic\", or give --key "
                    "dislike:material:plastic");
  }
  for (Statement& statement : statements) {
    if (!flags.text.empty()) statement.text = flags.text;
    if (!flags.strength.empty()) statement.hard = flags.strength == "hard";
    if (!flags.scope.empty()) statement.scope = flags.scope;
  }
  return statements;
}

int report(const Invocation& invocation, const std::string& verb,
           const std::vector<std::string>& keys) {
  if (invocation.json) return print_json({{verb, keys}});
  print_line(fmt::format("{}: {}", verb, fmt::join(keys, ", ")));
  return exit_status::done;
}

int memory_list(const Invocation& invocation, const MemoryFlags& flags) {
  const Json memory = open_data(invocation.settings)->memory(flags.user);
  if (invocation.json) return print_json(memory);
  const std::vector<std::string> lines = lines_of(memory);
  for (const std::string& line : lines) print_line(printable(line));
  if (lines.empty()) print_line("Nothing is remembered.");
  if (const int waiting = memory["sessions_to_curate"]; waiting > 0) {
    print_line(fmt::format("Sessions that the curator has yet to read: {}.", waiting));
  }
  return exit_status::done;
}

int memory_add(const Invocation& invocation, const MemoryAddFlags& flags) {
  const std::vector<Statement> statements = statements_in(flags, invocation.settings);
  const auto runtime = open_data(invocation.settings);
  std::vector<std::string> keys;
  keys.reserve(statements.size());
  for (const Statement& statement : statements) {
    keys.push_back(runtime->remember(flags.user, statement));
  }
  return report(invocation, "remembered", keys);
}

int memory_forget(const Invocation& invocation, const MemoryForgetFlags& flags) {
  if (flags.all == !flags.key.empty()) {
    throw Exception(ErrorCode::bad_input, "name one key to forget, or --all for the whole user");
  }
  const auto runtime = open_data(invocation.settings);
  if (flags.all) {
    runtime->forget_user(flags.user);
    return report(invocation, "forgotten", {"all memory, sessions and traces"});
  }
  const std::vector<std::string> keys = runtime->forget(flags.user, flags.key);
  if (keys.empty()) {
    throw Exception(ErrorCode::bad_input,
                    "no entry matches " + flags.key + " (see tine memory list)");
  }
  return report(invocation, "forgotten", keys);
}

int memory_export(const Invocation& invocation, const MemoryFlags& flags) {
  return print_json(open_data(invocation.settings)->export_memory(flags.user));
}

}  // namespace

void add_memory_commands(CLI::App& parent) {
  CLI::App& group = add_group(parent, "memory", "See and edit what is remembered of a user");
  const auto command = [&](const std::string& name, const std::string& purpose, auto run) -> auto& {
    auto& added = add_command(group, name, purpose, run);
    added.add_option("--user", added.flags.user, "Whose memory")->type_name("ID")->required();
    return added;
  };
  command("list", "List entries, themes and the profile", memory_list);
  command("export", "Print all that is stored of the user, as JSON", memory_export);

  auto& add = command("add", "Remember something", memory_add);
  add.add_option("TEXT", add.flags.text, "Such as \"I hate plastic\"");
  add.add_option("--key", add.flags.key, "Such as dislike:material:plastic");
  add.add_option("--strength", add.flags.strength)->check(CLI::IsMember({"hard", "soft"}));
  add.add_option("--scope", add.flags.scope, "A kind of product; repeatable")
      ->allow_extra_args(false);

  auto& forget = command("forget", "Erase an entry, or the user", memory_forget);
  forget.add_option("KEY", forget.flags.key, "An entry's key, or a word such as plastic");
  forget.add_flag("--all", forget.flags.all, "Erase the user's memory, sessions and traces");
}

}  // namespace tine::cli
