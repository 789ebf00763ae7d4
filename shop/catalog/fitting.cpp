#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

bool is_part_code(const Term& term) {
  return term.role == Role::code && term.text.size() >= 5 && !is_number(term.text);
}

auto listings_of(const std::string& code, const Kind& kind, const Index& index) {
  constexpr std::size_t max_listings = 200;
  const auto first = index.with(code) | std::views::take(max_listings);
  return filtered(mapped(first, std::bind_front(&Index::entry, &index)), [&](auto& one) {
    return one->profile.is_accessory() && one->profile.is_a(kind);
  });
}

/// Whether it is the code that its title gives first, and as its own.
bool is_called(const Profile& item, const std::string& code) {
  const auto first = find_if(item.terms, is_part_code);
  return first != item.terms.end() && first->clause == Clause::own && first->text == code;
}

}  // namespace

std::map<Position, std::string> fitting_parts(std::string_view request, std::string_view category,
                                              const Index& index) {
  const Profile asked(request, index.lexicon());
  const Kind* kind = asked.is_accessory() ? asked.kind : kind_named(category, index.lexicon());
  const auto model = find_if(asked.terms, is_part_code);
  if (kind == nullptr || !kind->is_accessory || model == asked.terms.end()) return {};
  std::map<std::string, std::shared_ptr<const Entry>> witnesses;
  for (const auto& listing : listings_of(model->text, *kind, index)) {
    if (is_called(listing->profile, model->text)) return {};
    const Term* fitted = listing->profile.find(*model);
    if (fitted == nullptr || fitted->clause == Clause::own) continue;
    for (auto term = listing->profile.terms.begin(); term->clause == Clause::own; ++term) {
      if (is_part_code(*term) && !term->text.starts_with(model->text.substr(0, 2)))
        witnesses.try_emplace(term->text, listing);
    }
  }
  std::map<Position, std::string> parts;
  const Term* maker = find_in(asked.terms, Role::brand, &Term::role);
  for (const auto& [code, witness] : witnesses) {
    for (const auto& part : listings_of(code, *kind, index)) {
      const std::string& brand = part->profile.brand;
      const bool is_makers = maker ? maker->text == brand : witness->profile.mentions({brand});
      if (is_makers && is_called(part->profile, code) && !part->profile.mentions(*model))
        parts[part->position] = witness->item.id;
    }
  }
  return parts;
}

}  // namespace tine::shop
