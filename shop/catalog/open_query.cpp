#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t open_seed_budget = 25'000;

/// Beyond this many items, only those that tie with the best are read.
constexpr std::size_t crowd = 600;
constexpr std::size_t most_kept = 40;

/// Lowers an item that is only perhaps what was meant.
constexpr float perhaps = 0.6F;

/// Lowers one so far that it is shown only if there is nothing better.
constexpr float hardly = 0.4F;

/// A query ends in what it asks for, known or not: a "keyboard tray" is no keyboard. An unknown
/// word far behind a known noun is a wish: "backpack that lasts".
const Term* last_noun(std::span<const Term> terms) {
  const Term* last = nullptr;
  for (const Term& term : terms) {
    if (last != nullptr && (term.clause != Clause::own || term.after_pause)) break;
    if (!term.is_denied && (term.role == Role::kind || term.role == Role::word)) last = &term;
  }
  const Term* head = head_noun(terms);
  return head != nullptr && (last != head + 1 || !may_be_noun(*last)) ? head : last;
}

}  // namespace

OpenQuery::OpenQuery(std::string_view text, std::string_view category, const Index& index)
    : index_(index), query_(text = squeeze(text).empty() ? category : text, index.lexicon()) {
  const Reading reading(text, index.lexicon());
  const Term* noun = last_noun(reading.terms);
  if (noun != nullptr) noun_ = wish_of(*noun, reading.written(*noun, text));
  // The category gives the noun only to a query with no known one, and never a department's.
  const Reading shelf(category, index.lexicon());
  if (const Term* kind = last_noun(shelf.terms);
      kind != nullptr && kind->role == Role::kind && kind->text != "accessory" &&
      head_noun(reading.terms) == nullptr &&
      (noun == nullptr || index.share(noun->text, Facet::phrase_end) < 0.5)) {
    noun = nullptr;
    noun_ = wish_of(*kind, shelf.written(*kind, category));
  }
  for (const Term& term : reading.terms) {
    const bool is_possessive = term.text == "s" && term.first_token > 0;
    if (&term != noun && !term.is_function_word() && !is_possessive && wishes_.size() < most_kept) {
      wishes_.push_back(wish_of(term, reading.written(term, text)));
      wishes_.back().is_alternative = wishes_.size() > 1 && (&term)[-1].text == "or" &&
                                      (&term)[-2].text == wishes_.end()[-2].term.text;
    }
  }
  if (noun == nullptr) return;
  const Term* start = noun > reading.terms.data() && may_be_noun(noun[-1]) ? noun - 1 : noun;
  for (auto at = start->first_token; at < noun->first_token + noun->token_count; ++at) {
    const Reading word(reading.tokens[at].text, index.lexicon());
    if (!word.terms.empty()) subject_.push_back(wish_of(word.terms[0], reading.tokens[at].text));
  }
}

OpenQuery::Wish OpenQuery::wish_of(const Term& term, std::string_view written) const {
  return {term, (term.is_denied ? "no " : "") + std::string(written), index_.rarity(term.text),
          index_.with(term.gist(), Facet::gist)};
}

std::vector<Position> OpenQuery::recall(std::string_view platform) const {
  std::vector<Lead> leads = index_.leads_of(query_);
  for (const auto* list : {&wishes_, &subject_}) {
    for (const Wish& wish : *list) leads.push_back({wish.described, wish.weight / 2});
  }
  const Kind* kind = noun_.term.kind;
  leads.push_back({index_.with(kind == nullptr ? noun_.term.text : kind->name), 2});
  leads.push_back({noun_.described, 1});
  if (kind && !kind->is_accessory) leads.push_back({index_.with("", Facet::accessory), -2});
  // A shelf that mostly holds such things holds others that are named otherwise.
  std::set<std::string> shelves;
  for (const Position position : index_.with(noun_.term.text) | std::views::take(20)) {
    const std::string shelf = index_.entry(position)->item.category;
    if (shelves.insert(shelf).second && mostly_holds_it(shelf))
      leads.push_back({index_.with(shelf, Facet::shelf), 1});
  }
  auto ranked = Index::rank(std::move(leads), open_seed_budget);
  // A few of other shops are read, so that the result can say where else there are some.
  if (!platform.empty() && ranked.size() > crowd) {
    const Run own = index_.with(platform, Facet::platform);
    std::erase_if(ranked, [&](const auto& item) { return !has_item(own, item.second); });
  }
  std::vector<Position> positions;
  for (const auto& [weight, position] : ranked) {
    if (positions.size() >= crowd && weight < 0.75 * ranked.front().first) break;
    positions.push_back(position);
  }
  return positions;
}

