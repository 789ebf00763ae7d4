#include <fmt/format.h>

#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/shopping.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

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

std::vector<Statement> statements_in(const Invocation& invocation) {
  std::vector<Statement> statements = invocation.key.empty()
                                          ? stances_in(invocation.text, invocation.settings)
                                          : std::vector<Statement>{{.key = invocation.key}};
  if (statements.empty()) {
    throw Exception(ErrorCode::bad_input,
                    "found no like or dislike in that; say \"I hate plastic\", or give --key "
                    "dislike:material:plastic");
  }
  for (Statement& statement : statements) {
    if (!invocation.text.empty()) statement.text = invocation.text;
    if (!invocation.strength.empty()) statement.hard = invocation.strength == "hard";
    if (!invocation.scope.empty()) statement.scope = invocation.scope;
  }
  return statements;
}

int report(const Invocation& invocation, const std::string& verb,
           const std::vector<std::string>& keys) {
  if (invocation.json) return print_json({{verb, keys}});
  print_line(fmt::format("{}: {}", verb, fmt::join(keys, ", ")));
  return exit_status::done;
}

}  // namespace

int memory_list(const Invocation& invocation) {
  const Json memory = open_data(invocation.settings)->memory(invocation.user);
  if (invocation.json) return print_json(memory);
  const std::vector<std::string> lines = lines_of(memory);
  for (const std::string& line : lines) print_line(printable(line));
  if (lines.empty()) print_line("Nothing is remembered.");
  if (const int waiting = memory["sessions_to_curate"]; waiting > 0) {
    print_line(fmt::format("Sessions that the curator has yet to read: {}.", waiting));
  }
  return exit_status::done;
}

int memory_add(const Invocation& invocation) {
  const std::vector<Statement> statements = statements_in(invocation);
  const auto runtime = open_data(invocation.settings);
  std::vector<std::string> keys;
  keys.reserve(statements.size());
  for (const Statement& statement : statements) {
    keys.push_back(runtime->remember(invocation.user, statement));
  }
  return report(invocation, "remembered", keys);
}

int memory_forget(const Invocation& invocation) {
  if (invocation.all == !invocation.key.empty()) {
    throw Exception(ErrorCode::bad_input, "name one key to forget, or --all for the whole user");
  }
  const auto runtime = open_data(invocation.settings);
  if (invocation.all) {
    runtime->forget_user(invocation.user);
    return report(invocation, "forgotten", {"all memory, sessions and traces"});
  }
  const std::vector<std::string> keys = runtime->forget(invocation.user, invocation.key);
  if (keys.empty()) {
    throw Exception(ErrorCode::bad_input,
                    "no entry matches " + invocation.key + " (see tine memory list)");
  }
  return report(invocation, "forgotten", keys);
}

int memory_export(const Invocation& invocation) {
  return print_json(open_data(invocation.settings)->export_memory(invocation.user));
}

}  // namespace tine::cli
