#include "protocols/parts.hpp"

#include <algorithm>

#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

/// The name of a result that the model reads unquoted.
constexpr std::string_view plain_result = "text";

const std::string& string_in(const Part& part) {
  return part.value->get_ref<const std::string&>();
}

const Value& first_value(const Message& message, Part::Kind kind, std::string_view name = "") {
  static const Value none;
  const auto found = std::ranges::find_if(message.parts, [&](const Part& part) {
    return part.kind == kind && (part.name == name || kind == Part::Kind::result);
  });
  if (found == message.parts.end()) return none;
  return has_hidden(*found) ? found->whole : found->value;
}

std::size_t erase_members(Json& json, const std::vector<std::string>& members) {
  std::size_t erased = 0;
  for (const std::string& name : members) erased += json.is_object() ? json.erase(name) : 0;
  if (!json.is_structured()) return erased;
  for (Json& inner : json) erased += erase_members(inner, members);
  return erased;
}

void add_note_to_json(std::string& json, const Part& note) {
  if (!json.starts_with("{\"")) json = R"({"result":)" + json + '}';
  json.pop_back();
  json.append(",\"").append(note_key).append("\":").append(note.value.text()) += '}';
}

/// Empty unless the line is one whole tag.
std::optional<Part> fact_on(std::string_view line) {
  if (!starts_with_tag(line)) return std::nullopt;
  const std::string_view name = line.substr(1, line.find('>') - 1);
  const std::string closing = "</" + std::string(name) + '>';
  const std::size_t frame = name.size() + 2 + closing.size();
  if (line.size() <= frame || !line.ends_with(closing)) return std::nullopt;
  return fact_part(name,
                   unparsed_value(std::string(line.substr(name.size() + 2, line.size() - frame))));
}

}  // namespace

Part text_part(std::string words) {
  return {.kind = Part::Kind::text, .value = Value(std::move(words))};
}

Part fact_part(std::string_view name, Value value) {
  return {Part::Kind::fact, std::string(name), std::move(value)};
}

Part result_part(std::string json) {
  return {.kind = Part::Kind::result,
          .value = unparsed_value(escape_tags_in_json(std::move(json)))};
}

Part note_part(std::string_view words) {
  return {.kind = Part::Kind::note, .value = Value(replace_all(words, "<", "&lt;"))};
}

Message user_message(std::vector<Part> parts) {
  Message message{.role = Role::user, .parts = std::move(parts)};
  render(message);
  return message;
}

Message tool_message(std::string call_id, std::string tool, std::string json, bool is_error) {
  Message message{.role = Role::tool,
                  .call_id = std::move(call_id),
                  .tool = std::move(tool),
                  .is_error = is_error};
  message.parts.push_back(result_part(std::move(json)));
  render(message);
  return message;
}

Message as_plain_text(Message result) {
  if (!result.content.starts_with('"')) return result;
  const std::string& text = string_in(result.parts.front());
  // Some servers refuse a result that is blank.
  if (trim(text).empty()) return result;
  result.content = escape_tags_in_text(text);
  result.parts = {plain_text_part(result.content)};
  return result;
}

Part plain_text_part(std::string_view content) {
  Part part = result_part(dump_json(unescape_tags_in_text(content)));
  part.name = plain_result;
  return part;
}

bool is_plain_text(const Message& message) {
  return message.role == Role::tool && !message.parts.empty() &&
         message.parts.front().name == plain_result;
}

Message with_note(Message result, std::string_view words) {
  // As JSON, a tool's text cannot pass for the note.
  if (is_plain_text(result)) result.parts.front().name.clear();
  result.parts.push_back(note_part(words));
  render(result);
  return result;
}

Message with_hidden(Message message, const std::vector<std::string>& members) {
  for (Part& part : message.parts) {
    const auto occurs = [&](const std::string& name) {
      return part.value.text().find('"' + name + "\":") != std::string::npos;
    };
    if ((part.kind != Part::Kind::result && !is_fact(part, shown_items_tag)) ||
        std::ranges::none_of(members, occurs))
      continue;
    Json shown = *part.value;
    if (erase_members(shown, members) == 0) continue;
    part.whole = std::exchange(part.value, unparsed_value(escape_tags_in_json(dump_json(shown))));
    render(message);
  }
  return message;
}

void render(Message& message) {
  std::string& out = message.content;
  out.clear();
  for (const Part& part : message.parts) {
    if (!out.empty() && message.role != Role::tool) out += '\n';
    switch (part.kind) {
      case Part::Kind::text:
        out += escape_tags_in_text(string_in(part));
        break;
      case Part::Kind::fact:
        out += tagged(part.name, part.value.text());
        break;
      case Part::Kind::result:
        out += part.name == plain_result ? escape_tags_in_text(string_in(part)) : part.value.text();
        break;
      case Part::Kind::note:
        if (message.role == Role::tool) {
          add_note_to_json(out, part);
        } else {
          out += string_in(part);
        }
    }
  }
}

std::vector<Part> parts_in(const Message& message) {
  if (message.role == Role::assistant) return {};
  if (message.role == Role::tool) return {result_part(message.content)};
  std::vector<Part> parts;
  std::string_view rest = message.content;
  while (auto fact = fact_on(rest.substr(0, rest.find('\n')))) {
    parts.push_back(std::move(*fact));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  if (rest.empty()) return parts;
  // The user writes neither to an executor nor about a reply that was sent back.
  const bool is_note = message.is_error || (!parts.empty() && is_fact(parts.back(), demand_tag));
  parts.push_back(is_note ? note_part(rest) : text_part(unescape_tags_in_text(rest)));
  return parts;
}

bool text_holds_parts(const Message& message) {
  return message.role == Role::user || first_value(message, Part::Kind::note)->is_null();
}

const Value& fact_in(const Message& message, std::string_view name) {
  return first_value(message, Part::Kind::fact, name);
}

const Value& data_of(const Message& result) {
  return first_value(result, Part::Kind::result);
}

std::string user_words(const Message& request) {
  const Value& words = first_value(request, Part::Kind::text);
  return words->is_string() ? words->get<std::string>() : "";
}

}  // namespace tine
