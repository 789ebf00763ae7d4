#include "actors/machines/shaped_reply.hpp"

#include <algorithm>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

using Calls = std::vector<ToolCall>;

ToolCall call_of(std::string_view tool, const Json& arguments) {
  return {.name = std::string(tool), .arguments = dump_json(arguments)};
}

/// Empty unless all of it is calls that name their tools. A form may put remarks beside them.
Calls named_calls(const Json& json, const Rulebook& rulebook, bool has_form) {
  Calls calls;
  if (json.is_array()) {
    for (const Json& element : json) {
      const Calls more = named_calls(element, rulebook, has_form);
      if (more.empty()) return {};
      calls.insert(calls.end(), more.begin(), more.end());
    }
    return calls;
  }
  if (!json.is_object()) return {};
  if (const std::string name = text_member(json, "name");
      rulebook.find_tool(name) != nullptr && json.contains("arguments"))
    return {call_of(name, json["arguments"])};
  for (const auto& entry : json.items()) {
    const bool is_tool = rulebook.find_tool(entry.key()) != nullptr;
    const bool declines_to_fork = entry.key() == dispatch_tool && json.size() > 1 &&
                                  entry.value() == Json{{"demands", Json::array()}};
    if (has_form && ((!is_tool && entry.value().is_string()) || declines_to_fork)) continue;
    if (!is_tool || !entry.value().is_object()) return {};
    calls.push_back(call_of(entry.key(), entry.value()));
  }
  return calls;
}

/// A member of the result may have the name of a tool.
bool has_member_of(const Json& json, const Json& parameters) {
  const auto members = member(parameters, "properties").items();
  return std::any_of(members.begin(), members.end(),
                     [&](const auto& entry) { return json.contains(entry.key()); });
}

/// Text stands only for calls that are due. One that prose merely quotes must change nothing.
bool may_stand(const ToolCall& call, const Rulebook& rulebook, const ReplyShape& shape,
               bool is_quoted) {
  const ToolPolicy& tool = *rulebook.find_tool(call.name);
  const bool is_due = !shape.tools || !shape.form->is_null() || tool.is_last_word() ||
                      std::ranges::count(*shape.tools, call.name) > 0;
  return is_due && (!is_quoted || tool.kind != ToolKind::ordinary || tool.read_only);
}

bool has_prose(std::string_view reply) {
  reply = trim(reply);
  if (reply.starts_with("```") && reply.ends_with("```")) {
    reply.remove_suffix(3);
    reply.remove_prefix(std::min(reply.find_first_of("{["), reply.size()));
  }
  return !parse_json(reply);
}

Calls only_fitting_call(const Json& json, const Rulebook& rulebook, int depth) {
  Calls calls;
  if (!json.is_object() || json.empty()) return calls;
  for (const ToolPolicy& tool : rulebook.policy().tools) {
    // Data that a model merely quotes must not set off a side effect, nor pass for "not found".
    if (!rulebook.may_call(tool, depth) || tool.kind == ToolKind::reporting ||
        (tool.kind == ToolKind::ordinary && !tool.read_only))
      continue;
    const Json& properties = member(rulebook.parameters(tool), "properties");
    bool knows_all = true;
    for (const auto& entry : json.items())
      knows_all = knows_all && properties.contains(entry.key());
    if (!knows_all) continue;
    if (Json arguments = json; !rulebook.conform(tool, arguments))
      calls.push_back(call_of(tool.name, arguments));
  }
  return calls.size() == 1 ? calls : Calls();
}

/// Sets `fault`, if it is empty, to why `json` is no such result.
Calls typed_call(const Json& json, const ToolPolicy& tool, const Rulebook& rulebook,
                 std::string& fault) {
  const bool is_bare = tool.wraps && (json.size() != 1 || !json.contains(wrapped_member));
  Json arguments = is_bare ? Json{{wrapped_member, json}} : json;
  const auto violation = rulebook.conform(tool, arguments);
  if (!violation) return {call_of(tool.name, arguments)};
  if (tool.name == result_tool && member(json, "status") == "not_found")
    return {call_of(not_found_tool, {{"note", text_member(json, "note")}})};
  if (fault.empty()) fault = *violation;
  return {};
}

}  // namespace

std::variant<Message, Error> read_shaped(Message reply, const Rulebook& rulebook, int depth,
                                         const ReplyShape& shape) {
  const ToolPolicy* typed = rulebook.typed_tool(depth);
  std::vector<Json> found = json_in(reply.content);
  // Beside the JSON that is meant, prose has small pieces of it, such as citations.
  std::ranges::stable_sort(found, std::greater(),
                           [](const Json& json) { return dump_json(json).size(); });
  if (found.size() > 1) found.resize(found[1].is_object() ? 2 : 1);
  if (typed != nullptr && typed->wraps &&
      member(rulebook.parameters(*typed)["properties"][wrapped_member], "type") == "string")
    found.emplace_back(trim(reply.content));

  bool is_off_form = depth == 0 && !shape.form->is_null() && trim(reply.content).starts_with('{');
  std::string fault;
  for (const Json& json : found) {
    Calls calls;
    if (typed == nullptr || !has_member_of(json, rulebook.parameters(*typed)))
      calls = named_calls(json, rulebook, !shape.form->is_null());
    if (calls.empty() && typed != nullptr) calls = typed_call(json, *typed, rulebook, fault);
    if (calls.empty()) calls = only_fitting_call(json, rulebook, depth);
    const auto stands = [&](const ToolCall& call) {
      return may_stand(call, rulebook, shape, has_prose(reply.content));
    };
    if (!calls.empty() && std::ranges::all_of(calls, stands))
      return Message{.calls = std::move(calls), .opaque = std::move(reply.opaque)};
    if (typed == nullptr && json.size() == 1 && member(json, "reply").is_string()) {
      reply.content = json["reply"];
      is_off_form = false;
      break;
    }
  }
  // The user must never be shown a form that went wrong.
  if (typed == nullptr && is_off_form)
    return Error{ErrorCode::rejected, "The reply is JSON that stands for no call. Reply again."};
  if (typed == nullptr) return reply;
  return Error{ErrorCode::invalid_result,
               (fault.empty() ? "The reply holds no valid JSON." : fault) + " Call " + typed->name +
                   " with a result that meets its schema."};
}

}  // namespace tine
