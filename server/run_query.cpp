#include "server/run_query.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "protocols/result_json.hpp"
#include "protocols/text.hpp"
#include "tine/phrases.hpp"

namespace tine::server {
namespace {

/// The first is the default.
std::string choice_in(const Request& request, const std::string& name,
                      std::initializer_list<std::string_view> choices) {
  std::string given = request.parameter(name);
  if (given.empty()) return std::string(*choices.begin());
  if (std::ranges::count(choices, given) > 0) return given;
  throw Refusal(400, "bad_input",
                fmt::format("{} must be one of: {}", name, fmt::join(choices, ", ")));
}

std::size_t count_in(const Request& request, const std::string& name, std::size_t usual,
                     std::size_t most) {
  const std::string given = request.parameter(name);
  if (given.empty()) return usual;
  std::size_t count = 0;
  const auto [end, problem] = std::from_chars(given.data(), given.data() + given.size(), count);
  if (problem == std::errc() && end == given.data() + given.size() && count <= most) return count;
  throw Refusal(400, "bad_input", fmt::format("{} must be a number from 0 to {}", name, most));
}

bool is_shown_as(const ListedRun& run, std::string_view show) {
  const auto is = [&](std::initializer_list<std::string_view> statuses) {
    return std::ranges::count(statuses, run.status) > 0;
  };
  if (show == "problems")
    return run.failed > 0 || is({"failed", "partial", "unfinished", "unreadable"});
  if (show == "open") return is({"running", "needs_input", "needs_approval"});
  return show == "all" || run.kind == "job";
}

Json listed_json(const ListedRun& run) {
  return {{"kind", run.kind},
          {"id", run.id},
          {"turn", run.turn},
          {"session", run.session},
          {"user", run.user},
          {"text", run.text},
          {"status", run.status},
          {"error", run.error},
          {"unix_ms", run.unix_ms},
          {"us", run.us},
          {"usage", usage_json(run.usage)},
          {"parts", run.parts},
          {"finished", run.finished},
          {"failed", run.failed}};
}

}  // namespace

RunQuery::RunQuery(const Request& request)
    : group(request.parameter("in")),
      show(choice_in(request, "show", {"all", "problems", "open", "jobs"})),
      order(choice_in(request, "order", {"newest", "oldest", "slowest", "dearest", "failures"})),
      offset(count_in(request, "offset", 0, 1'000'000'000)),
      limit(count_in(request, "limit", 50, 1000)) {
  std::istringstream search(normalised(to_utf8(request.parameter("q"))));
  words.assign(std::istream_iterator<std::string>(search), {});
}

Json RunQuery::answer(std::vector<const ListedRun*> runs) const {
  std::erase_if(runs, [this](const ListedRun* run) {
    return !is_shown_as(*run, show) || !std::ranges::all_of(words, [run](const std::string& word) {
      return word == run->status || run->words.find(word) != std::string::npos;
    });
  });
  std::ranges::sort(runs, std::greater(), [this](const ListedRun* run) {
    const double first = order == "slowest"    ? static_cast<double>(run->us)
                         : order == "dearest"  ? run->usage.cost.value_or(0)
                         : order == "failures" ? static_cast<double>(run->failed)
                                               : 0;
    return std::tuple(first, order == "oldest" ? -run->unix_ms : run->unix_ms,
                      std::string_view(run->id), std::string_view(run->turn));
  });
  Json page = Json::array();
  for (std::size_t at = offset; at < std::min(runs.size(), offset + limit); ++at)
    page.push_back(listed_json(*runs[at]));
  return {{"runs", std::move(page)}, {"matches", runs.size()}};
}

Json group_json(const ListedRun& group) {
  constexpr std::size_t causes_named = 8;
  std::vector<CauseCounts::mapped_type> causes;
  causes.reserve(group.causes.size());
  for (const auto& [pattern, cause] : group.causes) causes.push_back(cause);
  std::ranges::sort(causes, std::greater());
  causes.resize(std::min(causes.size(), causes_named));
  Json json = listed_json(group);
  json["more_causes"] = group.causes.size() - causes.size();
  json["causes"] = Json::array();
  for (const auto& [count, message] : causes)
    json["causes"].push_back({{"count", count}, {"message", message}});
  return json;
}

}  // namespace tine::server
