#include "trace/decoder.hpp"

#include <boost/describe/enum_from_string.hpp>

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/reflect.hpp"
#include "trace/fields.hpp"

namespace tine::trace {
namespace {

[[noreturn]] void unknown(const Json& name) {
  throw Exception(ErrorCode::storage,
                  "the record refers to " + dump_json(name) + ", which is unknown");
}

template <class Table>
const auto& look_up(const Table& table, const Json& id) {
  const auto found = table.find(id.get_ref<const std::string&>());
  if (found == table.end()) unknown(id);
  return found->second;
}

/// That version had an effect and an event for each hook.
Json from_version_1(Json record) {
  static const std::map<std::string, std::string> hooks{
      {"get_context", "context"},       {"get_brief", "brief"},
      {"check_result", "check_result"}, {"run_step", "step"},
      {"check_answer", "check_answer"}, {"make_fallback", "fallback"}};
  const std::string tag = text_member(record, "is");
  if (hooks.contains(tag)) {
    record.update({{"is", CallHook::tag}, {"hook", hooks.at(tag)}});
    return record;
  }
  if (tag != "context_ready" && tag != "result_checked" && tag != "step_finished" &&
      tag != "answer_ready")
    unknown(tag);
  if (tag == "context_ready") {
    record["context"] = Json(record);
    record["output"] = member(record, "tags");
  }
  record["is"] = HookReturned::tag;
  return record;
}

}  // namespace

template <class Struct>
void Decoder::read_fields(const Json& json, Struct& into) const {
  for_each_field(into, [&](std::string_view name, auto& field) {
    if (const Json& stored = member(json, recorded_name(name)); !stored.is_null())
      this->read(stored, field);
  });
}

template <class T>
void Decoder::read(const Json& json, T& into) const {
  if constexpr (std::is_same_v<T, Json>) {
    into = json;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    json.get_to(into);
  } else if constexpr (std::is_enum_v<T>) {
    if (!boost::describe::enum_from_string(json.get<std::string>().c_str(), into)) unknown(json);
  } else if constexpr (std::is_same_v<T, EffectId>) {
    into = {json.at(0).get<int>(), json.at(1).get<int>()};
  } else if constexpr (std::is_same_v<T, AgentId>) {
    into = AgentId::parse(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, Message>) {
    into = look_up(messages_, json);
  } else if constexpr (std::is_same_v<T, History>) {
    into = look_up(histories_, json);
  } else if constexpr (std::is_same_v<T, Value>) {
    into = json.is_array() ? Value(json.at(0)) : look_up(values_, json);
  } else if constexpr (is_a<T, std::optional>) {
    read(json, into.emplace());
  } else if constexpr (is_a<T, std::variant>) {
    const std::string tag = text_member(json, "is");
    bool known = false;
    boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, T>>(
        [&]<class Alternative>(std::type_identity<Alternative>) {
          if (tag != Alternative::tag) return;
          known = true;
          this->read_fields(json, into.template emplace<Alternative>());
        });
    if (!known) read(from_version_1(json), into);
  } else if constexpr (is_a<T, std::vector>) {
    into.clear();
    for (const Json& element : json) read(element, into.emplace_back());
  } else if constexpr (is_a<T, std::map>) {
    for (const auto& entry : json.items()) read(entry.value(), into[entry.key()]);
  } else {
    read_fields(json, into);
  }
}

bool Decoder::define(const Json& record) {
  const std::string type = text_member(record, "type");
  const std::string id = text_member(record, "id");
  if (type == "message") {
    const Json& stored = record.at("message");
    Message& message = messages_[id] = {};
    read_fields(stored, message);
    message.parts = stored.contains("notes") ? std::vector{result_part(stored.at("result"))}
                                             : parts_in(message);
    if (stored.contains("plain_text")) message.parts = {plain_text_part(message.content)};
    for (const std::string note : member(stored, "notes")) message.parts.push_back(note_part(note));
    for (std::size_t at = 0; const std::string whole : member(stored, "whole")) {
      if (!whole.empty()) message.parts.at(at).whole = unparsed_value(whole);
      ++at;
    }
  } else if (type == "value") {
    values_[id] = Value(record.at("value"));
  } else if (type == "history") {
    History history = record.contains("after") ? look_up(histories_, record["after"]) : History();
    for (const Json& added : record.at("add")) history = history.with(look_up(messages_, added));
    histories_[id] = history;
  } else {
    return false;
  }
  return true;
}

Event Decoder::event(const Json& json) const {
  Event event;
  read(json, event);
  return event;
}

std::vector<Effect> Decoder::effects(const Json& json) const {
  std::vector<Effect> effects;
  read(json, effects);
  return effects;
}

SessionState Decoder::session_state(const Json& json) const {
  SessionState state;
  read(json, state);
  return state;
}

FailedAttempt Decoder::attempt(const Json& json) const {
  FailedAttempt attempt;
  read(json, attempt);
  return attempt;
}

bool Decoder::configure(const Json& record, Blueprint& blueprint) const {
  const std::string type = text_member(record, "type");
  if (type == "prefix") {
    read(record.at("prefix"), blueprint.prefix = {});
  } else if (type == "settings") {
    read(record.at("policy"), blueprint.policy = {});
    read(record.at("model"), blueprint.model = {});
  } else {
    return false;
  }
  return true;
}

}  // namespace tine::trace
