#include "trace/encoder.hpp"

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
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
  Encoder(std::string& out, Definitions* definitions) : out_(out), definitions_(definitions) {}

  void write(const std::string& text) { append_json_string(out_, text); }
  void write(const AgentId& agent) { write(agent.text()); }
  void write(const Json& json) { out_ += dump_json(json); }
  void write(bool flag) { out_ += flag ? "true" : "false"; }
  void write(double number) { write(Json(number)); }

  void write(EffectId id) {
    out_ += '[';
    write(id.step);
    out_ += ',';
    write(id.ordinal);
    out_ += ']';
  }

  void write(const Message& message) {
    const std::uint64_t id = digest(message);
    if (definitions_ != nullptr) definitions_->define(id, message);
    append_id(out_, id);
  }

  void write(const History& history) {
    if (definitions_ != nullptr) definitions_->define(history);
    append_id(out_, history.digest());
  }

  void write(const Value& value) {
    if (value.text().size() <= max_inline_value_bytes) {
      out_.append("[").append(value.text()).append("]");
      return;
    }
    const std::uint64_t id = digest(value.text());
    if (definitions_ != nullptr) definitions_->define(id, value);
    append_id(out_, id);
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      const fmt::format_int digits(value);
      out_.append(digits.data(), digits.size());
    } else if constexpr (std::is_enum_v<T>) {
      out_.append("\"").append(boost::describe::enum_to_string(value, "")).append("\"");
    } else if constexpr (is_a<T, std::optional>) {
      write(*value);
    } else if constexpr (is_a<T, std::variant>) {
      std::visit([this](const auto& alternative) { this->write_fields(alternative); }, value);
    } else if constexpr (is_a<T, std::map>) {
      out_ += '{';
      for (const auto& [key, element] : value) {
        write(key);
        out_ += ':';
        write_element(element);
      }
      close('}');
    } else if constexpr (std::ranges::range<T>) {
      out_ += '[';
      for (const auto& element : value) write_element(element);
      close(']');
    } else {
      write_fields(value);
    }
  }

  template <class Struct>
  void write_fields(const Struct& object) {
    out_ += '{';
    if constexpr (requires { Struct::tag; }) out_.append(R"("is":")").append(Struct::tag) += "\",";
    for_each_field(object, [this](std::string_view name, const auto& field) {
      if (is_empty(field)) return;
      (out_ += '"').append(name).append("\":");
      this->write_element(field);
    });
    close('}');
  }

 private:
  template <class T>
  void write_element(const T& element) {
    write(element);
    out_ += ',';
  }

  void close(char bracket) {
    if (out_.back() == ',') out_.pop_back();
    out_ += bracket;
  }

  std::string& out_;
  Definitions* definitions_;
};

template <class T>
std::string to_text(const T& value) {
  std::string out;
  Encoder(out, nullptr).write(value);
  return out;
}

}  // namespace

void encode(std::string& out, const Event& event, Definitions* definitions) {
  Encoder(out, definitions).write(event);
}

void encode(std::string& out, std::span<const Effect> effects, Definitions* definitions) {
  Encoder(out, definitions).write(effects);
}

void encode(std::string& out, const SessionState& state, Definitions* definitions) {
  Encoder(out, definitions).write(state);
}

void encode_in_full(std::string& out, const Message& message) {
  Encoder(out, nullptr).write_fields(message);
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
