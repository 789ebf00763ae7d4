#pragma once

// What a caller may send. These throw `bad_input`.

#include "tine/limits.hpp"
#include "tine/turn.hpp"

namespace tine::turns {

void check_id(std::string_view kind, const std::string& id);
void check_earlier(const std::vector<Message>& earlier);
void check_request(const TurnRequest& request, const Limits& limits);
void check_decision(const Decision& decision, const Limits& limits);

}  // namespace tine::turns
