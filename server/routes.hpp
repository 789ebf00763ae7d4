#pragma once

#include "server/http.hpp"
#include "server/turns.hpp"

namespace tine::server {

/// They run on a pool, and may block and throw.
using Handler = Response (*)(Turns& turns, const Request& request);

Response list_models(Turns& turns, const Request& request);
Response show_model(Turns& turns, const Request& request);
Response complete_chat(Turns& turns, const Request& request);

Response run_agui(Turns& turns, const Request& request);

Response list_sessions(Turns& turns, const Request& request);
Response name_session(Turns& turns, const Request& request);
Response show_session(Turns& turns, const Request& request);
Response end_session(Turns& turns, const Request& request);
Response start_turn(Turns& turns, const Request& request);
Response answer_question(Turns& turns, const Request& request);
Response cancel_turn(Turns& turns, const Request& request);
Response show_turn(Turns& turns, const Request& request);
Response stream_turn(Turns& turns, const Request& request);
Response download_trace(Turns& turns, const Request& request);
Response show_timeline(Turns& turns, const Request& request);

Response show_memory(Turns& turns, const Request& request);
Response forget_entry(Turns& turns, const Request& request);
Response forget_user(Turns& turns, const Request& request);

}  // namespace tine::server
