#include "shop/catalog/fitting.hpp"

#include <algorithm>
#include <map>

#include "shop/catalog/model_code.hpp"

namespace tine::shop {
namespace {

/// Of a code that more items mention than this, no more are read.
constexpr std::size_t max_listings = 200;

bool is_part_code(const Term& term) {
  return term.role == Role::code && is_distinctive(term.text) &&
         term.text.find_first_not_of("0123456789") != std::string::npos;
}

template <class Use>
void each_listing(const Term& code, const Kind& kind, const Index& index, const Use& use) {
  std::vector<Position> positions = index.recall(code);
  positions.resize(std::min(positions.size(), max_listings));
  for (const Position position : positions) {
    const auto entry = index.entry(position);
    if (entry->profile.is_accessory() && entry->profile.is_a(kind) && entry->profile.mentions(code))
      use(*entry);
  }
}

/// Whether it is the code that its title gives first, and as its own.
bool is_called(const Profile& item, const std::string& code) {
  const auto first = std::ranges::find_if(item.terms, is_part_code);
  return first != item.terms.end() && first->clause == Clause::own && first->text == code;
}

}  // namespace

std::vector<FittingPart> fitting_parts(std::string_view request, std::string_view category,
                                       const Index& index) {
  const Profile asked(request);
  const Kind* kind = asked.is_accessory() ? asked.kind : kind_named(category);
  const auto model = std::ranges::find_if(asked.terms, is_part_code);
  if (kind == nullptr || !kind->is_accessory || model == asked.terms.end()) return {};

  std::map<std::string, std::shared_ptr<const Entry>> witnesses;
  bool is_a_part = false;
  each_listing(*model, *kind, index, [&](const Entry& listing) {
    const std::vector<Term>& terms = listing.profile.terms;
    is_a_part = is_a_part || is_called(listing.profile, model->text);
    const auto fitted = std::ranges::find(terms, model->text, &Term::text);
    if (fitted == terms.end() || fitted->clause == Clause::own) return;
    for (auto term = terms.begin(); term->clause == Clause::own; ++term) {
      if (is_part_code(*term) && !term->text.starts_with(model->text.substr(0, 2)))
        witnesses.try_emplace(term->text, index.entry(listing.position));
    }
  });
  std::vector<FittingPart> parts;
  if (is_a_part) return parts;
  const auto maker = std::ranges::find(asked.terms, Role::brand, &Term::role);
  for (const auto& witnessed : witnesses) {
    const Entry& witness = *witnessed.second;
    each_listing(
        {.text = witnessed.first, .role = Role::code}, *kind, index, [&](const Entry& part) {
          const std::string& brand = part.profile.brand;
          const bool is_makers =
              maker == asked.terms.end() ? witness.profile.has_word(brand) : maker->text == brand;
          if (is_makers && is_called(part.profile, witnessed.first) &&
              !part.profile.mentions(*model))
            parts.push_back({part.position, witness.item.id});
        });
  }
  return parts;
}

}  // namespace tine::shop
