#include <fmt/format.h>

#include "actors/live/assembly.hpp"
#include "actors/live/make_blueprint.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/prompt_version.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "apps/cli/window_chart.hpp"
#include "llm/profile.hpp"
#include "memory/curation.hpp"
#include "prompts/brief.hpp"
#include "prompts/budget.hpp"
#include "prompts/words.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "trace/timeline.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;

struct PromptFlags {
  std::string prompt;  ///< A file, in place of the application's own.
};

struct PromptShowFlags : PromptFlags {
  std::string text;
  std::string user;
  std::string session;
  bool is_full = false;
};

struct PromptAuditFlags : PromptFlags {
  std::vector<std::string> traces;
};

/// The application as it would run.
struct Subject {
  Subject(const Invocation& invocation, const PromptFlags& flags)
      : given(with_prompt(make_application(invocation, Catalogue::optional), invocation,
                          flags.prompt)),
        assembled(live::assemble(given.application, invocation.settings.context)),
        blueprint(live::make_blueprint(assembled, invocation.settings.limits, {},
                                       invocation.settings.context)) {}

  PromptVersion given;
  Application assembled;
  Blueprint blueprint;
};

/// Runs the hooks and the search for passages, but no model and no tool.
History first_request(const Subject& subject, const Invocation& invocation,
                      const PromptShowFlags& flags) {
  History request;
  const auto note = [&](const History& history) -> Message {
    request = history;
    throw Exception(ErrorCode::cancelled, "no model is called");
  };
  Runtime runtime(subject.given.application, {.provider = scripted_provider(note),
                                              .limits = invocation.settings.limits,
                                              .memory = {.curate = false},
                                              .context = invocation.settings.context});
  const TurnResult result = runtime.run({.text = flags.text, .user = flags.user});
  if (request.empty() && result.error) throw Exception(result.error->code, result.error->message);
  return request;
}

WindowChart last_request_of(const Invocation& invocation, const PromptShowFlags& flags) {
  const trace::Timeline timeline =
      with_trace(find_trace(invocation.settings, flags.session), trace::read_timeline);
  const trace::Span* last = nullptr;
  for (const trace::TurnRun& turn : timeline.turns) {
    for (const auto& [id, agent] : turn.agents) {
      for (const trace::Span& span : agent.spans) {
        if (agent.role != "executor" && span.request > (last != nullptr ? last->request : 0))
          last = &span;
      }
    }
  }
  if (last == nullptr) throw Exception(ErrorCode::bad_input, "the session has made no request");
  return {*last->blueprint, last->history, last->facts ? last->facts->version : ""};
}

std::vector<FoundTrace> trace_files(const Invocation& invocation, const PromptAuditFlags& flags) {
  std::vector<FoundTrace> files;
  for (const std::string& name : flags.traces) {
    if (std::error_code ignored; !fs::is_directory(name, ignored)) {
      files.push_back(find_trace(invocation.settings, name));
      continue;
    }
    const fs::path inner = fs::path(name) / "traces";
    for (const fs::path& file :
         fs::directory_iterator(fs::is_directory(inner) ? inner : fs::path(name))) {
      if (file.extension() == ".jsonl" && !fs::is_empty(file)) files.push_back({file});
    }
  }
  if (files.empty() && !flags.traces.empty())
    throw Exception(ErrorCode::bad_input, "--traces names no trace");
  return files;
}

/// From the replies, so that it also counts calls that start no tool or were refused.
class CallCounter final : public trace::Visitor {
 public:
  void on_start(const std::string& /*session*/, const std::string& /*user*/) override {}
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}
  void on_step(const trace::RecordedStep& step) override {
    for (const Effect& effect : step.effects()) {
      if (const auto* run = std::get_if<RunTool>(&effect)) ++runs_[run->name];
    }
    const auto* finished = std::get_if<ModelFinished>(&step.event);
    if (finished == nullptr || !finished->outcome.reply) return;
    for (const ToolCall& call : finished->outcome.reply->calls) ++requests_[call.name];
  }

  /// A first search runs unasked, and a dispatch or an answer is asked for and runs no tool.
  int calls(const std::string& tool) { return std::max(runs_[tool], requests_[tool]); }

 private:
  std::map<std::string, int> runs_;
  std::map<std::string, int> requests_;
};

