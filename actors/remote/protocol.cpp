#include "actors/remote/protocol.hpp"

#include <fmt/format.h>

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

}  // namespace tine::remote