bool OpenQuery::is_maker(const Term& term) const {
  return term.role == Role::brand ||
         (term.role == Role::word && (term.text == query_.brand || term.is_denied) &&
          index_.share(term.text, Facet::brand) > 0.8);
}

/// 1 if the title or a column says so, a little less for what only comes with the product or is
/// only in its description, and 0 if nothing does.
float OpenQuery::confirmation(const Wish& wish, const Entry& offer) const {
  const Term* found = offer.profile.find(wish.term);
  if (found != nullptr && found->is_denied != wish.term.is_denied) return 0;
  // An "HDMI Ethernet cable" is first of all an HDMI cable.
  const auto is_sort = [&](const Term& term) { return index_.lexicon().lists("sorts", term.text); };
  const Term* sort = is_sort(wish.term) ? first_that(offer.profile.title(), is_sort) : nullptr;
  if (sort != nullptr && offer.profile.is_accessory() && !query_.mentions(*sort)) return 0;
  if (found) return found->clause == Clause::own || wish.term.clause != Clause::own ? 1 : 0.8F;
  // No title says who did not make the thing.
  if (wish.term.is_denied && is_maker(wish.term)) return 1;
  const auto is_near = [gist = wish.term.gist()](const Term& term) {
    return term.text.starts_with(gist.substr(0, 3)) && term.gist() == gist;
  };
  if (any_of(offer.profile.terms, is_near)) return 1;
  return has_item(wish.described, offer.position) ? 0.9F : 0;
}

std::string_view OpenQuery::contradiction(const Wish& wish, const Entry& offer) const {
  const Term& term = wish.term;
  const Profile& item = offer.profile;
  if (item.mentions(term)) return reason::other_variant;
  if (is_maker(term)) return item.brand.empty() ? "" : reason::other_brand;
  // A model, or a line of them, is what is asked about.
  const bool is_model = term.role == Role::code && !index_.lexicon().is_standard(term.text) &&
                        (!is_number(term.text) || query_.terms[0].role == Role::brand ||
                         query_.terms[0].kind != nullptr);
  if (is_model || (term.role == Role::word && term.kind != nullptr)) return reason::other_model;
  const Choice* choice = index_.lexicon().choice(term.text);
  const bool is_exclusive =
      term.role == Role::color || term.role == Role::material || term.role == Role::measure;
  const auto says_otherwise = [&](const Term& stated) {
    const Choice* made = choice == nullptr ? nullptr : index_.lexicon().choice(stated.text);
    if (made) return made->question == choice->question && made->answer != choice->answer;
    const auto [less, more] = std::minmax(stated.amount, term.amount);
    return is_exclusive && stated.answers_same_question(term) && more <= 10 * less &&
           !query_.mentions(stated);
  };
  if (term.clause != Clause::own || term.is_denied) return "";
  return any_of(item.terms, says_otherwise) ? reason::other_variant : "";
}

/// Whether the title has the noun only to describe something else: "monitor riser", "Feather for
/// iPad". A word counts as a noun if it often ends a phrase in this catalogue.
bool OpenQuery::only_mentions(const Profile& item, const Term& noun) const {
  if (noun.clause != Clause::own) return !item.is_accessory() || noun.kind != item.kind;
  if (noun.is_vague && !contains(item.terms, Role::brand, &Term::role) &&
      std::ranges::count(item.terms, noun.kind, &Term::kind) == 1)
    return true;
  const auto rest = rest_of_phrase(item.title(), noun);
  for (const Term& term : rest) {
    if (term.role == Role::color || term.role == Role::measure) break;
    if (!may_be_noun(term) || query_.mentions(term)) continue;
    if (term.kind != nullptr
            ? noun.kind == nullptr || !related(*term.kind, *noun.kind)
            : index_.share(term.text, Facet::phrase_end) > (&term == rest.data() ? 0.25 : 0.6))
      return true;
  }
  return false;
}

