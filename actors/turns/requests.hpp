#pragma once

// What a caller may send. These throw `bad_input`.

#include "protocols/files.hpp"
#include "tine/runtime.hpp"

namespace tine::turns {

void check_id(std::string_view kind, const std::string& id);
void check_earlier(const std::vector<Message>& earlier);
void check_request(const TurnRequest& request, const Limits& limits);
void check_decision(const Decision& decision, const Limits& limits);

void require_taken(const FileRef& file, const Provider& provider);

/// Moves the bytes of the request's files, and of those in its demands, to `data`. Returns the
/// references to the former, or null.
Value take_files(TurnRequest& request, const RuntimeOptions& options, FileData& data);

}  // namespace tine::turns
