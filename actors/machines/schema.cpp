#include "actors/machines/schema.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <map>
#include <regex>
#include <stdexcept>

#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/constraint_builder.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

using valijson::adapters::NlohmannJsonAdapter;
using AnyJson = valijson::adapters::Adapter;

/// What two keywords are renamed to, so that they come to us and not to the validator's own code.
constexpr const char* own_pattern = "tine pattern";
constexpr const char* own_multiple = "tine multipleOf";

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

std::wstring code_points_of(std::string_view text) {
  std::wstring points;
  for (const char each : text) {
    const int byte = static_cast<unsigned char>(each);
    if ((byte & 0xC0) == 0x80 && !points.empty())
      points.back() = static_cast<wchar_t>((points.back() << 6) | (byte & 0x3F));
    else if (byte < 0xE0)
      points.push_back(static_cast<wchar_t>(byte < 0x80 ? byte : byte & 0x1F));
    else
      points.push_back(static_cast<wchar_t>(byte < 0xF0 ? byte & 0x0F : byte & 0x07));
  }
  return points;
}

bool is_found_in(const std::wregex& pattern, std::string_view text) {
  const std::wstring points = code_points_of(text);
  return std::regex_search(points, pattern);
}

std::optional<std::wregex> compile(const std::string& pattern) try {
#ifdef __GLIBCXX__
  // The usual engine recurses for each character, so a long string would overflow the stack.
  return std::wregex(code_points_of(pattern),
                     std::regex_constants::ECMAScript | std::regex_constants::__polynomial);
#else
  return std::wregex(code_points_of(pattern));
#endif
} catch (const std::regex_error&) {
  return std::nullopt;
}

struct Format {
  std::string pattern;
  std::string example;
  std::optional<std::wregex> compiled = compile(pattern);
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

/// Applies `change` to a schema and to each one within it, the innermost first.
void change_schemas(Json& schema, const std::function<void(Json&)>& change) {
  if (schema.is_array()) {
    for (Json& part : schema) change_schemas(part, change);
  }
  if (!schema.is_object()) return;
  for (auto part = schema.begin(); part != schema.end(); ++part) {
    const std::string& key = part.key();
    if (key == "properties" || key == "patternProperties" || key == "dependencies" ||
        key == "$defs" || key == "definitions") {
      for (Json& named : *part) change_schemas(named, change);
    } else if (key != "const" && key != "enum") {
      change_schemas(*part, change);
    }
  }
  change(schema);
}

void move_keyword(Json& from, const char* key, Json& to, const char* new_key) {
  Json value = std::move(from[key]);
  from.erase(key);
  to[new_key] = std::move(value);
}

/// Says OpenAPI's `nullable` in the words of draft 7.
void spell_out_nullable(Json& schema) {
  if (const Json& flag = member(schema, "nullable"); !flag.is_boolean() || !flag.get<bool>())
    return;
  if (member(schema, "type").is_string())
    schema["type"] = Json::array({text_member(schema, "type")});
  if (member(schema, "type").is_array() && !lists(schema["type"], Json("null")))
    schema["type"].push_back(Json("null"));
  if (member(schema, "enum").is_array() && !lists(schema["enum"], Json()))
    schema["enum"].push_back(Json());
  Json others = Json::object();
  for (const char* key : {"$ref", "allOf", "anyOf", "oneOf", "not", "const"}) {
    if (schema.contains(key)) move_keyword(schema, key, others, key);
  }
  if (others.empty()) return;
  Json null = Json::object();
  null["type"] = "null";
  schema["anyOf"] = Json::array({std::move(others), std::move(null)});
}

/// The validator's own check of a format throws on a list or an object, and refuses null. Its
/// patterns match bytes, and its multiples allow for no rounding.
void take_over_keywords(Json& schema, bool checks_formats) {
  if (member(schema, "pattern").is_string()) move_keyword(schema, "pattern", schema, own_pattern);
  if (schema.contains("multipleOf")) move_keyword(schema, "multipleOf", schema, own_multiple);
  if (!member(schema, "format").is_string()) return;
  if (const Format* format = format_of(schema); format != nullptr && checks_formats) {
    Json part = Json::object();
    part[own_pattern] = format->pattern;
    schema["allOf"].push_back(std::move(part));
  }
  schema.erase("format");
}

/// Finds the references that the validator would follow until its stack ran out.
class ReferenceCheck {
 public:
  explicit ReferenceCheck(const Json& root) : root_(root) {}

  void refuse_loops_in(const Json& part) {
    if (!part.is_structured()) return;
    if (member(part, "$ref").is_string()) follow(part, text_member(part, "$ref"));
    for (const Json& inner : part) refuse_loops_in(inner);
  }

 private:
  /// Visits the schemas that apply to the very same value. `reference` is the last one taken.
  void follow(const Json& schema, const std::string& reference) {
    if (!schema.is_object()) return;
    const auto [visit, is_new] = has_ended_.emplace(&schema, false);
    if (!is_new && visit->second) return;
    if (!is_new)
      throw std::runtime_error(fmt::format("the $ref {} leads back to itself", reference));
    if (member(schema, "$ref").is_string()) {
      const std::string next = text_member(schema, "$ref");
      if (const Json* target = target_of(next)) follow(*target, next);
    } else {
      for (const char* key : {"not", "if", "then", "else"}) follow(member(schema, key), reference);
      for (const char* key : {"allOf", "anyOf", "oneOf", "dependencies"}) {
        for (const Json& part : member(schema, key)) follow(part, reference);
      }
    }
    visit->second = true;
  }

