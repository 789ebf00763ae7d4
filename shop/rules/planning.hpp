#pragma once

#include "shop/answer/summary.hpp"
#include "tine/message.hpp"

namespace tine::shop::rules {

/// The main agent's first reply to the user's message that ends `history`.
Message open_turn(const History& history);

Message say(Language language, std::string_view english, std::string_view chinese);
Message show(const Summary& summary);

}  // namespace tine::shop::rules
