#pragma once

#include "postgres/database.hpp"
#include "tine/journal.hpp"

namespace tine::postgres {

inline constexpr std::string_view session_traces = "session";
inline constexpr std::string_view curator_traces = "curator";

inline std::string location_of(std::string_view kind, std::string_view session) {
  return std::string("postgresql:").append(kind).append("/").append(session);
}

/// The traces of one kind. Those that it opens are `trace::SharedJournal`s.
std::unique_ptr<JournalStore> make_journals(const std::shared_ptr<Database>& database,
                                            std::string_view kind);

/// Whether `make_journals` made them.
bool are_leased(const JournalStore& journals);

/// Whether a process has the session's trace now.
bool is_leased(Database& database, const std::string& session);

}  // namespace tine::postgres