Json overlaps_of(const std::vector<ToolSchema>& tools) {
  constexpr double alike = 0.5;
  const auto outline = [](const ToolSchema& tool) {
    std::string text = tool.name + ' ' + tool.description;
    for (const auto& parameter : member(tool.parameters, "properties").items())
      text.append(" ") += parameter.key();
    return text;
  };
  Json overlaps = Json::array();
  for (auto first = tools.begin(); first != tools.end(); ++first) {
    for (auto second = first + 1; second != tools.end(); ++second) {
      if (const double shared = prompts::similarity(outline(*first), outline(*second));
          shared >= alike)
        overlaps.push_back(
            {{"tools", Json::array({first->name, second->name})}, {"similarity", shared}});
    }
  }
  return overlaps;
}

Json call_sites(const Subject& subject, const Settings& settings) {
  const Limits& limits = settings.limits;
  const Application& application = subject.assembled;
  Json sites = Json::array();
  const auto add = [&](std::string_view name, std::string_view prompt, std::string_view adds,
                       const std::string& trigger) {
    sites.push_back({{"name", name}, {"prompt", prompt}, {"adds", adds}, {"trigger", trigger}});
  };
  add("main agent", "shared", "the conversation",
      fmt::format("a user's message, or its tools' results; at most {} times a turn",
                  limits.turn_steps));
  add("executor", "shared",
      application.fork_mode == ForkMode::inherit ? "the conversation and its demand" : "its demand",
      fmt::format("a demand of {}, or its tools' results; at most {} times each", dispatch_tool,
                  limits.executor_steps));
  if (!application.merge_steps.empty())
    add("merge", "shared", "the conversation and the forks' results", "the end of a fork round");
  const prompts::Budget budget(settings.context);
  add("compaction", "shared",
      "the older turns, and: " +
          prompts::brief_request(subject.blueprint.policy.context->compaction_prompt,
                                 budget.brief_tokens())
              .content,
      (budget.has_window()
           ? fmt::format("a request of over {} tokens that eviction cannot shorten enough, or ",
                         budget.trigger())
           : "") +
          "the provider's overflow error");
  if (!application.memory) return sites;
  const MemoryOptions& memory = settings.memory;
  add("curator: learn", "curator", "the user's new messages",
      fmt::format("the end of a named user's session, or {} s of idleness", memory.idle_s));
  add("curator: cluster", "curator", "notes to sum up",
      fmt::format("{} new notes in a layer", memory.layer_batch));
  if (!application.memory->dimensions.empty())
    add("curator: score", "curator", "the profile and new topics", "each new batch of topics");
  return sites;
}

int prompt_show(const Invocation& invocation, const PromptShowFlags& flags) {
  const WindowChart chart = [&]() -> WindowChart {
    if (!flags.session.empty()) return last_request_of(invocation, flags);
    const Subject subject(invocation, flags);
    return {subject.blueprint,
            flags.text.empty() ? History() : first_request(subject, invocation, flags),
            live::context_version(subject.assembled, subject.blueprint)};
  }();
  if (invocation.json) return print_json(chart.to_json(flags.is_full));
  print_line(printable(chart.draw(flags.is_full)));
  return exit_status::done;
}

int prompt_lint(const Invocation& invocation, const PromptFlags& flags) {
  const Subject subject(invocation, flags);
  Json problems = Json::array();
  auto found = prompts::lint(subject.blueprint, subject.assembled.sections, subject.given.rules);
  if (const Settings& settings = invocation.settings; settings.provider != "rules") {
    const llm::Profile profile = llm::profile_for(model_options(settings));
    const Prefix& prefix = subject.blueprint.prefix;
    if (profile.max_tools > 0 && std::ssize(prefix.tools) > profile.max_tools)
      found.push_back(
          {"tools", fmt::format("there are {}, and {} takes at most {}", prefix.tools.size(),
                                profile.wire.model, profile.max_tools)});
    // A short prompt is no fault.
    const PartSizes sizes = prompts::sizes_of(prefix);
    if (const std::int64_t tokens = sizes.instructions + sizes.tools;
        tokens < profile.min_cache_tokens)
      print_notice(fmt::format("the prefix has about {} tokens, and {} caches none below {}",
                               tokens, profile.wire.model, profile.min_cache_tokens));
  }
  for (const auto& [rule, message] : found) {
    problems.push_back({{"rule", rule}, {"message", message}});
    if (!invocation.json) print_line(fmt::format("{}: {}", rule, one_line(message)));
  }
  if (invocation.json) print_json({{"problems", problems}});
  if (!invocation.json && problems.empty()) print_line("No problems.");
  return problems.empty() ? exit_status::done : exit_status::check_failed;
}

