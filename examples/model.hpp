#pragma once

// The examples' model: the one that `PROGRAM PROVIDER [MODEL [BASE_URL]]` names, or else a script.

#include <cstdlib>
#include <string>
#include <vector>

#include <tine/providers.hpp>

/// Forks once for each task. Each executor passes its task to `tool` as `parameter` and reports
/// what it returned, and the answer lists those reports.
inline tine::Message follow_script(const tine::History& history, const std::string& tool,
                                   const std::string& parameter,
                                   const std::vector<std::string>& tasks) {
  using tine::Json;
  const tine::Message& last = history.back();
  if (last.tool == tool) return {.content = last.content};
  if (last.tool == "parallel_dispatch") {
    std::string answer;
    for (const Json result = Json::parse(last.content); const Json& fork : result.at("forks")) {
      answer.append(answer.empty() ? "" : "\n").append(fork.at("demand").value("task", ""));
      answer.append(": ").append(fork.value("result", "no result"));
    }
    return {.content = answer};
  }
  if (const std::string tag = "<demand>"; last.content.starts_with(tag)) {
    const Json demand =
        Json::parse(last.content.substr(tag.size(), last.content.rfind('<') - tag.size()));
    return {.calls = {{.name = tool, .arguments = Json{{parameter, demand.at("task")}}.dump()}}};
  }
  Json demands;
  for (const std::string& task : tasks) demands.push_back({{"task", task}});
  return {.calls = {{.name = "parallel_dispatch", .arguments = Json{{"demands", demands}}.dump()}}};
}

inline std::shared_ptr<const tine::Provider> named_model(int argc, char** argv) {
  const char* key = std::getenv("TINE_API_KEY");  // NOLINT(concurrency-mt-unsafe): no threads yet.
  return tine::http_provider({.provider = argv[1],
                              .base_url = argc > 3 ? argv[3] : "",
                              .model = argc > 2 ? argv[2] : "",
                              .api_key = key != nullptr ? key : ""});
}

inline std::shared_ptr<const tine::Provider> example_model(int argc, char** argv,
                                                           const std::string& tool,
                                                           const std::string& parameter,
                                                           const std::vector<std::string>& tasks) {
  if (argc > 1) return named_model(argc, argv);
  return tine::scripted_provider(
      [=](const tine::History& history) { return follow_script(history, tool, parameter, tasks); });
}
