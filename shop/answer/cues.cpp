#include "shop/answer/cues.hpp"

#include <mutex>

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "tine/json_text.hpp"
#include "tine/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view answer_cues;
}

namespace tine::shop {
namespace {

std::string expression(const Json& words, std::string_view name) {
  // YAML folds a long line with a space.
  const std::string list = replace_all(text_member(words, name), " |", "|");
  if (list.empty()) return "(?!)";
  if (member(words, "spaced") == false) return "(?:" + list + ')';
  // No cue starts or ends between two letters. Ignoring their case would take ICU milliseconds.
  constexpr std::string_view edge = R"((?-i:(?<!\p{L})|(?!\p{L})))";
  return fmt::format("{0}(?:{1}){0}", edge, list);
}

/// Compiling all of a language's cues takes milliseconds, so it waits until one is met.
struct Tongue {
  Tongue(std::string own_name, Json own_words)
      : name(std::move(own_name)),
        words(std::move(own_words)),
        common(expression(words, "glue") + '|' + expression(words, "join") + '|' +
               expression(words, "all") + '|' + expression(words, "none")) {}

  const Cues& cues() const {
    std::call_once(is_compiled, [this] { compiled.emplace(name, words); });
    return *compiled;
  }

  std::string name;
  Json words;
  Pattern common;
  mutable std::once_flag is_compiled;
  mutable std::optional<Cues> compiled;
};

const std::map<std::string, Tongue>& tongues() {
  static const auto all = [] {
    std::map<std::string, Tongue> read;
    const Json file = yaml_to_json(embedded::answer_cues);
    for (const auto& [name, words] : file.at("languages").items())
      read.try_emplace(name, name, words);
    return read;
  }();
  return all;
}

}  // namespace

Cues::Cues(std::string language, const Json& words)
    : language_(std::move(language)), has_postpositions_(member(words, "postpositions") == true) {
  const std::string about = expression(words, "about");
  const std::string filler = fmt::format(R"((?: ++|:|{}|{}))", expression(words, "glue"), about);
  for (const auto& entry : words.items()) {
    Signal signal{};
    if (!boost::describe::enum_from_string(entry.key().c_str(), signal)) continue;
    const std::string cue = expression(words, entry.key());
    anywhere_.try_emplace(signal, cue);
    beside_.try_emplace(signal, entry.key().ends_with("_after")
                                    ? fmt::format(R"(^ *(?:\([^()]{{1,30}}\) *|\) *)?(?:{} *)?{})",
                                                  expression(words, "about_after"), cue)
                                    : fmt::format("{}{}{{0,12}}$", cue, filler));
  }
}

const Cues& Cues::of(std::string_view text) {
  static const Cues unknown("", {{"about", "[~≈]"}, {"under", "<"}, {"over", ">"}, {"each", "/"}});
  // Names of products say nothing of the language, and mostly start with a capital.
  static const Pattern plain_word(R"((?<![\p{L}\d-])(?-i:\p{Ll}){2,}(?![\p{L}\d])|\p{Lo}{1,2})");
  const std::size_t words = plain_word.find_all(text).size();
  const Tongue* best = &tongues().at("en");
  std::size_t most = best->common.find_all(text).size();
  for (const auto& [name, tongue] : tongues()) {
    if (2 * most >= words + 4) break;
    const std::size_t hits = tongue.common.find_all(text).size();
    if (hits > most) std::tie(best, most) = std::pair(&tongue, hits);
  }
  constexpr std::size_t words_for_each_hit = 7;
  constexpr std::size_t too_few_to_tell = 3;
  // One short word may be in any language, but a character tells its script.
  const std::size_t least = member(best->words, "spaced") == false ? 1 : 2;
  const bool is_unknown =
      words > too_few_to_tell && (most < least || most * words_for_each_hit < words);
  return is_unknown ? unknown : best->cues();
}

bool Cues::has(Signal signal, std::string_view text) const {
  const auto cue = anywhere_.find(signal);
  return cue != anywhere_.end() && cue->second.occurs_in(text);
}

std::vector<Match> Cues::find_all(Signal signal, std::string_view text) const {
  const auto cue = anywhere_.find(signal);
  return cue == anywhere_.end() ? std::vector<Match>() : cue->second.find_all(text);
}

std::optional<Match> Cues::beside(Signal signal, std::string_view text) const {
  const auto cue = beside_.find(signal);
  return cue == beside_.end() ? std::nullopt : cue->second.find(text);
}

}  // namespace tine::shop