/// 1 for a thing of the kind asked for, `perhaps` for one that may be, and 0 for another.
float OpenQuery::kind_fit(const Entry& offer) const {
  const Profile& item = offer.profile;
  const Kind* kind = noun_.term.role == Role::kind ? noun_.term.kind : nullptr;
  if (noun_.term.text.empty()) return item.is_accessory() ? perhaps : 1;
  const Term* noun = item.find(noun_.term);
  if (noun != nullptr && noun >= item.title().data() + item.title_terms) noun = nullptr;
  const bool is_shelved = kind != nullptr
                              ? item.shelf != nullptr && related(*item.shelf, *kind)
                              : squeeze(offer.item.category).ends_with(noun_.term.text + 's');
  const float if_mentioned = noun && noun->clause == Clause::own && !noun->is_vague ? hardly : 0;
  // "Cooler Master" makes desks too.
  if (noun == item.terms.data() && subject_.size() > 1 && !is_shelved &&
      fold(offer.item.brand).starts_with(noun->text) &&
      !query_.mentions({squeeze(offer.item.brand)}) &&
      !contains(item.title().subspan(1), noun->text, &Term::text) &&
      (kind == nullptr || item.kind != kind))
    return item.kind == nullptr ? hardly : 0;
  if (kind != nullptr && item.is_a(*kind)) {
    // A bag is not yet a backpack.
    if (item.kind == kind->family && noun == nullptr && item.shelf != kind) return 0;
    return is_shelved || noun == nullptr || !only_mentions(item, *noun) ? 1 : if_mentioned;
  }
  if (kind == nullptr && noun != nullptr) {
    if (noun->text == item.brand) return 1;
    if (only_mentions(item, *noun)) return item.kind == nullptr ? if_mentioned : 0;
    if (!item.is_accessory() || item.kind == noun->kind) return 1;
    return query_.names(*item.kind) ? 1 : perhaps;
  }
  if (kind != nullptr && !kind->is_accessory && item.is_accessory()) return 0;
  if (is_shelved || (item.kind == nullptr && mostly_holds_it(offer.item.category))) return perhaps;
  // A near wording has two of the words, and is not just what the thing is for: a "laptop cooler".
  const auto met = count_if(subject_, [&](auto& word) { return confirmation(word, offer) == 1; });
  const Term* head = head_noun(item.title());
  const bool is_other = head != nullptr && !item.is_accessory() && !only_mentions(item, *head) &&
                        none_of(rest_of_phrase(item.title(), *head), may_be_noun);
  // A title with no noun may still be the model that was asked for.
  const auto is_model = [&](const Term& term) {
    return term.role == Role::code && term.clause == Clause::own && !term.is_short_number() &&
           item.kind == nullptr && kind != nullptr && !kind->is_accessory && item.mentions(term);
  };
  // A thing may be named for what it does: a "cooling pad" is a "cooler".
  const auto does_it = [&](const Term& term) {
    const Term& does = subject_[subject_.size() - 2].term;
    return term.role == Role::word && term.text != does.text && term.gist() == does.gist() &&
           term.first_token > 0 && none_of(rest_of_phrase(item.title(), term), may_be_noun);
  };
  if (subject_.size() > 1 && any_of(item.title(), does_it)) return perhaps;
  return (met >= 2 && !is_other) || any_of(query_.terms, is_model) ? perhaps : 0;
}

Verdict OpenQuery::judge(Position position) const {
  Verdict verdict{index_.entry(position)};
  const Entry& offer = *verdict.entry;
  const float fit = kind_fit(offer);
  std::vector<std::string_view> unconfirmed;
  if (fit < 1 && !noun_.written.empty()) unconfirmed.push_back(noun_.written);
  float all = 0.001F;
  float found = all;
  // The word before the noun says most: an audio cable is little like an HDMI cable.
  float sort_fit = 1;
  for (const Wish& wish : wishes_) {
    float confirmed = confirmation(wish, offer);
    if (wish.is_alternative) confirmed = std::max(confirmed, confirmation((&wish)[-1], offer));
    if (&wish != &wishes_.back() && (&wish)[1].is_alternative)
      confirmed = std::max(confirmed, confirmation((&wish)[1], offer));
    all += wish.weight;
    found += wish.weight * confirmed;
    if (confirmed == 0) unconfirmed.push_back(wish.written);
    if (confirmed == 0 && wish.term.first_token + wish.term.token_count == noun_.term.first_token)
      sort_fit = perhaps;
    if (confirmed == 0 && verdict.reason.empty()) verdict.reason = contradiction(wish, offer);
  }
  if (fit == 0) verdict.reason = wrong_kind(offer.profile);
  if ((noun_.written.empty() || (fit > 0 && fit < 1)) && 2 * found < all)
    verdict.reason = reason::not_relevant;
  // "iPhone 14" does not ask for the iPhone 14 Pro.
  const auto varies = [&](const Term& name, const Term& next) {
    return next.role == Role::variant && name.role == Role::code && query_.mentions(name) &&
           !query_.mentions(next);
  };
  const bool is_variant =
      std::ranges::adjacent_find(offer.profile.title(), varies) != offer.profile.title().end();
  verdict.score = fit * (1 + 2 * found / all) / 3 * (is_variant ? perhaps : sort_fit);
  if (!unconfirmed.empty()) verdict.doubt = "not confirmed: " + joined(unconfirmed, ", ");
  return verdict;
}

}  // namespace tine::shop
