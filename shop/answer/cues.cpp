#include "shop/answer/cues.hpp"

#include <boost/describe/enum_to_string.hpp>

namespace tine::shop {

Cues::Cues(std::string language, Json words)
    : language_(std::move(language)),
      words_(std::move(words)),
      common_(joined(
          std::array{expression("glue"), expression("join"), expression("all"), expression("none")},
          "|")) {}

std::string Cues::expression(std::string_view name) const {
  // YAML folds a long line with a space.
  const std::string list = replace_all(text_member(words_, name), " |", "|");
  if (list.empty()) return "(?!)";
  if (member(words_, "spaced") == false) return "(?:" + list + ')';
  // No cue starts or ends between two letters. Ignoring their case would take ICU milliseconds.
  constexpr std::string_view edge = R"((?-i:(?<!\p{L})|(?!\p{L})))";
  return fmt::format("{0}(?:{1}){0}", edge, list);
}

const Pattern& Cues::pattern(Signal signal, bool is_beside) const {
  const std::scoped_lock lock(mutex_);
  if (const Pattern* known = value_at(patterns_, std::pair(signal, is_beside))) return *known;
  const std::string_view name = boost::describe::enum_to_string(signal, "");
  std::string cue = expression(name);
  if (is_beside && name.ends_with("_after")) {
    cue = fmt::format(R"(^ *(?:\([^()]{{1,30}}\) *|\) *)?(?:{} *)?{})", expression("about_after"),
                      cue);
  } else if (is_beside) {
    cue += fmt::format("(?: ++|:|{}|{}){{0,12}}$", expression("glue"), expression("about"));
  }
  return patterns_.try_emplace({signal, is_beside}, cue).first->second;
}

const Cues& Cues::of(std::string_view text) {
  static const auto all = [] {
    std::map<std::string, Cues> read;
    const Json file = yaml_to_json(embedded::answer_cues);
    for (const auto& [name, words] : file.at("languages").items())
      read.try_emplace(name, name, words);
    return read;
  }();
  static const Cues unknown("", {{"about", "[~≈]"}, {"under", "<"}, {"over", ">"}, {"each", "/"}});
  // Names of products say nothing of the language, and mostly start with a capital.
  static const Pattern plain_word(R"((?<![\p{L}\d-])(?-i:\p{Ll}){2,}(?![\p{L}\d])|\p{Lo}{1,2})");
  const std::size_t words = plain_word.find_all(text).size();
  const Cues* best = &all.at("en");
  std::size_t most = best->common_.find_all(text).size();
  for (const auto& [name, tongue] : all) {
    if (2 * most >= words + 4) break;
    const std::size_t hits = tongue.common_.find_all(text).size();
    if (hits > most) std::tie(best, most) = std::pair(&tongue, hits);
  }
  constexpr std::size_t words_for_each_hit = 7;
  constexpr std::size_t too_few_to_tell = 3;
  // One short word may be in any language, but a character tells its script.
  const std::size_t least = member(best->words_, "spaced") == false ? 1 : 2;
  const bool is_unknown =
      words > too_few_to_tell && (most < least || most * words_for_each_hit < words);
  return is_unknown ? unknown : *best;
}

}  // namespace tine::shop
