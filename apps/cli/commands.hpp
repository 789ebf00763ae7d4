#pragma once

// Each command returns its exit status, or throws `Exception`.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/flags.hpp"
#include "apps/cli/settings.hpp"
#include "tine/job.hpp"

namespace tine::agents {
struct Definition;
}

namespace tine::eval {
struct CaseSet;
}

namespace tine::cli {

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int run_failed = 1;
inline constexpr int bad_usage = 2;
inline constexpr int check_failed = 3;
inline constexpr int interrupted = 130;
}  // namespace exit_status

/// Empty fields match every turn.
struct TraceFilter {
  std::string user, since, until, text, status, request_id;
};

/// What the command line said.
struct Invocation {
  bool has_flag(std::string_view setting) const {
    return std::ranges::count(flags, setting, &Assignments::value_type::first) > 0;
  }

  Assignments flags;  ///< The settings that were given on the command line.
  Settings settings;
  bool json = false;
  std::shared_ptr<const agents::Definition> app;  ///< Null for the shopping agent.
  std::string app_file;
  std::vector<std::string> approved;
  bool defers_approvals = false;
  std::string call;  ///< That waits for approval.
  std::optional<std::string> edited_arguments;
  std::string reason;
  std::vector<std::string> catalogs;
  std::string text;  ///< The request, the tool's name, the memory or the trace.
  std::string user;
  std::string session;
  std::string trace_copy;
  std::string key;
  std::string strength;
  std::vector<std::string> scope;
  bool all = false;
  std::string request_id;
  TraceFilter filter;
  int request = 0;
  std::string other_trace;
  std::string format;
  std::string item;
  bool current_prompt = false;
  bool live_tools = false;
  bool reruns = false;
  bool is_live = false;
  bool side_effects = false;
  std::size_t live_from = 0;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> seeds;
  std::vector<std::string>
      names;  ///< Files to import, what to remove, traces, or runtimes to join.
  std::vector<std::string> columns;
  std::string platform;
  std::string encoding;
  std::string decimal_mark;
  std::string date;
  bool replace = false;
  std::uint16_t port = 0;
  MockFlags mock;
  load::Options load;
  server::Settings server;
  bool pin = false;
  std::string prompt;  ///< A file, in place of the application's own.
  std::string against;
  std::string kept_traces;
  std::shared_ptr<const eval::CaseSet> cases;
  std::vector<std::string> lacks;
  std::optional<int> executors;
  std::string demands;  ///< A file.
  bool skips_summary = false;
  std::vector<std::string> attached;
  JobOptions job;
};

int ask(const Invocation& invocation);
int chat(const Invocation& invocation);
int map_rows(const Invocation& invocation);
int doctor(const Invocation& invocation);
int catalog_import(const Invocation& invocation);
int catalog_export(const Invocation& invocation);
int catalog_stats(const Invocation& invocation);
int catalog_remove(const Invocation& invocation);
int catalog_rates(const Invocation& invocation);
int session_list(const Invocation& invocation);
int session_show(const Invocation& invocation);
int session_end(const Invocation& invocation);
int session_resume(const Invocation& invocation);
int session_approve(const Invocation& invocation);
int session_deny(const Invocation& invocation);
int session_cancel(const Invocation& invocation);
int turn_list(const Invocation& invocation);
int turn_show(const Invocation& invocation);
int replay_trace(const Invocation& invocation);
int trace_list(const Invocation& invocation);
int trace_show(const Invocation& invocation);
int trace_view(const Invocation& invocation);
int trace_diff(const Invocation& invocation);
int trace_explain(const Invocation& invocation);
int trace_export(const Invocation& invocation);
int memory_list(const Invocation& invocation);
int memory_add(const Invocation& invocation);
int memory_forget(const Invocation& invocation);
int memory_export(const Invocation& invocation);
int prompt_show(const Invocation& invocation);
int prompt_lint(const Invocation& invocation);
int prompt_audit(const Invocation& invocation);
int prompt_calls(const Invocation& invocation);
int evaluate(const Invocation& invocation);
int tool(const Invocation& invocation);
int mock(const Invocation& invocation);
int load_test(const Invocation& invocation);
int serve(const Invocation& invocation);
int work(const Invocation& invocation);
int migrate(const Invocation& invocation);
int simulate(const Invocation& invocation);

}  // namespace tine::cli
