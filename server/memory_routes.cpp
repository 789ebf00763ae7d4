// What is remembered of a user, and its erasure.

#include <charconv>

#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "server/routes.hpp"

namespace tine::server {

Response show_memory(Turns& turns, const Request& request) {
  return json_response(turns.runtime().memory(request.user));
}

Response show_user(Turns& turns, const Request& request) {
  return json_response(turns.keeper().read(memory::describe_user, request.user, true));
}

Response forget_entry(Turns& turns, const Request& request) {
  const std::vector<std::string> keys = turns.runtime().forget(request.user, request.path[2]);
  if (keys.empty()) throw Refusal(404, "not_found", "no entry matches");
  return json_response({{"forgotten", keys}});
}

Response forget_part(Turns& turns, const Request& request) {
  const std::string& kind = request.path[2];
  const std::string& name = request.path[3];
  std::int64_t id = 0;
  if (std::from_chars(name.data(), name.data() + name.size(), id).ptr != name.data() + name.size())
    id = 0;
  const bool was_there = turns.keeper().write(request.user, [&](const memory::Context& context) {
    if (kind == "notes") return memory::forget_note(context, request.user, id);
    if (kind == "messages") return memory::forget_message(context, request.user, id);
    return kind == "profile" && memory::forget_score(context, request.user, name);
  });
  if (!was_there) throw Refusal(404, "not_found", "nothing of that kind and id is remembered");
  turns.keeper().scrub();
  return {204};
}

Response forget_memory(Turns& turns, const Request& request) {
  turns.keeper().write(request.user, memory::forget_all, request.user);
  turns.keeper().scrub();
  return {204};
}

Response forget_user(Turns& turns, const Request& request) {
  turns.forget_user(request.user);
  return {204};
}

}  // namespace tine::server
