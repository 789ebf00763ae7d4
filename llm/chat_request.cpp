#include "llm/request_parts.hpp"
#include "protocols/json.hpp"

namespace tine::llm {
namespace {

/// A session may have begun with a provider of another format.
std::string own_members(const std::string& opaque) {
  if (opaque.size() < 2) return "";
  const std::string_view name = std::string_view(opaque).substr(2);
  return name.starts_with(anthropic_blocks) || name.starts_with(response_items) ||
                 name.starts_with(response_phase)
             ? ""
             : members_of(opaque);
}

void append_call(std::string& out, const ToolCall& call, std::string_view stand_in) {
  append_json_string(out += R"({"id":)", call.id);
  append_json_string(out += R"(,"type":"function","function":{"name":)", call.name);
  append_json_string(out += R"(,"arguments":)", call.arguments);
  (out += '}').append(call.opaque.empty() ? std::string(stand_in) : own_members(call.opaque)) +=
      '}';
}

void append_reply(std::string& out, const Wire& wire, const Message& message) {
  append_json_string(out += R"({"role":"assistant","content":)", message.content);
  if (!message.calls.empty()) {
    out += R"(,"tool_calls":[)";
    for (const ToolCall& call : message.calls) {
      const bool needs_stand_in = !wire.own_call.empty() && &call == message.calls.data();
      append_call(out, call, needs_stand_in ? members_of(dump_json(wire.own_call)) : "");
      out += ',';
    }
    out.back() = ']';
  }
  if (!wire.sends_reasoning) return;
  const std::string reasoning = own_members(message.opaque);
  out += reasoning.empty() && !wire.reasoning_field.empty()
             ? ",\"" + wire.reasoning_field + R"(":"")"
             : reasoning;
}

/// A marker needs a list of parts. That form stays when the marker has moved on.
void append_content(std::string& out, const Wire& wire, std::string_view text,
                    std::string_view marker) {
  out += R"(,"content":)";
  if (wire.marker.empty()) return append_json_string(out, text);
  append_text_part(out += '[', "text", text, marker);
  out += ']';
}

void append_file_part(std::string& out, const FileRef& file, std::string_view base64) {
  if (file.type == pdf_type) {
    append_json_string(out += R"({"type":"file","file":{"filename":)", file.name);
    out += R"(,"file_data":)";
  } else {
    out += R"({"type":"image_url","image_url":{"url":)";
  }
  append_data_url(out, file, base64);
  out += "}}";
}

/// Many chat templates refuse roles that do not alternate. So the user's messages in a row become
/// one, and where a side has nothing to say, it gets a stand-in.
class ChatWriter {
 public:
  ChatWriter(const Wire& wire, const History& history, const Extras& extras)
      : wire_(wire), extras_(extras), markers_(wire, history), messages_(history.messages()) {}

  std::string write() {
    constexpr std::size_t frame_bytes = 256;
    std::size_t bytes = 0;
    for (const Message* message : messages_)
      bytes += frame_bytes + (message->content.size() * 5 / 4);
    out_.reserve(bytes);
    while (next_ < messages_.size()) {
      const Role role = messages_[next_]->role;
      if (role == Role::tool) {
        add_result();
      } else if (role == Role::user || !results_with_files_.empty()) {
        add_users();
      } else {
        if (wire_.alternates && last_ == Role::assistant) {
          append_content(open("user"), wire_, stand_in_words, "");
          out_ += '}';
        }
        add_reply(*messages_[next_++]);
      }
    }
    if (!results_with_files_.empty()) add_users();
    return std::move(out_ += "]}");
  }

 private:
  std::string& open(std::string_view role) {
    return out_.append(R"(,{"role":")").append(role) += '"';
  }

  void add_reply(const Message& message) {
    append_reply(out_ += ',', wire_, message);
    out_ += '}';
    last_ = Role::assistant;
  }

  /// A result cannot hold a file in this format, so its files follow in a user's message.
  void add_result() {
    const Message& message = *messages_[next_];
    append_json_string(open("tool") += R"(,"tool_call_id":)", message.call_id);
    append_content(out_, wire_, message.content, markers_.at(next_++));
    out_ += '}';
    if (!files_in(message).empty()) results_with_files_.push_back(&message);
    last_ = Role::tool;
  }

  void add_users() {
    if (wire_.alternates && last_ == Role::tool)
      add_reply({.content = std::string(stand_in_words)});
    last_ = Role::user;
    const std::size_t first = next_;
    bool has_parts = !wire_.marker.empty() || !results_with_files_.empty();
    for (; next_ < messages_.size() && messages_[next_]->role == Role::user &&
           (wire_.alternates || next_ == first);
         ++next_)
      has_parts = has_parts || !files_in(*messages_[next_]).empty();
    open("user") += R"(,"content":)";
    if (has_parts) return add_parts(first);
    for (std::size_t at = first; at < next_; ++at) {
      const std::size_t joint = out_.size();
      append_json_string(out_, messages_[at]->content);
      if (at > first) out_.replace(joint - 1, 2, R"(\n)");
    }
    out_ += '}';
  }

  void add_parts(std::size_t first) {
    out_ += '[';
    for (const Message* result : results_with_files_)
      append_files(out_, *result, extras_, "text", append_file_part);
    if (!std::exchange(results_with_files_, {}).empty()) {
      append_text_part(out_, "text", files_of_results, "");
      out_ += ',';
    }
    for (std::size_t at = first; at < next_; ++at) {
      append_files(out_, *messages_[at], extras_, "text", append_file_part);
      append_text_part(out_, "text", messages_[at]->content, markers_.at(at));
      out_ += ',';
    }
    out_.back() = ']';
    out_ += '}';
  }

  const Wire& wire_;
  const Extras& extras_;
  Markers markers_;
  std::vector<const Message*> messages_;
  std::size_t next_ = 0;
  Role last_ = Role::assistant;
  std::vector<const Message*> results_with_files_;
  std::string out_;
};

}  // namespace

std::string chat_prefix(const Wire& wire, const Prefix& prefix) {
  Json tools = Json::array();
  for (const auto& [name, description, parameters] : prefix.tools) {
    const Json function{{"name", name}, {"description", description}, {"parameters", parameters}};
    tools.push_back({{"type", "function"}, {"function", function}});
  }
  std::string out = open_request(wire, tools) + R"(,"messages":[{"role":"system")";
  append_content(out, wire, prefix.system, members_of(dump_json(wire.marker)));
  return out + '}';
}

std::string chat_rest(const Wire& wire, const History& history, const Extras& extras) {
  return ChatWriter(wire, history, extras).write();
}

}  // namespace tine::llm
