#include "actors/machines/schema.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

using valijson::adapters::NlohmannJsonAdapter;

bool is_of_type(const Json& value, const Json& type) {
  return type == value.type_name() || (type == "integer" && value.is_number_integer());
}

bool lists(const Json& list, const Json& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

/// What a quoted or a whole value stands for; else the value itself.
Json plain_form(Json value) {
  if (value.is_string()) {
    const std::string text(trim(value.get_ref<const std::string&>()));
    if (text == "True" || text == "False") return text == "True";
    value = parse_json(text).value_or(value);
  }
  constexpr double largest_exact = 9e15;
  if (!value.is_number_float()) return value;
  const double number = value;
  if (std::trunc(number) != number || std::abs(number) > largest_exact) return value;
  return static_cast<std::int64_t>(number);
}

std::optional<std::regex> compile(const std::string& pattern) try {
#ifdef __GLIBCXX__
  // The usual engine recurses for each character, so a long string would overflow the stack.
  return std::regex(pattern, std::regex::ECMAScript | std::regex_constants::__polynomial);
#else
  return std::regex(pattern);
#endif
} catch (const std::regex_error&) {
  return std::nullopt;
}

struct Format {
  std::string pattern;
  std::string example;
  std::optional<std::regex> compiled = compile(pattern);
};

/// Null for a format that is only a remark.
const Format* format_of(const Json& schema) {
  static const std::string date =
      "[0-9]{4}-((0[1-9]|1[012])-(0[1-9]|[12][0-9])|(0[13-9]|1[012])-30|(0[13578]|1[02])-31)";
  static const std::string time =
      "([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?"
      "([Zz]|[-+]([01][0-9]|2[0-3]):[0-5][0-9])";
  static const std::map<std::string, Format> formats{
      {"date", Format{'^' + date + '$', "2030-12-31"}},
      {"time", Format{'^' + time + '$', "23:59:00Z"}},
      {"date-time", Format{'^' + date + "[Tt]" + time + '$', "2030-12-31T23:59:00Z"}}};
  const auto found = formats.find(text_member(schema, "format"));
  return found == formats.end() ? nullptr : &found->second;
}

/// The validator's own check of a format throws on a list or an object, and refuses null.
void replace_formats(Json& schema, bool checks_them) {
  if (!schema.is_structured()) return;
  for (auto part = schema.begin(); part != schema.end(); ++part) {
    if (schema.is_array() || (part.key() != "const" && part.key() != "enum"))
      replace_formats(*part, checks_them);
  }
  if (!member(schema, "format").is_string()) return;
  if (const Format* format = format_of(schema); format != nullptr && checks_them)
    schema["allOf"].push_back({{"pattern", format->pattern}});
  schema.erase("format");
}

/// Walks a value and its schema together. The validator has the last word; this only mends, and
/// words the common faults better.
class Mender {
 public:
  Mender(const Json& root, bool checks_formats) : root_(root), checks_formats_(checks_formats) {}

  void mend(Json& value, const Json& given, const std::string& place, int depth = 0) {
    if (depth > max_json_depth) return;
    const Json& schema = resolved(given);
    for (const Json& part : member(schema, "allOf")) mend(value, part, place, depth + 1);
    if (const Json types = types_of(schema); !accepts(types, value) && !convert(value, types)) {
      std::vector<std::string> names = types;
      return complain(fmt::format("{} must be of type {}, not {}.", place, fmt::join(names, " or "),
                                  one_line(dump_json(value), 60)));
    }
    if (const Json* branch = only_branch_for(value, schema)) mend(value, *branch, place, depth + 1);
    if (const Json& allowed = member(schema, "enum"); allowed.is_array() && !lists(allowed, value))
      complain(fmt::format("{} must be one of {}.", place, dump_json(allowed)));
    if (const Format* format = checks_formats_ && value.is_string() ? format_of(schema) : nullptr;
        format != nullptr && format->compiled &&
        !std::regex_search(value.get_ref<const std::string&>(), *format->compiled)) {
      complain(fmt::format("{} must be a {}, such as {}.", place, text_member(schema, "format"),
                           format->example));
    }
    if (value.is_object()) mend_members(value, schema, place, depth);
    if (!value.is_array()) return;
    for (std::size_t at = 0; at < value.size(); ++at)
      mend(value[at], member(schema, "items"), fmt::format("{}[{}]", place, at), depth + 1);
  }

  std::optional<std::string> fault;

 private:
  const Json& resolved(const Json& schema) const {
    const std::string target = text_member(schema, "$ref");
    const Json* found = &schema;
    if (target == "#" || target.starts_with("#/")) {
      const Json::json_pointer pointer(target.substr(1));
      if (root_.contains(pointer)) found = &root_[pointer];
    }
    return *found;
  }

  static const Json& branches_of(const Json& schema) {
    return member(schema, schema.contains("anyOf") ? "anyOf" : "oneOf");
  }

  /// Empty if any will do.
  Json types_of(const Json& schema) const {
    Json types = Json::array();
    for (const Json& type : member(schema, "type")) types.push_back(type);
    if (!types.empty()) return types;
    for (const Json& branch : branches_of(schema)) {
      const Json& own = member(resolved(branch), "type");
      if (own.is_null()) return Json::array();
      for (const Json& type : own) {
        if (!lists(types, type)) types.push_back(type);
      }
    }
    return types;
  }

  static bool accepts(const Json& types, const Json& value) {
    return types.empty() || std::any_of(types.begin(), types.end(),
                                        [&](const Json& type) { return is_of_type(value, type); });
  }

  static bool convert(Json& value, const Json& types) {
    if (Json plain = plain_form(value); !plain.is_null() && accepts(types, plain)) {
      value = std::move(plain);
      return true;
    }
    // Such text is a list that went wrong, and not an item.
    const bool is_blank = value.is_string() && value.get_ref<const std::string&>().empty();
    const bool is_broken_list =
        value.is_string() && trim(value.get_ref<const std::string&>()).starts_with('[');
    if (value.is_null() || is_blank || is_broken_list || !lists(types, "array")) return false;
    value = Json::array({std::move(value)});
    return true;
  }

  const Json* only_branch_for(const Json& value, const Json& schema) const {
    const Json* found = nullptr;
    for (const Json& branch : branches_of(schema)) {
      if (accepts(types_of(resolved(branch)), value) && std::exchange(found, &branch) != nullptr)
        return nullptr;
    }
    return found;
  }

  void mend_members(Json& object, const Json& schema, const std::string& place, int depth) {
    const Json& required = member(schema, "required");
    const Json& properties = member(schema, "properties");
    for (auto child = object.begin(); child != object.end();) {
      const bool is_listed = properties.contains(child.key());
      const Json& own =
          is_listed ? properties[child.key()] : member(schema, "additionalProperties");
      const bool may_be_null = own.is_object() && accepts(types_of(resolved(own)), nullptr);
      if (child->is_null() && !may_be_null && !lists(required, child.key())) {
        child = object.erase(child);
        continue;
      }
      mend(*child, own, fmt::format("{}[{}]", place, child.key()), depth + 1);
      ++child;
    }
    for (const Json& name : required) {
      if (!name.is_string() || object.contains(name)) continue;
      const std::vector<std::string> types =
          types_of(resolved(member(properties, name.get<std::string>())));
      complain(fmt::format("{} lacks the required {}{}{}.", place, dump_json(name),
                           types.empty() ? "" : ", of type ", fmt::join(types, " or ")));
    }
  }

  void complain(std::string words) {
    if (!fault) fault = std::move(words);
  }

  const Json& root_;
  bool checks_formats_;
};

/// From 1.0.3 on, valijson takes this in place of a `std::regex`.
struct RegexEngine {
  explicit RegexEngine(std::regex compiled) : regex(std::move(compiled)) {}
  explicit RegexEngine(const std::string& pattern) : regex(pattern) {}

  [[maybe_unused]] static bool search(const std::string& text, const RegexEngine& engine) {
    return std::regex_search(text, engine.regex);
  }

  std::regex regex;
};

template <template <class...> class Visitor>
constexpr bool takes_engine = requires { typename Visitor<NlohmannJsonAdapter, RegexEngine>; };

using Patterns =
    std::unordered_map<std::string, std::conditional_t<takes_engine<valijson::ValidationVisitor>,
                                                       RegexEngine, std::regex>>;

void compile_patterns(const Json& schema, Patterns& patterns) {
  if (!schema.is_structured()) return;
  if (const Json& pattern = member(schema, "pattern"); pattern.is_string())
    patterns.emplace(pattern, compile(pattern).value_or(std::regex("")));
  for (const Json& part : schema) compile_patterns(part, patterns);
}

}  // namespace

