#include "trace/outline.hpp"

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/reflect.hpp"
#include "trace/fields.hpp"

namespace tine::trace {
namespace {

/// The id and the start in a stub follow from the original's every byte.
Json without_wording(Json result) {
  if (result.contains("evicted")) return "evicted";
  if (member(result, "error").contains("code")) result["error"].erase("message");
  if (!member(result, "forks").is_array()) return result;
  for (Json& fork : result["forks"]) fork = without_wording(std::move(fork));
  return result;
}

struct Outliner {
  static void strip(Error& error) { error.message.clear(); }
  static void strip(LimitReached& limit) { limit.message.clear(); }
  static void strip(Value& value) { value = Value(*value); }

  static void strip(Message& message) {
    if (message.role == Role::assistant) {
      if (message.is_error) message.content.clear();
      return;
    }
    std::erase_if(message.parts, [](const Part& part) { return part.kind == Part::Kind::note; });
    for (Part& part : message.parts) {
      if (has_hidden(part)) part.whole = Value(without_wording(*part.whole));
      if (part.kind == Part::Kind::result) part.value = Value(without_wording(*part.value));
    }
    render(message);
  }

  static void strip(History& history) {
    History stripped;
    for (const Message* original : history.messages()) {
      Message message = *original;
      strip(message);
      stripped = stripped.with(std::move(message));
    }
    history = stripped;
  }

  static void strip(Rewrite& rewrite) {
    strip(rewrite.before);
    for (auto& [kind, tokens] : rewrite.removed) tokens = 0;
  }

  static void strip(Emit& effect) {
    const Progress::Kind kind = effect.progress.kind;
    if (kind == Progress::Kind::notice || kind == Progress::Kind::limit)
      effect.progress.text.clear();
    strip(effect.progress);
  }

  static void strip(EndTurn& effect) {
    History& history = effect.session.history;
    if (effect.error && !history.empty()) history = history.without_last();
    effect.session.token_scale.reset();
    strip_fields(effect);
  }

  static void strip(MergeStarted& event) {
    event.token_scale.reset();
    strip_fields(event);
  }

  template <class T>
  static void strip(T& value) {
    if constexpr (is_a<T, std::optional>) {
      if (value) strip(*value);
    } else if constexpr (is_a<T, std::variant>) {
      std::visit([](auto& alternative) { strip(alternative); }, value);
    } else if constexpr (is_a<T, std::vector>) {
      for (auto& element : value) strip(element);
    } else if constexpr (boost::describe::has_describe_members<T>::value) {
      strip_fields(value);
    }
  }

  template <class Struct>
  static void strip_fields(Struct& object) {
    for_each_field(object, [](std::string_view /*name*/, auto& field) { strip(field); });
  }
};

}  // namespace

Effect outline(Effect effect) {
  Outliner::strip(effect);
  return effect;
}

}  // namespace tine::trace