  /// As leniently as the validator reads it. Null if there is none, which the validator reports.
  const Json* target_of(const std::string& reference) const {
    const Json* found = &root_;
    auto end = std::find(std::find(reference.begin(), reference.end(), '#'), reference.end(), '/');
    while (end != reference.end()) {
      const auto begin = end + 1;
      end = std::find(begin, reference.end(), '/');
      const std::string step = valijson::internal::json_pointer::extractReferenceToken(begin, end);
      if (step.empty()) continue;
      const std::size_t index = std::strtoul(step.c_str(), nullptr, 10);
      if (found->is_array() ? index >= found->size() : !found->contains(step)) return nullptr;
      found = found->is_array() ? &found->at(index) : &found->at(step);
    }
    return found;
  }

  const Json& root_;
  std::map<const Json*, bool> has_ended_;
};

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
        !is_found_in(*format->compiled, value.get_ref<const std::string&>())) {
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

/// A keyword that we check for the validator.
class OwnConstraint : public valijson::constraints::PolyConstraint {
 public:
  OwnConstraint(std::function<bool(const AnyJson&)> holds, std::string words)
      : holds_(std::move(holds)), words_(std::move(words)) {}

  bool validate(const AnyJson& target, const std::vector<std::string>& context,
                valijson::ValidationResults* results) const override {
    if (holds_(target)) return true;
    if (results != nullptr) results->pushError(context, words_);
    return false;
  }

 private:
  valijson::constraints::Constraint* cloneInto(void* place) const override {
    return std::construct_at(static_cast<OwnConstraint*>(place), *this);
  }

  std::size_t sizeOf() const override { return sizeof(OwnConstraint); }

  std::function<bool(const AnyJson&)> holds_;
  std::string words_;
};

class PatternKeyword : public valijson::ConstraintBuilder {
 public:
  valijson::constraints::Constraint* make(const AnyJson& given) const override {
    const auto holds = [pattern = compile(given.asString())](const AnyJson& value) {
      return !pattern || !value.isString() || is_found_in(*pattern, value.asString());
    };
    const std::string words = "Failed to match regex specified by 'pattern' constraint.";
    return std::make_unique<OwnConstraint>(holds, words).release();
  }
};

class MultipleKeyword : public valijson::ConstraintBuilder {
 public:
  valijson::constraints::Constraint* make(const AnyJson& given) const override {
    // A Decimal of Python comes as text.
    if (!given.maybeDouble() || given.asDouble() <= 0)
      throw std::runtime_error("multipleOf must be a number above 0");
    const double step = given.asDouble();
    const std::int64_t whole = given.isInteger() ? given.getInteger() : 0;
    const auto holds = [step, whole](const AnyJson& value) {
      if (!value.isNumber()) return true;
      if (whole != 0 && value.isInteger()) return value.getInteger() % whole == 0;
      // Neither 19.99 nor 0.01 is exact in binary, and nor is their quotient.
      constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
      const double times = value.getNumber() / step;
      return std::abs(times - std::round(times)) <= rounding * std::abs(times);
    };
    const std::string words = fmt::format("Value should be a multiple of {}", step);
    return std::make_unique<OwnConstraint>(holds, words).release();
  }
};

}  // namespace

struct Schema::Compiled {
  valijson::Schema schema;
};

Schema::Schema(Json schema, bool checks_formats)
    : checks_formats_(checks_formats), compiled_(std::make_shared<Compiled>()) {
  change_schemas(schema, spell_out_nullable);
  source_ = schema;
  change_schemas(schema, [&](Json& part) { take_over_keywords(part, checks_formats); });
  ReferenceCheck(schema).refuse_loops_in(schema);
  valijson::SchemaParser parser;
  parser.addConstraintBuilder(own_pattern, std::make_unique<PatternKeyword>().release());
  parser.addConstraintBuilder(own_multiple, std::make_unique<MultipleKeyword>().release());
  parser.populateSchema(NlohmannJsonAdapter(schema), compiled_->schema);
}

bool Schema::can_check(const std::string& pattern) {
  return compile(pattern).has_value();
}

std::optional<std::string> Schema::conform(Json& value, std::string_view name) const {
  const auto holds = [&](valijson::ValidationResults* results) {
    const NlohmannJsonAdapter target(value);
    return valijson::Validator().validate(compiled_->schema, target, results);
  };
  if (holds(nullptr)) return std::nullopt;
  Mender mender(source_, checks_formats_);
  mender.mend(value, source_, std::string(name));
  valijson::ValidationResults results;
  if (holds(&results)) return std::nullopt;
  if (mender.fault) return one_line(*mender.fault);
  // The first error is the innermost one; the rest only lead up to it.
  valijson::ValidationResults::Error first;
  if (!results.popError(first))  // The validator has no words for `propertyNames`.
    return fmt::format("{} has a member whose name is not allowed.", name);
  const std::string place = fmt::format("{}", fmt::join(first.context, ""));
  return one_line(replace_all(place, "<root>", name) + ": " + first.description);
}

}  // namespace tine
