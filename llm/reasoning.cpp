#include "llm/reasoning.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"

namespace tine::llm {
namespace {

constexpr const char* follows_key = "tine_follows";
/// Its request went without the earlier reasoning, so later ones must too.
constexpr const char* stripped_key = "tine_stripped";
constexpr const char* refused_key = "tine_refused_files";

std::string binding(const History& before, const Extras& extras) {
  return fmt::format("{:x}", before.digest() ^ extras.prefix_id);
}

void add_member(std::string& opaque, const char* key, const Json& value) {
  Json members = parse_json(opaque).value_or(Json::object());
  members[key] = value;
  opaque = dump_json(members);
}

bool has_stamp(const std::string& opaque) {
  return opaque.find(R"("tine_)") != std::string::npos;
}

/// `test` gets the message's own provider fields, and those of each of its calls.
template <class Test>
bool any_opaque(const History& history, Test test) {
  return std::ranges::any_of(history.messages(), [&](const Message* message) {
    return test(message->opaque) || std::ranges::any_of(message->calls, test, &ToolCall::opaque);
  });
}

/// True if it says that no earlier reasoning may be sent.
bool take_stamps(std::string& opaque, const std::string& expected) {
  Json members = has_stamp(opaque) ? parse_json(opaque).value_or(nullptr) : Json();
  if (!members.is_object()) return false;
  const bool is_stale = members.value(follows_key, expected) != expected;
  members.erase(follows_key);
  members.erase(refused_key);
  const bool was_stripped = members.erase(stripped_key) > 0;
  opaque = is_stale || members.empty() ? "" : dump_json(members);
  return was_stripped;
}

}  // namespace

bool has_reasoning(const History& history) {
  return any_opaque(history, [](const std::string& opaque) { return !opaque.empty(); });
}

void stamp_reasoning(Message& reply, const Wire& wire, const History& history,
                     const Extras& extras) {
  const auto stamp = [&](std::string& opaque) {
    if (wire.binds_reasoning && !opaque.empty())
      add_member(opaque, follows_key, binding(history, extras));
  };
  stamp(reply.opaque);
  for (ToolCall& call : reply.calls) stamp(call.opaque);
  if (extras.without_reasoning) add_member(reply.opaque, stripped_key, true);
}

void stamp_refused_files(Message& reply, const Wire& wire, const std::vector<std::string>& ids) {
  if (!ids.empty()) add_member(reply.opaque, refused_key, Json::object({{wire.model, ids}}));
}

std::vector<std::string> refused_files(const Wire& wire, const History& history) {
  std::vector<std::string> ids;
  for (const Message* message : history.messages()) {
    // One that is sent again gets another chance.
    for (const FileRef& file : files_in(*message)) std::erase(ids, file.id);
    const Json members =
        has_stamp(message->opaque) ? parse_json(message->opaque).value_or(nullptr) : Json();
    for (const Json& id : member(member(members, refused_key), wire.model)) {
      if (id.is_string()) ids.push_back(id);
    }
  }
  return ids;
}

History with_valid_reasoning(const Wire& wire, const History& history, const Extras& extras) {
  // In Chat Completions a call's fields are its signature, which stays.
  bool drops = extras.without_reasoning || (!wire.sends_reasoning && wire.dialect != chat_dialect);
  if (drops ? !has_reasoning(history) : !any_opaque(history, has_stamp)) return history;
  std::vector<Message> newest_first;
  for (History before = history; !before.empty();) {
    Message& message = newest_first.emplace_back(before.back());
    before = before.without_last();
    const std::string expected = binding(before, extras);
    const bool was_stripped = take_stamps(message.opaque, expected);
    if (drops) message.opaque.clear();
    for (ToolCall& call : message.calls) {
      take_stamps(call.opaque, expected);
      if (drops) call.opaque.clear();
    }
    drops = drops || was_stripped;
  }
  History sent;
  for (; !newest_first.empty(); newest_first.pop_back())
    sent = sent.with(std::move(newest_first.back()));
  return sent;
}

}  // namespace tine::llm
