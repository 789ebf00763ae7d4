#pragma once

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tine/message.hpp"

namespace tine::llm {

/// A message from the user's code as a reply. Requests and traces hold nothing but valid UTF-8.
inline Message as_reply(Message message) {
  const auto object_or_nothing = [](const std::string& opaque) {
    const Json json = opaque.empty() ? Json() : parse_json(opaque).value_or(nullptr);
    return json.is_object() ? dump_json(json) : "";
  };
  Message reply{.content = to_utf8(std::move(message.content)),
                .opaque = object_or_nothing(message.opaque)};
  for (const ToolCall& call : message.calls) {
    reply.calls.push_back({to_utf8(call.id), to_utf8(call.name), to_utf8(call.arguments),
                           object_or_nothing(call.opaque)});
  }
  return reply;
}

}  // namespace tine::llm
