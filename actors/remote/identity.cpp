#include "actors/remote/identity.hpp"

#include <fmt/format.h>

#include "actors/remote/protocol.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "trace/difference.hpp"
#include "trace/encoder.hpp"

namespace tine::remote {
namespace {

constexpr std::size_t shown_bytes = 110;

std::string both(std::string_view what, const Json& runtime, const Json& worker) {
  const auto show = [](const Json& json) {
    if (json.is_null()) return std::string("none");
    return one_line(json.is_string() ? json.get<std::string>() : dump_json(json), shown_bytes);
  };
  return fmt::format("{} differs: the runtime has {}, and the worker {}", what, show(runtime),
                     show(worker));
}

/// Goes down to the first member that differs.
std::string first_member(const std::string& path, const Json& runtime, const Json& worker) {
  if (!runtime.is_object() || !worker.is_object()) return both(path, runtime, worker);
  for (const Json* side : {&runtime, &worker}) {
    for (const auto& [name, value] : side->items()) {
      if (member(runtime, name) != member(worker, name))
        return first_member(fmt::format("{}.{}", path, name), member(runtime, name),
                            member(worker, name));
    }
  }
  return both(path, runtime, worker);
}

}  // namespace

std::string data_version(const Application& application) {
  return application.data_version ? to_utf8(application.data_version()) : "";
}

Json identity_of(const Application& assembled, const Blueprint& blueprint, double silence_s) {
  Json policy = Json::parse(trace::encode(blueprint.policy));
  Json tools;
  Json order;
  for (std::size_t at = 0; const auto& [name, description, parameters] : blueprint.prefix.tools) {
    Json& tool = tools[name] = policy["tools"][at++];
    tool.update({{"description", description}, {"parameters", parameters}});
    order.push_back(name);
  }
  policy.erase("tools");
  // These size a process, and no machine reads them.
  policy["limits"].erase("turns_in_flight");
  policy["limits"].erase("queued_tools");
  if (const auto& documents = assembled.documents)
    policy["documents"] = {{"version", documents->version}, {"min_score", documents->min_score}};
  policy["model"] = Json::parse(trace::encode(blueprint.model));
  policy["tool_order"] = order;
  policy["cluster"]["silence_s"] = silence_s;
  return {{"protocol", protocol_version},
          {"behaviour", behaviour_version},
          {"tools", tools},
          {"prompt", blueprint.prefix.system},
          {"settings", policy},
          {"data", data_version(assembled)}};
}

std::optional<std::string> difference(const Json& runtime, const Json& worker) {
  const auto differs = [&](const char* part) { return runtime.at(part) != member(worker, part); };
  for (const char* part : {"protocol", "behaviour"}) {
    if (differs(part))
      return both(fmt::format("the {} version", part), runtime[part], member(worker, part));
  }
  if (differs("tools")) return first_member("tools", runtime["tools"], member(worker, "tools"));
  if (differs("prompt")) {
    const trace::Difference at =
        trace::first_difference(text_member(runtime, "prompt"), text_member(worker, "prompt"));
    return both(fmt::format("the prefix, at byte {} of its prompt,", at.offset), at.first,
                at.second);
  }
  if (differs("settings"))
    return first_member("settings", runtime["settings"], member(worker, "settings"));
  if (differs("data")) return both("the data's version", runtime["data"], member(worker, "data"));
  return std::nullopt;
}

}  // namespace tine::remote
