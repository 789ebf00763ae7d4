#pragma once

#include <variant>

#include "actors/machines/rulebook.hpp"
#include "protocols/provider.hpp"

namespace tine {

/// Reads a reply that makes no call, to a request with a shape. JSON that stands for calls becomes
/// those calls: the agent's typed result, {"tool": arguments}, {"name", "arguments"}, or arguments
/// that fit one tool only. Other text stays as it is, unless the result is typed: that is an error.
std::variant<Message, Error> read_shaped(Message reply, const Rulebook& rulebook, int depth,
                                         const ReplyShape& shape);

}  // namespace tine
