#include "bench/mock/standard_turn.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "actors/live/make_blueprint.hpp"
#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "tine/stand_in.hpp"

namespace tine::bench {
namespace {

std::string filler(std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += "Check each claim against a \"source\" before you use it.\n";
  return text.substr(0, bytes);
}

Json search_result() {
  Json hits = Json::array();
  for (int i = 0; i < 10; ++i) {
    hits.push_back({{"id", fmt::format("hit:{}", i)}, {"title", filler(160)}, {"score", 100 - i}});
  }
  return {{"hits", hits}};
}

int forks_asked_for(std::string_view words) {
  constexpr int most = 100'000;
  int forks = 5;
  words.remove_prefix(std::min(words.find_first_of("123456789"), words.size()));
  std::from_chars(words.data(), words.data() + words.size(), forks);
  return std::min(forks, most);
}

Message call(std::string_view tool, const Json& arguments) {
  return {.calls = {{.name = std::string(tool), .arguments = dump_json(arguments)}}};
}

}  // namespace

Application standard_application(bool search_blocks) {
  Application application{.prompt = filler(std::size_t{20} * 1024)};
  const Json parameters{{"type", "object"},
                        {"properties", {{"query", {{"type", "string"}}}}},
                        {"required", {"query"}}};
  for (int i = 0; i < 9; ++i) {  // parallel_dispatch is the tenth.
    application.tools.push_back(
        {.name = i == 0 ? std::string(standard_search_tool) : fmt::format("unused_{}", i),
         .description = filler(450),
         .parameters = parameters,
         .run = [result = search_result()](const Json&, const ToolContext&) { return result; },
         .read_only = true,
         .is_search = true,
         .blocking = search_blocks});
  }
  const auto count = [](const TurnView& turn) { return Json(turn.forks.size()); };
  application.merge_steps = {{.name = "count", .run = count, .blocking = search_blocks}};
  return application;
}

Json standard_turn_json() {
  const Prefix prefix = live::make_blueprint(standard_application(false), {}, {}, {}).prefix;
  Json tools = Json::array();
  for (const auto& [name, description, parameters] : prefix.tools)
    tools.push_back({{"name", name}, {"description", description}, {"parameters", parameters}});
  return {{"system", prefix.system}, {"tools", tools}, {"search_result", search_result()}};
}

Message standard_reply(const History& history, const std::vector<std::string>& tools) {
  if (const auto brief = quoting_brief(history)) return *brief;
  const Message& last = history.back();
  if (last.tool == dispatch_tool) return {.content = filler(200)};
  const auto demand = last.role == Role::user ? read_tag(last.content, demand_tag) : std::nullopt;
  if (demand && std::ranges::count(tools, standard_search_tool) > 0) {
    return call(standard_search_tool, {{"query", text_member(*demand, "task")}});
  }
  if (demand || last.role == Role::tool || std::ranges::count(tools, dispatch_tool) == 0) {
    return {.content = filler(80)};
  }
  Json demands = Json::array();
  for (int i = 0, forks = forks_asked_for(words_after_tags(last.content)); i < forks; ++i) {
    demands.push_back({{"task", fmt::format("look into part {} of the question", i)}});
  }
  return call(dispatch_tool, {{"demands", demands}});
}

}  // namespace tine::bench
