#include <fmt/format.h>

#include "llm/reasoning.hpp"
#include "llm/request_parts.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::llm {

Json Wire::to_json() const {
  Json json{{"body", body},
            {"marker", marker},
            {"marks_history", marks_history},
            {"sends_reasoning", sends_reasoning},
            {"reasoning_field", reasoning_field},
            {"own_call", own_call}};
  if (binds_reasoning) json["binds_reasoning"] = true;
  if (alternates) json["alternates"] = true;
  return json;
}

Wire Wire::of(const ModelIdentity& identity, const std::string& model) {
  const Json& wire = member(identity.wire, model);
  if (wire.is_null()) return {.model = model};
  // A fallback may have another format.
  return {wire.value("dialect", identity.dialect),
          model,
          wire.at("body"),
          wire.at("marker"),
          wire.at("marks_history"),
          wire.at("sends_reasoning"),
          wire.at("reasoning_field"),
          wire.value("own_call", Json::object()),
          wire.value("binds_reasoning", false),
          wire.value("alternates", false)};
}

std::string request_prefix(const Wire& wire, const Prefix& prefix) {
  if (wire.dialect == anthropic_dialect) return anthropic_prefix(wire, prefix);
  return wire.dialect == responses_dialect ? responses_prefix(wire, prefix)
                                           : chat_prefix(wire, prefix);
}

std::string request_rest(const Wire& wire, const History& history, const Extras& extras) {
  const History sent = with_valid_reasoning(wire, history, extras);
  if (wire.dialect == anthropic_dialect) return anthropic_rest(wire, sent, extras);
  return wire.dialect == responses_dialect ? responses_rest(wire, sent, extras)
                                           : chat_rest(wire, sent, extras);
}

History inherited_part(const History& history) {
  History part = history;
  for (const std::size_t size = last_request_at(history) + 1; part.size() > size;)
    part = part.without_last();
  return part.size() > 1 && !fact_in(part.back(), demand_tag)->is_null() ? part.without_last()
                                                                         : History();
}

std::int64_t estimate_tokens(std::string_view prefix, const History& history) {
  return (std::ssize(prefix) / 4) + guess_tokens(history);
}

Markers::Markers(const Wire& wire, const History& history) {
  if (wire.marker.empty()) return;
  members_ = members_of(dump_json(wire.marker));
  inherited_ = inherited_part(history).size();
  last_ = wire.marks_history ? history.size() : 0;
}

std::string_view Markers::at(std::size_t position) const {
  return position + 1 == inherited_ || position + 1 == last_ ? members_ : std::string_view();
}

std::string members_of(std::string_view object) {
  return object.size() > 2 ? ',' + std::string(object.substr(1, object.size() - 2)) : "";
}

std::string open_request(const Wire& wire, const Json& tools) {
  std::string out = R"({"model":)";
  append_json_string(out, wire.model);
  out.append(R"(,"stream":true)") += members_of(dump_json(wire.body));
  // OpenAI refuses an empty list.
  return tools.empty() ? out : out.append(R"(,"tools":)") += dump_json(tools);
}

void append_text_part(std::string& out, std::string_view type, std::string_view text,
                      std::string_view marker) {
  append_json_string(out.append(R"({"type":")").append(type).append(R"(","text":)"), text);
  out.append(marker) += '}';
}

void append_files(std::string& out, const Message& message, const Extras& extras,
                  std::string_view text_type, AppendFile append) {
  for (const FileRef& file : files_in(message)) {
    if (extras.files == nullptr) {
      append(out, file, "");
    } else if (const auto found = extras.files->find(file.id); found != extras.files->end()) {
      append(out, file, found->second);
    } else {
      append_text_part(
          out, text_type,
          fmt::format("(You cannot see the file {:.8}. Say so if it matters.)", file.id), "");
    }
    out += ',';
  }
}

void append_data_url(std::string& out, const FileRef& file, std::string_view base64) {
  out.append("\"data:").append(file.type).append(";base64,").append(base64) += '"';
}

void append_kept(std::string& out, const std::string& opaque, std::string_view name) {
  if (opaque.empty()) return;
  for (const Json kept = parse_json(opaque).value_or(nullptr);
       const Json& block : member(kept, name))
    out.append(dump_json(block)) += ',';
}

}  // namespace tine::llm