struct Schema::Compiled {
  valijson::Schema schema;
  Patterns patterns;  ///< Holds them all, so the validator only reads it, on any thread.
};

Schema::Schema(Json schema, bool checks_formats)
    : source_(schema), checks_formats_(checks_formats), compiled_(std::make_shared<Compiled>()) {
  replace_formats(schema, checks_formats);
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(schema), compiled_->schema);
  compile_patterns(schema, compiled_->patterns);
}

bool Schema::can_check(const std::string& pattern) {
  return compile(pattern).has_value();
}

std::optional<std::string> Schema::conform(Json& value, std::string_view name) const {
  const auto holds = [&](valijson::ValidationResults* results) {
    const NlohmannJsonAdapter target(value);
    return valijson::ValidationVisitor(target, {"<root>"}, true, results, compiled_->patterns)
        .validateSchema(compiled_->schema);
  };
  if (holds(nullptr)) return std::nullopt;
  Mender mender(source_, checks_formats_);
  mender.mend(value, source_, std::string(name));
  valijson::ValidationResults results;
  if (holds(&results)) return std::nullopt;
  if (mender.fault) return one_line(*mender.fault);
  // The first error is the innermost one; the rest only lead up to it.
  valijson::ValidationResults::Error first;
  results.popError(first);
  const std::string place = fmt::format("{}", fmt::join(first.context, ""));
  return one_line(replace_all(place, "<root>", name) + ": " + first.description);
}

}  // namespace tine
