#pragma once

#include "server/http.hpp"
#include "server/turns.hpp"
#include "tine/journal.hpp"

namespace tine::server {

/// The user's session that the path names. Throws `Refusal` if there is none.
SessionRow session_in(const Turns& turns, const Request& request);
std::unique_ptr<const Journal> trace_of(const Turns& turns, const std::string& session);

/// They may throw. Those that need the store run on a pool, and may block.
using Handler = Response (*)(Turns& turns, const Request& request);

Response list_models(Turns& turns, const Request& request);
Response show_model(Turns& turns, const Request& request);
Response complete_chat(Turns& turns, const Request& request);

Response run_agui(Turns& turns, const Request& request);

Response show_agent(Turns& turns, const Request& request);
Response list_chats(Turns& turns, const Request& request);

Response list_sessions(Turns& turns, const Request& request);
Response name_session(Turns& turns, const Request& request);
Response show_session(Turns& turns, const Request& request);
Response end_session(Turns& turns, const Request& request);
Response start_turn(Turns& turns, const Request& request);
Response answer_question(Turns& turns, const Request& request);
Response cancel_turn(Turns& turns, const Request& request);
Response cancel_request(Turns& turns, const Request& request);
Response decide_calls(Turns& turns, const Request& request);
Response list_turns(Turns& turns, const Request& request);
Response show_turn(Turns& turns, const Request& request);
Response stream_turn(Turns& turns, const Request& request);
Response download_trace(Turns& turns, const Request& request);

Response list_runs(Turns& turns, const Request& request);
Response show_run(Turns& turns, const Request& request);
Response show_timeline(Turns& turns, const Request& request);

Response show_memory(Turns& turns, const Request& request);
Response forget_entry(Turns& turns, const Request& request);
Response forget_part(Turns& turns, const Request& request);
Response forget_memory(Turns& turns, const Request& request);
Response show_user(Turns& turns, const Request& request);
Response forget_user(Turns& turns, const Request& request);

}  // namespace tine::server