int prompt_audit(const Invocation& invocation, const PromptAuditFlags& flags) {
  std::vector<ToolSchema> tools = Subject(invocation, flags).blueprint.prefix.tools;
  std::ranges::stable_sort(tools, std::greater(), prompts::tokens_of);
  const std::vector<FoundTrace> files = trace_files(invocation, flags);
  CallCounter counter;
  for (const FoundTrace& file : files) {
    require_agent_of(file, invocation);
    with_trace(file, [&](std::istream& stream) { trace::read(stream, counter); });
  }
  Json rows = Json::array();
  std::vector<std::string> unused;
  std::string table = "Tokens  Calls  Tool";
  for (const ToolSchema& tool : tools) {
    const Json calls = files.empty() ? Json() : Json(counter.calls(tool.name));
    if (calls == 0) unused.push_back(tool.name);
    rows.push_back({{"name", tool.name}, {"tokens", prompts::tokens_of(tool)}, {"calls", calls}});
    table += fmt::format("\n{:>6}  {:>5}  {}", prompts::tokens_of(tool),
                         files.empty() ? "-" : calls.dump(), tool.name);
  }
  const Json overlaps = overlaps_of(tools);
  if (invocation.json) {
    return print_json({{"tools", rows},
                       {"overlaps", overlaps},
                       {"never_called", unused},
                       {"traces", files.size()}});
  }
  print_line(table + (overlaps.empty() ? "\n\nNo two tools overlap." : "\n"));
  for (const Json& overlap : overlaps) {
    print_line(fmt::format("{} share {:.0f}% of their words.",
                           fmt::join(overlap["tools"].get<std::vector<std::string>>(), " and "),
                           100 * overlap["similarity"].get<double>()));
  }
  print_line(files.empty()
                 ? "To count calls, pass --traces PATH."
                 : fmt::format("Never called in {} traces: {}", files.size(),
                               unused.empty() ? "none" : fmt::to_string(fmt::join(unused, ", "))));
  return exit_status::done;
}

int prompt_calls(const Invocation& invocation, const PromptFlags& flags) {
  const Subject subject(invocation, flags);
  const Json sites = call_sites(subject, invocation.settings);
  std::map<std::string, Prefix> prefixes{{"shared", subject.blueprint.prefix}};
  if (subject.assembled.memory) prefixes["curator"] = memory::curator_prefix();
  Json texts;
  for (const auto& [name, prefix] : prefixes) texts[name] = prefix.system;
  if (invocation.json) return print_json({{"calls", sites}, {"prompts", texts}});
  for (const Json& site : sites) {
    const PartSizes sizes = prompts::sizes_of(prefixes.at(site["prompt"]));
    print_line(fmt::format("{}\n  when:   {}\n  prompt: the {} prefix of {} tokens, then {}",
                           text_member(site, "name"), text_member(site, "trigger"),
                           text_member(site, "prompt"), sizes.instructions + sizes.tools,
                           one_line(text_member(site, "adds"), 1000)));
  }
  return exit_status::done;
}

}  // namespace

void add_prompt_commands(CLI::App& parent) {
  CLI::App& group = add_group(parent, "prompt", "Show and check what the model reads");
  const auto command = [&](const std::string& name, const std::string& purpose, auto run) -> auto& {
    auto& added = add_command(group, name, purpose, run);
    added.add_catalog_options();
    added.add_app_option();
    add_prompt_option(added, added.flags.prompt);
    return added;
  };
  auto& show = command("show", "Draw the window, with tokens for each part", prompt_show);
  auto* text = show.add_option("TEXT", show.flags.text, "With this as a first request");
  show.add_option("--user", show.flags.user, "Who is asking")->type_name("ID")->needs(text);
  show.add_option("--session", show.flags.session, "Or its last request, as recorded")
      ->type_name("ID")
      ->excludes(text, "--prompt");
  show.add_flag("--full", show.flags.is_full, "Also print the texts");

  command("lint", "Check blocks, phrases, repeats and references", prompt_lint);
  auto& audit = command("audit", "Give each tool's cost, overlaps and use", prompt_audit);
  audit.add_option("--traces", audit.flags.traces, "Count calls in these files or folders")
      ->type_name("PATH");
  command("calls", "List each place where a model is called", prompt_calls);
}

}  // namespace tine::cli
