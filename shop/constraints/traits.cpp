#include "shop/constraints/traits.hpp"

#include <algorithm>
#include <map>

#include "tine/phrases.hpp"
#include "tine/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view constraint_traits;
}

namespace tine::shop {
namespace {

constexpr auto npos = std::string_view::npos;

struct Vocabulary {
  Vocabulary() {
    const Json file = yaml_to_json(embedded::constraint_traits);
    for (const auto& [attribute, values] : file.at("attributes").items()) {
      for (const auto& [value, names] : values.items()) {
        Trait& trait = traits[value] = {attribute, value, {value}};
        for (const std::string name : names) trait.words.push_back(normalised(name));
        for (const std::string& word : trait.words) by_word[word] = &trait;
      }
    }
    for (const auto& [wider, narrower] : file.at("includes").items()) {
      for (const std::string value : narrower) {
        std::ranges::copy(traits.at(value).words, std::back_inserter(traits.at(wider).words));
      }
    }
    file.at("exclusive").get_to(exclusive);
    file.at("lookalikes").get_to(lookalikes);
  }

  std::map<std::string, Trait> traits;
  std::map<std::string, const Trait*, std::less<>> by_word;
  std::vector<std::string> exclusive;
  std::vector<std::string> lookalikes;
};

const Vocabulary& vocabulary() {
  static const Vocabulary instance;
  return instance;
}

/// Keeps every byte's position.
std::string without_lookalikes(std::string text) {
  for (const std::string& phrase : vocabulary().lookalikes) {
    for (std::size_t at = 0; (at = text.find(phrase, at)) != npos;) {
      text.replace(at, phrase.size(), phrase.size(), ' ');
    }
  }
  return text;
}

bool is_denied(std::string_view text, std::size_t begin, std::size_t end) {
  static const Pattern before(
      R"((?:\<(?:no|non|not|zero|without|free (?:of|from))[ -]|无|無|非|不含|脱|零)$)");
  static const Pattern after(R"(^(?:s?[ -]?free\>(?! (?:shipping|delivery))|フリー|不使用))");
  return before.occurs_in(text.substr(0, begin)) || after.occurs_in(text.substr(end));
}

}  // namespace

bool Trait::overlaps(const Trait& other) const {
  return std::ranges::find_first_of(words, other.words) != words.end();
}

const Trait* known_trait(std::string_view word) {
  std::string plain = normalised(trim(word));
  if (!vocabulary().by_word.contains(plain) && plain.ends_with('s')) plain.pop_back();
  const auto found = vocabulary().by_word.find(plain);
  return found == vocabulary().by_word.end() ? nullptr : found->second;
}

Trait make_trait(std::string_view attribute, std::string_view value,
                 const std::vector<std::string>& keywords) {
  if (const Trait* known = known_trait(value)) return *known;
  Trait trait{normalised(attribute.empty() ? "feature" : attribute), normalised(trim(value))};
  trait.words.push_back(trait.value);
  for (const std::string& keyword : keywords) {
    const std::string word = normalised(trim(keyword));
    if (!word.empty() && std::ranges::count(trait.words, word) == 0) trait.words.push_back(word);
  }
  return trait;
}

bool is_exclusive(std::string_view attribute) {
  return std::ranges::count(vocabulary().exclusive, attribute) > 0;
}

std::vector<TraitHit> find_traits(std::string_view text) {
  const std::string plain = without_lookalikes(std::string(text));
  std::vector<TraitHit> hits;
  for (const auto& [word, trait] : vocabulary().by_word) {
    for (std::size_t at = 0; (at = find_word(plain, word, at)) != npos; at += word.size()) {
      hits.push_back({trait, at, at + word.size()});
    }
  }
  std::ranges::sort(hits, [](const TraitHit& a, const TraitHit& b) {
    return std::pair(a.begin, b.end) < std::pair(b.begin, a.end);
  });
  std::size_t covered = 0;
  std::erase_if(hits, [&](const TraitHit& hit) {
    return std::exchange(covered, std::max(covered, hit.end)) > hit.begin;
  });
  return hits;
}

ItemText::ItemText(const Item& item) {
  // A description also speaks of packaging and of rivals, so a material column outranks it.
  const std::string description = item.material.empty() ? item.description : "";
  text_ = without_lookalikes(normalised(item.title + " | " + item.material + " | " + item.color +
                                        " | " + item.brand + " | " + description));
}

bool ItemText::has(const Trait& trait) const {
  return std::ranges::any_of(trait.words, [this](const std::string& word) {
    for (std::size_t at = 0; (at = find_word(text_, word, at)) != npos; at += word.size()) {
      if (!is_denied(text_, at, at + word.size())) return true;
    }
    return false;
  });
}

bool ItemText::contradicts(const Trait& trait) const {
  return is_exclusive(trait.attribute) && !has(trait) &&
         std::ranges::any_of(find_traits(text_), [&](const TraitHit& hit) {
           return hit.trait->attribute == trait.attribute && !hit.trait->overlaps(trait) &&
                  !is_denied(text_, hit.begin, hit.end);
         });
}

}  // namespace tine::shop
