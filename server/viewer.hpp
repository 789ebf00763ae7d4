#pragma once

#include <functional>
#include <istream>
#include <memory>
#include <string>

#include "server/http.hpp"
#include "server/trace_source.hpp"

namespace tine::trace {
struct Timeline;
struct TurnRun;
}  // namespace tine::trace

namespace tine::server {

/// All that the trace viewer shows. Each message is given once, so it grows as the trace does.
/// Throws `storage` if not even one turn can be read.
Json viewer_data(const std::function<std::unique_ptr<std::istream>()>& open_trace,
                 bool is_held = false);

/// Answers GET /v1/runs/ID: with 204 if nothing has changed since the stamp in `unless`.
Response run_response(const ListedTrace& trace, const Request& request);

/// Its request, or else what it was for.
std::string title_of(const trace::Timeline& timeline, const trace::TurnRun& turn);

/// Whether it starts like one.
bool is_trace(const Journal& journal);

UnixMs unix_ms_now();

}  // namespace tine::server
