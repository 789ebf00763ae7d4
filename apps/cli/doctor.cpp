// Tries the configured model with a few small calls.

#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "llm/profile.hpp"
#include "net/loop.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/provider.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

struct Diagnosis {
  std::string_view status;  ///< ok, warning or failed.
  std::string detail;
  std::string advice;
};

struct Exam {
  ModelOutcome outcome;
  int pieces = 0;
};

constexpr const char* weather_tool = "get_weather";

History asking(std::string words) {
  return History().with(user_message({text_part(std::move(words))}));
}

class Doctor {
 public:
  explicit Doctor(const Settings& settings)
      : options_(model_options(settings)),
        profile_(llm::profile_for(options_)),
        prefix_{
            "You are being tested. Do as you are asked, in few words.",
            {{weather_tool, "Gives today's weather in a city.",
              Json::parse(R"({"type": "object", "required": ["city"], "additionalProperties": false,
                                  "properties": {"city": {"type": "string"}}})")}}} {
    // A fallback would hide what is wrong with the model itself.
    Settings alone = settings;
    alone.fallback = {};
    alone.request.fallback_model.clear();
    provider_ = make_provider(alone);
  }

  const llm::Profile& profile() const { return profile_; }
  const Usage& usage() const { return usage_; }

  Diagnosis connection() {
    first_ = call(prefix_, asking("Count from one to twelve, in words. Call no tool."));
    if (first_.outcome.error) return failure(*first_.outcome.error);
    if (first_.outcome.reply->content.find("</think>") != std::string::npos)
      return {"failed", "its reasoning is in the answer", "set request.thinks_inline=true"};
    return {"ok", fmt::format("it answered in {:.1f} s",
                              static_cast<double>(first_.outcome.total_us) / 1e6)};
  }

  Diagnosis streaming() {
    if (!first_.outcome.note.empty())
      return {"warning", first_.outcome.note,
              "a reply that is cut off may pass as whole; update the server"};
    if (first_.pieces > 1) return {"ok", fmt::format("the text came in {} pieces", first_.pieces)};
    return {"warning", "the text came all at once",
            "turn off buffering in any proxy; or raise http.idle_timeout_s, for long replies"};
  }

  Diagnosis tools() {
    History history = asking("What is the weather in Oslo? Use the tool.");
    const ModelOutcome asked = call(prefix_, history).outcome;
    if (asked.error) return failure(*asked.error);
    Message reply = asked.reply.value();
    if (reply.calls.empty() && reply.content.find("<tool_call>") != std::string::npos)
      return {"failed", "its call came as text",
              "mend the server's tool parser, or set request.calls_in_text=true"};
    if (reply.calls.empty()) {
      return {"failed", "it called no tool, and said: " + one_line(reply.content, 100),
              "choose a model that is trained for tools; or set request.constrain=schema, and let "
              "the agent require its fork"};
    }
    if (!meets_schema(reply.calls.front()))
      return {"failed", "its call was wrong: " + one_line(reply.calls.front().arguments, 100),
              "check the server's chat template; or set request.constrain=schema, and let the "
              "agent require its fork"};
    for (int number = 0; ToolCall& made : reply.calls) {
      if (made.id.empty()) made.id = fmt::format("call_{}", number++);
    }
    history = history.with(reply);
    for (const ToolCall& made : reply.calls)
      history = history.with(tool_message(made.id, made.name, R"({"celsius":17})"));
    const ModelOutcome told = call(prefix_, history).outcome;
    if (told.error) return failure(*told.error);
    if (was_refused(told))
      return {"warning", "it refused its own reasoning: " + told.retried.front().error.message,
              "set request.send_reasoning=false"};
    if (told.reply->content.find("17") == std::string::npos)
      return {"warning", "it called the tool, but did not use the result",
              "check the server's chat template"};
    return {"ok", "it called a tool, and used the result"};
  }

  Diagnosis schemas() {
    const ModelOutcome outcome =
        call(prefix_, asking("Get the weather in Oslo."), {std::vector<std::string>{weather_tool}})
            .outcome;
    if (outcome.error) return failure(*outcome.error);
    if (was_refused(outcome)) {
      return {"failed", "it refused the constraint: " + outcome.retried.front().error.message,
              "set request.constrain to schema, tool_choice or none"};
    }
    const Message& reply = outcome.reply.value();
    const Json form = member(find_json_object(reply.content), weather_tool);
    if (reply.calls.empty() ? meets_schema({"", weather_tool, dump_json(form)})
                            : meets_schema(reply.calls.front()))
      return {"ok", profile_.constrain == llm::Constrain::none
                        ? "it met a schema, with no constraint"
                        : "a constrained reply met its schema"};
    return {"failed", "its reply missed the schema: " + one_line(reply.content, 100),
            profile_.constrain == llm::Constrain::schema ? "set request.constrain=tool_choice"
                                                         : "set request.constrain=schema"};
  }

  Diagnosis cache() {
    constexpr int usual_least_tokens = 1024;
    const int least = profile_.min_cache_tokens > 0 || !profile_.has_quota
                          ? profile_.min_cache_tokens
                          : usual_least_tokens;
    Prefix padded = prefix_;
    // A line has ten tokens or more.
    for (int line = 0; line < (least / 10) + 20; ++line)
      padded.system += fmt::format("\nLine {} is only here to make the prompt longer.", line);
    Usage last;
    for (int round = 0; round <= profile_.writes_needed; ++round) {
      const ModelOutcome outcome =
          call(padded, asking(fmt::format("Say the number {}.", round))).outcome;
      if (outcome.error) return failure(*outcome.error);
      last = outcome.usage;
    }
    if (last.uncounted_calls > 0)
      return {"warning", "the server counts no tokens",
              "budgets and caps rest on estimates; update the server"};
    if (last.uncounted_cache_calls > 0) {
      return {"warning", "the server does not count cached tokens",
              options_.provider == "vllm" ? "start it with --enable-prompt-tokens-details"
                                          : "its cache may work all the same"};
    }
    const std::string read =
        fmt::format("{} of {} tokens were read from it", last.cached_tokens, last.input_tokens);
    if (last.cached_tokens * 2 > last.input_tokens) return {"ok", read};
    return {"warning", read,
            "set cache.key; or give the model's marker and min_cache_tokens in request.profiles"};
  }

 private:
  static bool meets_schema(const ToolCall& call) {
    return call.name == weather_tool &&
           member(parse_json(call.arguments).value_or(nullptr), "city").is_string();
  }

  static bool was_refused(const ModelOutcome& outcome) {
    return !outcome.retried.empty() &&
           outcome.retried.front().error.message.starts_with("HTTP 4") &&
           outcome.retried.front().error.code == ErrorCode::provider;
  }

  /// Most errors bring their own advice.
  Diagnosis failure(const Error& error) const {
    std::string advice;
    if (error.code == ErrorCode::unreachable) advice = "start the server, or set --base-url";
    if (error.code == ErrorCode::tls) advice = "set http.ca_file";
    if (error.code == ErrorCode::timed_out) advice = "raise http.idle_timeout_s";
    if (error.code == ErrorCode::provider) {
      advice =
          "check --provider and --model; request.extra changes a field that it refuses, "
          "and request.headers adds a header";
      if (!profile_.has_quota) advice = "choose a model whose chat template has tools";
      if (options_.provider == "vllm")
        advice = "start it with --enable-auto-tool-choice and --tool-call-parser";
    }
    return {"failed", error.message, advice};
  }

  Exam call(const Prefix& prefix, History history, ReplyShape shape = {}) {
    constexpr int enough_tokens = 1024;
    net::Loop loop;
    const std::unique_ptr<ModelClient> client = provider_->open(loop, prefix, {});
    Exam exam;
    const auto pending = client->call({.history = std::move(history),
                                       .shape = std::move(shape),
                                       .on_text = [&](std::string_view) { ++exam.pieces; },
                                       .on_done =
                                           [&](ModelOutcome outcome) {
                                             exam.outcome = std::move(outcome);
                                             loop.post([&loop] { loop.stop(); });
                                           },
                                       .output_cap = enough_tokens});
    loop.run();
    usage_ += exam.outcome.usage;
    return exam;
  }

  ProviderOptions options_;
  llm::Profile profile_;
  Prefix prefix_;
  std::shared_ptr<const Provider> provider_;
  Exam first_;
  Usage usage_;
};

int doctor(const Invocation& invocation) {
  if (invocation.settings.provider == "rules")
    throw Exception(ErrorCode::bad_setting, "there is no model to try: pass --provider NAME");
  Settings settings = invocation.settings;
  settings.http.read_every_ms = 0;
  Doctor doctor(settings);
  const llm::Profile& profile = doctor.profile();
  const std::string model = one_line(profile.wire.model);
  if (!invocation.json)
    print_line(fmt::format("{} at {}, as {}", model.empty() ? "The model" : model,
                           net::Url::parse(profile.base_url).authority, profile.wire.dialect));
  Json checks = Json::array();
  bool has_failed = false;
  for (const auto& [name, check] : {std::pair("connection", &Doctor::connection),
                                    {"streaming", &Doctor::streaming},
                                    {"tools", &Doctor::tools},
                                    {"schemas", &Doctor::schemas},
                                    {"cache", &Doctor::cache}}) {
    const auto [status, detail, advice] = (doctor.*check)();
    checks.push_back({{"name", name}, {"status", status}, {"detail", detail}, {"advice", advice}});
    if (!invocation.json) {
      print_line(printable(fmt::format("{:<12}{:<9}{}", name, status, detail)));
      if (!advice.empty()) print_line(fmt::format("{:<21}{}", "", advice));
    }
    has_failed = has_failed || status == "failed";
    if (has_failed && checks.size() == 1) break;
  }
  if (invocation.json) {
    print_json({{"model", model}, {"checks", checks}, {"usage", usage_json(doctor.usage())}});
  } else if (const std::string usage = describe_usage(doctor.usage()); !usage.empty()) {
    print_to_stderr(
        "Tokens: " + usage +
        (profile.tariff.date.empty() ? "" : ", at the prices of " + profile.tariff.date));
  }
  return has_failed ? exit_status::check_failed : exit_status::done;
}

}  // namespace

void add_doctor_command(CLI::App& parent) {
  Command& command = add_command(parent, "doctor", "Try the model with a few small calls", doctor);
  command.add_model_options();
  command.add_app_option();
}

}  // namespace tine::cli
