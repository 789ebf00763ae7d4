#include "trace/encoder.hpp"

#include <boost/describe/enum_to_string.hpp>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/json_writer.hpp"
#include "protocols/parts.hpp"
#include "protocols/reflect.hpp"
#include "trace/fields.hpp"
#include "trace/lines.hpp"

namespace tine::trace {
namespace {

template <class T>
bool is_empty(const T& field) {
  if constexpr (is_a<T, std::optional>) return !field;
  if constexpr (std::is_same_v<T, Value>) return field->is_null();
  if constexpr (!std::is_same_v<T, Json> && requires { field.empty(); }) return field.empty();
  return false;
}

class Encoder {
 public:
  explicit Encoder(Definitions* definitions) : definitions_(definitions) {}

  std::string_view text() const { return out_.view(); }

  void write(const std::string& text) { out_.quoted(text); }
  void write(const AgentId& agent) { write(agent.text()); }
  void write(const Json& json) { out_.value(json); }
  void write(bool flag) { out_.raw(flag ? "true" : "false"); }
  void write(double number) { write(Json(number)); }
  void write(EffectId id) { out_.raw('[').number(id.step).raw(',').number(id.ordinal).raw(']'); }

  void write(const Message& message) {
    const std::uint64_t id = digest(message);
    if (definitions_ != nullptr) definitions_->define(id, message);
    write_id(id);
  }

  void write(const History& history) {
    if (definitions_ != nullptr) definitions_->define(history);
    write_id(history.digest());
  }

  void write(const Value& value) {
    if (value.text().size() <= max_inline_value_bytes) {
      out_.raw('[').raw(value.text()).raw(']');
      return;
    }
    const std::uint64_t id = digest(value.text());
    if (definitions_ != nullptr) definitions_->define(id, value);
    write_id(id);
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      out_.number(value);
    } else if constexpr (std::is_enum_v<T>) {
      out_.raw('"').raw(boost::describe::enum_to_string(value, "")).raw('"');
    } else if constexpr (is_a<T, std::optional>) {
      write(*value);
    } else if constexpr (is_a<T, std::variant>) {
      std::visit([this](const auto& alternative) { this->write_fields(alternative); }, value);
    } else if constexpr (is_a<T, std::map>) {
      out_.raw('{');
      for (const auto& [key, element] : value) {
        write(key);
        out_.raw(':');
        write_element(element);
      }
      out_.close('}');
    } else if constexpr (std::ranges::range<T>) {
      out_.raw('[');
      for (const auto& element : value) write_element(element);
      out_.close(']');
    } else {
      write_fields(value);
    }
  }

  template <class Struct>
  void write_fields(const Struct& object) {
    out_.raw('{');
    if constexpr (requires { Struct::tag; }) out_.raw(R"("is":")").raw(Struct::tag).raw("\",");
    for_each_field(object, [this](std::string_view name, const auto& field) {
      if (is_empty(field)) return;
      out_.raw('"').raw(recorded_name(name)).raw("\":");
      this->write_element(field);
    });
    out_.close('}');
  }

 private:
  template <class T>
  void write_element(const T& element) {
    write(element);
    out_.raw(',');
  }

  void write_id(std::uint64_t id) {
    const auto quoted = quoted_id(id);
    out_.raw({quoted.data(), quoted.size()});
  }

  JsonWriter out_;
  Definitions* definitions_;
};

template <class T>
void append_encoded(std::string& out, const T& value, Definitions* definitions) {
  Encoder encoder(definitions);
  encoder.write(value);
  out += encoder.text();
}

template <class T>
std::string to_text(const T& value) {
  std::string out;
  append_encoded(out, value, nullptr);
  return out;
}

}  // namespace

void encode(std::string& out, const Event& event, Definitions* definitions) {
  append_encoded(out, event, definitions);
}

void encode(std::string& out, std::span<const Effect> effects, Definitions* definitions) {
  append_encoded(out, effects, definitions);
}

void encode(std::string& out, const SessionState& state, Definitions* definitions) {
  append_encoded(out, state, definitions);
}

void encode_in_full(std::string& out, const Message& message) {
  Encoder encoder(nullptr);
  encoder.write_fields(message);
  out += encoder.text();
  if (is_plain_text(message)) {
    out.back() = ',';
    out += R"("plain_text":true})";
  }
  if (!text_holds_parts(message)) {
    out.back() = ',';
    append_json_string(out += R"("result":)", message.parts.front().value.text());
    out += R"(,"notes":[)";
    for (const Part& note : std::span(message.parts).subspan(1))
      out.append(note.value.text()) += ',';
    out.back() = ']';
    out += '}';
  }
  if (std::ranges::none_of(message.parts, has_hidden)) return;
  out.back() = ',';
  out += R"("whole":[)";
  for (const Part& part : message.parts) {
    append_json_string(out, has_hidden(part) ? part.whole.text() : "");
    out += ',';
  }
  out.back() = ']';
  out += '}';
}

std::string encode(const Prefix& prefix) {
  return to_text(prefix);
}

std::string encode(const Policy& policy) {
  return to_text(policy);
}

std::string encode(const FailedAttempt& attempt) {
  return to_text(attempt);
}

std::string encode(const ModelIdentity& model) {
  return to_text(model);
}

}  // namespace tine::trace
