#include "server/chat_links.hpp"

#include "memory/sql_rows.hpp"

namespace tine::server {

void link_chat(Store& store, const std::string& user, const std::string& turn,
               const std::string& chat) {
  store.write_for(user, [&](Transaction& rows) {
    memory::sql_of(rows)->send("UPDATE turn SET chat = ? WHERE id = ?", {chat, turn});
  });
}

std::optional<std::string> session_of_chat(Store& store, const std::string& chat) {
  std::vector<memory::Cells> found;
  store.read([&](Transaction& rows) {
    found = memory::sql_of(rows)->run(R"(
        SELECT session FROM turn WHERE chat = ? AND NOT EXISTS (
          SELECT 1 FROM turn AS later WHERE later.session = turn.session AND later.rowid > turn.rowid
          AND (later.chat IS NOT NULL OR NOT later.done))
        AND ((waits AND NOT done) OR EXISTS (
          SELECT 1 FROM sessions WHERE name = turn.session AND ended_ms IS NULL AND expires_ms > ?))
        ORDER BY rowid DESC LIMIT 1)",
                                      {chat, 1000 * std::time(nullptr)});
  });
  return found.empty() ? std::nullopt : std::optional(memory::bytes_in(found[0][0]));
}

}  // namespace tine::server
