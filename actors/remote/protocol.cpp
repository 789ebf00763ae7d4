#include "actors/remote/protocol.hpp"

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/replay/replay.hpp"
#include "llm/simd_json.hpp"

namespace tine::remote {

void Channel::send(Say kind, std::uint64_t executor, std::string_view body) {
  unsent_.push_back(fmt::format("[{},{},{}]", static_cast<int>(kind), executor, body));
  if (unsent_.size() > 1) return;
  loop_.post([self = shared_from_this()] {
    self->line_->send({self->lane_, std::exchange(self->unsent_, {})});
  });
}

Json parse_note(const std::string& text) {
  thread_local simdjson::dom::parser parser;
  return json_of(parser.parse(text).value());
}

bool is_for_worker(const Effect& effect) {
  return replay::id_of(effect) && !std::holds_alternative<SetTimer>(effect);
}

bool leaves_worker(std::span<const Effect> effects, const ToolNames& lacks) {
  return std::ranges::any_of(effects, [&](const Effect& effect) {
    const auto* call = std::get_if<RunTool>(&effect);
    return call != nullptr ? lacks.contains(call->name) : std::holds_alternative<Spawn>(effect);
  });
}

bool needs_go(const Effect& effect, const Application& application) {
  const auto* call = std::get_if<RunTool>(&effect);
  return call != nullptr ? !live::find_tool(application, call->name)->read_only
                         : std::holds_alternative<CallModel>(effect);
}

void forget_answered(std::vector<Effect>& unanswered, const Event& event) {
  const std::optional<EffectId> id = replay::id_of(event);
  std::erase_if(unanswered, [&](const Effect& effect) { return replay::id_of(effect) == id; });
}

}  // namespace tine::remote
