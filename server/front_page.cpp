// What a chat needs besides its turns: the agent's welcome, and the user's chats by topic.

#include <set>

#include "memory/sessions.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/text.hpp"
#include "server/routes.hpp"
#include "trace/recorded_turns.hpp"

namespace tine::server {
namespace {

constexpr std::size_t chats_in_a_page = 40;

/// The first request that is more than a greeting. "" if the trace is gone or cannot be read.
std::string topic_of(const Turns& turns, const SessionRow& session) try {
  constexpr std::size_t requests_tried = 10;
  constexpr std::size_t topic_bytes = 160;
  const auto journal = turns.storage().traces->peek(session.name);
  if (!journal) return "";
  std::string topic;
  std::size_t tried = 0;
  trace::read_requests(*journal, session.id, [&](const std::string& text) {
    const bool says_enough = !trim(text).empty() && !prompts::is_small_talk(text);
    if (topic.empty() || says_enough) topic = one_line(trim(text), topic_bytes);
    return !says_enough && ++tried < requests_tried;
  });
  return topic;
} catch (const Exception&) {
  return "";
}

}  // namespace

Response show_agent(Turns& turns, const Request& request) {
  const Welcome welcome = turns.presenter().welcome();
  return json_response(
      {{"name", welcome.name},
       {"purpose", welcome.purpose},
       {"examples", welcome.examples},
       {"user", request.user},
       {"signed_in", request.has_token},
       {"memory",
        turns.has_memory() ? Json{{"idle_s", turns.keeper().options().idle_s}} : Json()}});
}

Response list_chats(Turns& turns, const Request& request) {
  std::vector<SessionRow> rows;
  turns.storage().database->read(
      [&](Transaction& stored) { rows = stored.sessions(request.user); });
  // A name that was used again leads only to its latest session.
  std::ranges::reverse(rows);
  std::erase_if(rows, [names = std::make_shared<std::set<std::string>>()](const SessionRow& row) {
    return !names->insert(row.name).second;
  });
  std::ranges::stable_sort(rows, std::greater(), &SessionRow::active_ms);
  auto row = rows.begin();
  if (request.path.size() > 2) {
    row = std::ranges::find(rows, request.path[3], &SessionRow::name);
    if (row++ == rows.end()) throw Refusal(404, "not_found", "there is no such session");
  }
  Json chats = Json::array();
  for (; row != rows.end() && chats.size() < chats_in_a_page; ++row) {
    chats.push_back(memory::session_json(*row, turns.keeper().now()));
    chats.back()["topic"] = topic_of(turns, *row);
  }
  return json_response({{"chats", chats}, {"more", row != rows.end()}});
}

}  // namespace tine::server
