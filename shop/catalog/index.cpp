#include "shop/catalog/index.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t summary_bytes = 160;

/// A small catalogue says little about its words, so it counts as if it had this many items more.
constexpr float unseen_items = 50;

}  // namespace

Entry::Entry(Item stored, const Index& index, Position at)
    : position(at),
      item(std::move(stored)),
      profile(item, index.lexicon()),
      summary(squeeze(clip(item.description, summary_bytes))) {
  for (const Word& word : profile.words) {
    const Term& term = profile.terms[word.term];
    const std::string_view text = term.role == Role::code ? profile.text_of(word) : term.text;
    rarities.push_back(term.is_function_word() ? 0 : index.rarity(text));
  }
}

std::shared_ptr<const Entry> Index::entry(Position position) const {
  std::shared_ptr<const Entry>& slot = kept_[position % kept_.size()];
  if (const std::scoped_lock lock(mutex_); slot && slot->position == position) return slot;
  auto made = std::make_shared<const Entry>(item(position), *this, position);
  const std::scoped_lock lock(mutex_);
  return slot = std::move(made);
}

std::vector<Lead> Index::leads_of(const Profile& profile) const {
  auto keys = keys_of(profile);
  const auto text = [&](std::size_t at) { return profile.text_of(profile.words[at]); };
  // A title may join what the request parts.
  for (std::size_t at = 1; at < profile.words.size(); ++at)
    keys.emplace_back(std::string(text(at - 1)).append(text(at)), 1);
  std::ranges::sort(keys, std::greater());
  std::vector<Lead> leads;
  for (std::string_view last; const auto& [key, weight] : keys) {
    if (std::exchange(last, key) != key)
      leads.push_back({with(key), weight * rarity(key) * rarity(key)});
  }
  return leads;
}

float Index::rarity(std::string_view word) const {
  const float items = static_cast<float>(size()) + unseen_items;
  return std::log(items / static_cast<float>(with(word).size() + 1)) / std::log(items);
}

float Index::share(std::string_view word, Facet facet) const {
  const auto all = static_cast<float>(with(word).size());
  return static_cast<float>(with(word, facet).size()) / std::max(all, 1.0F);
}

float Index::overlap(Run some, Run others) {
  const std::size_t sample = std::min<std::size_t>(some.size(), 16);
  float found = 0;
  for (std::size_t at = 0; at < sample; ++at)
    found += has_item(others, some[at * some.size() / sample]) ? 1 : 0;
  return found / static_cast<float>(sample + 1);
}

std::vector<std::pair<float, Position>> Index::rank(std::vector<Lead> leads, std::size_t budget) {
  stable_sort(leads, {}, [](const Lead& lead) { return lead.items.size(); });
  std::vector<Position> seeds;
  std::vector<Position> narrowed;
  Run common;
  for (const auto& [items, weight] : leads) {
    if (weight <= 0) continue;
    if (seeds.size() + items.size() <= budget) {
      append(seeds, items);
    } else if (common.empty()) {
      common = items;
    } else if (common.size() > budget) {
      if (auto both = intersect(common, items); !both.empty()) common = narrowed = std::move(both);
    }
  }
  append(seeds, common | std::views::take(2 * budget));
  std::ranges::sort(seeds);
  seeds.erase(std::ranges::unique(seeds).begin(), seeds.end());

  auto ranked = mapped(seeds, [](Position seed) { return std::pair(0.0F, seed); });
  for (const auto& [items, weight] : leads) {
    auto next = ranked.begin();
    for (const Position position : intersect(seeds, items)) {
      while (next->second != position) ++next;
      next->first += weight;
    }
  }
  stable_sort(ranked, std::greater(), &std::pair<float, Position>::first);
  return ranked;
}

}  // namespace tine::shop
