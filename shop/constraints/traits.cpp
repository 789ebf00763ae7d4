#include "shop/constraints/traits.hpp"

namespace tine::shop {
namespace {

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
      for (const std::string one : narrower) append(traits.at(wider).words, traits.at(one).words);
    }
    file.at("exclusive").get_to(exclusive);
    file.at("lookalikes").get_to(lookalikes);
  }

  std::map<std::string, Trait> traits;
  std::map<std::string, const Trait*, std::less<>> by_word;
  Texts exclusive;
  Texts lookalikes;
};

const Vocabulary& vocabulary() {
  static const Vocabulary instance;
  return instance;
}

/// Keeps every byte's position.
std::string without_lookalikes(std::string text) {
  for (const std::string& phrase : vocabulary().lookalikes)
    text = replace_all(text, phrase, std::string(phrase.size(), ' '));
  return text;
}

bool is_denied(std::string_view text, std::size_t begin, std::size_t end) {
  return wording("denial_before").occurs_in(text.substr(0, begin)) ||
         wording("denial_after").occurs_in(text.substr(end));
}

}  // namespace

bool Trait::overlaps(const Trait& other) const {
  return std::ranges::find_first_of(words, other.words) != words.end();
}

const Trait* known_trait(std::string_view word) {
  std::string plain = normalised(trim(word));
  if (!vocabulary().by_word.contains(plain) && plain.ends_with('s')) plain.pop_back();
  return vocabulary().by_word.contains(plain) ? vocabulary().by_word.at(plain) : nullptr;
}

Trait make_trait(std::string_view attribute, std::string_view value, const Texts& keywords) {
  if (const Trait* known = known_trait(value)) return *known;
  Trait trait{normalised(attribute.empty() ? "feature" : attribute), normalised(trim(value))};
  trait.words.push_back(trait.value);
  for (const std::string& keyword : keywords) {
    const std::string word = normalised(trim(keyword));
    if (!word.empty()) add_once(trait.words, word);
  }
  return trait;
}

bool is_exclusive(std::string_view attribute) {
  return contains(vocabulary().exclusive, attribute);
}

std::vector<TraitHit> find_traits(std::string_view text) {
  const std::string plain = without_lookalikes(std::string(text));
  std::vector<TraitHit> hits;
  for (const auto& [word, trait] : vocabulary().by_word) {
    for (std::size_t at = 0; (at = find_word(plain, word, at)) != npos; at += word.size())
      hits.push_back({trait, at, at + word.size()});
  }
  std::ranges::sort(hits, {}, [](const TraitHit& hit) { return std::pair(hit.begin, ~hit.end); });
  std::size_t covered = 0;
  std::erase_if(hits, [&](const TraitHit& hit) {
    return std::exchange(covered, std::max(covered, hit.end)) > hit.begin;
  });
  return hits;
}

std::string without_traits(std::string_view text) {
  std::string rest = normalised(text);
  for (const TraitHit& hit : find_traits(rest)) blank(rest, hit.begin, hit.end);
  return rest;
}

ItemText::ItemText(const Item& item) {
  // A description also speaks of packaging and of rivals, so a material column outranks it.
  const std::string description = item.material.empty() ? item.description : "";
  text_ = without_lookalikes(normalised(item.title + " | " + item.material + " | " + item.color +
                                        " | " + item.brand + " | " + description));
}

bool ItemText::has(const Trait& trait) const {
  return any_of(trait.words, [this](const std::string& word) {
    for (std::size_t at = 0; (at = find_word(text_, word, at)) != npos; at += word.size()) {
      if (!is_denied(text_, at, at + word.size())) return true;
    }
    return false;
  });
}

bool ItemText::contradicts(const Trait& trait) const {
  if (!is_exclusive(trait.attribute) || has(trait)) return false;
  return any_of(find_traits(text_), [&](const TraitHit& hit) {
    return hit.trait->attribute == trait.attribute && !hit.trait->overlaps(trait) &&
           !is_denied(text_, hit.begin, hit.end);
  });
}

}  // namespace tine::shop
