#include <list>

#include "shop/answer/claim.hpp"
#include "shop/constraints/screen.hpp"

namespace tine::shop {
namespace {

[[noreturn]] void reject(const std::string& why) {
  fail(ErrorCode::rejected, "the answer was not shown: {}", why);
}

/// "It comes to $70.99, within your budget."
std::string false_verdict(const Segment& segment, const Prose& prose, const Ledger& ledger) {
  const auto is_budget = [&](const Figure& one) { return one.value == ledger.budget->amount; };
  if (!ledger.budget || !prose.has(Signal::budget, segment) || prose.has(Signal::none, segment) ||
      prose.has(Signal::wish, segment))
    return "";
  const bool says_within =
      prose.has(Signal::under, segment) || contains(segment.figures, Side::low, &Figure::bound);
  const Segment* last = prose.leading_up_to(segment);
  if (!says_within || !all_of(segment.figures, is_budget) || meant_by(segment.products).any() ||
      last == nullptr || last->figures.size() != 1 ||
      !prose.is_bare_but_for({Signal::under, Signal::budget}, segment))
    return "";
  const Figure& cost = last->figures.front();
  if (cost.is_percent || cost.gap != Side::none || cost.value <= ledger.budget->amount) return "";
  return cost.could_be_in(ledger.budget->currency)
             ? std::string(prose.text_of(cost)) + " is over the budget"
             : "";
}

/// Why each false figure of an answer is so, in order. `computed` are those that code filled in.
Texts false_figures(const Prose& prose, const Ledger& ledger, const Quantities& computed) {
  Quantities stated = filtered(computed, [](const Quantity& figure) { return figure.parts > 0; });
  std::list<FigureClaim> open;
  for (const Segment& part : prose.segments()) {
    for (const Figure& one : part.figures) open.emplace_back(one, part, prose, ledger, stated);
  }
  const auto holds = [&](const FigureClaim& claim) {
    Meant meaning = claim.meaning();
    for (const Quantity& figure : computed) {
      if (!meaning && claim.takes(figure)) meaning = figure;
    }
    const auto is_same = [&](const Quantity& known) {
      return known.value == meaning->value && known.offers == meaning->offers;
    };
    if (meaning && meaning->offers.any() && none_of(stated, is_same)) stated.push_back(*meaning);
    return meaning.has_value();
  };
  // A saving may come before the totals that it is worked out from.
  if (open.remove_if(holds) > 0) open.remove_if(holds);
  Texts faults = mapped(open, &FigureClaim::fault);
  for (const Segment& one : prose.segments()) faults.push_back(false_verdict(one, prose, ledger));
  std::erase(faults, "");
  return faults;
}

/// Returns the text with its formulas filled in.
std::string check_figures(const Lexicon& lexicon, const TurnView& turn, const ItemList& known,
                          const Items& cards) {
  const std::string_view text = trim(turn.draft->text);
  // The check runs on an event loop, and its work grows faster than the text.
  constexpr std::size_t max_bytes = 12'000;
  constexpr std::size_t max_figures = 200;
  if (text.size() > max_bytes || find_figures(text).size() > max_figures) reject("it is too long");
  const Ledger ledger(turn, known, cards, text, lexicon);
  Filled filled = fill_formulas(text, ledger);
  Texts faults = false_figures(Prose(filled.text, ledger), ledger, filled.figures);
  if (faults.empty()) return std::move(filled.text);
  faults.resize(std::min<std::size_t>(faults.size(), 2));
  reject(fmt::format("{}. Correct it, or write a formula in its place", joined(faults, "; ")));
}

/// Looks for `platform:id` of a platform in the catalogue, the session or the draft's list.
void check_ids_in_text(const TurnView& turn, const Items& items) {
  static const Pattern id_like(R"(([a-z][a-z0-9_.-]*):[a-z0-9](?:[a-z0-9_#-]*)(?![.,]?\d))");
  const Draft& draft = *turn.draft;
  const Json& platforms = platforms_in(turn);
  const Json& listed = member(*draft.arguments, "item_ids");
  for (const Match& match : id_like.find_all(draft.text)) {
    const std::string& id = match.groups[0];
    const bool is_id = contains(items, match.groups[1], &Item::platform) ||
                       contains(platforms, match.groups[1]) || contains(listed, id);
    const auto starts_it = [&](const Item& item) {
      // In a formula, a minus may follow with no space.
      const bool ends_there = item.id.size() >= id.size() || id[item.id.size()] == '-';
      return ends_there && draft.text.compare(match.begin, item.id.size(), item.id) == 0;
    };
    if (is_id && none_of(items, starts_it)) reject("it names an item that no search returned");
  }
}

/// The known items that the draft lists. One that only came close to a search is no card.
Items listed_cards(const TurnView& turn, const ItemList& known) {
  ItemList cards;
  for (const Json& id : member(*turn.draft->arguments, "item_ids")) {
    const Item* item = id.is_string() ? known.find(id) : nullptr;
    if (item != nullptr && item->missed.empty()) cards.add({*item});
  }
  return cards.items();
}

Items fill_cards(const Lexicon& lexicon, const TurnView& turn, const ItemList& known) {
  const Draft& draft = *turn.draft;
  if (draft.tool.empty()) {
    Items all;
    for (auto& one : as_compared(found_this_turn(turn), turn.history, lexicon)) append(all, one);
    return pick(turn, all, lexicon).items;
  }
  if (draft.tool != summary_tool) return {};
  const Json& ids = member(*draft.arguments, "item_ids");
  const auto is_known = [&](const std::string& id) { return known.find(id) != nullptr; };
  if (!ids.empty() && std::none_of(ids.begin(), ids.end(), is_known))
    reject("no search returned any of its items");
  return listed_cards(turn, known);
}

/// With nothing found, an answer that does not say so can only mislead.
std::string with_shortfalls(const Lexicon& lexicon, std::string text, const TurnView& turn,
                            const std::vector<Fork>& searches, TurnStatus status) {
  const bool is_all = status == TurnStatus::not_found || status == TurnStatus::failed;
  const std::string own = text;
  for (const Shortfall& shortfall : shortfalls(searches, Voice(turn.request))) {
    if (shortfall.is_told_in(own, is_all, lexicon)) continue;
    if (is_all && shortfall.kind != Shortfall::Kind::other && turn.draft->tool != ask_tool)
      reject("it must say this, in the user's language: " + shortfall.line);
    text += '\n' + shortfall.line;
  }
  return text;
}

/// A fork whose finds are all ruled out found nothing.
void apply_removals(const Picks& picks, std::vector<Fork>& forks) {
  for (Fork& fork : forks) {
    const auto is_removed = [&](const Item& item) { return picks.removed.contains(item.id); };
    const Items found = offers_of(fork);
    if (fork.finding.error || found.empty() || !all_of(found, is_removed)) continue;
    Json result{{"rejected", {{picks.removed.at(found.front().id), 1}}}};
    if (misses_a_shop(fork)) result[unsearched_key] = member(*fork.finding.result, unsearched_key);
    fork.finding = {ForkStatus::not_found, Value(std::move(result))};
  }
}

/// For a rejected reply that searched for nothing: its cards, or else the last ones.
Answer withheld(const Lexicon& lexicon, const TurnView& turn, Picks picks, Voice say) {
  if (picks.items.empty()) picks = pick(turn, items_from_json(*turn.shown_items), lexicon);
  const Groups groups = as_compared(picks.items, turn.history, lexicon);
  const std::string text = say("I could not back my answer with the shops' data.") + '\n' +
                           plain_summary({}, groups, picks.scores, say).text;
  return {TurnStatus::partial, std::string(trim(text)), Value(picks.cards(picks.items))};
}

}  // namespace

Answer check_answer(const Lexicon& lexicon, const TurnView& turn) {
  if (trim(turn.draft->text).empty()) reject("it has no text");
  const ItemList known = known_items(turn);
  const Items cards = fill_cards(lexicon, turn, known);
  const Picks picks = pick(turn, cards, lexicon);
  if (!picks.removed.empty()) {
    const auto& [id, why] = *picks.removed.begin();
    reject(fmt::format("the user has ruled out its card {} ({})", id, why));
  }
  check_ids_in_text(turn, known.items());
  const std::vector<Fork> searches = searches_of(turn, lexicon);
  const TurnStatus status = status_of_answer(turn, searches, !cards.empty());
  const bool asks = turn.draft->tool == ask_tool;
  if (status == TurnStatus::failed && turn.forks.empty() && !asks) reject("no search succeeded");
  const std::string text = check_figures(lexicon, turn, known, cards);
  const std::string whole = with_shortfalls(lexicon, text, turn, searches, status);
  const Answer answer{asks ? TurnStatus::answered : status, whole, Value(picks.cards(cards))};
  return with_footnotes(answer, turn, lexicon);
}

std::optional<Answer> fallback_answer(const Lexicon& lexicon, const TurnView& turn) {
  const Voice say(turn.request);
  const Items listed = turn.draft ? listed_cards(turn, known_items(turn)) : Items();
  const Picks chosen = pick(turn, listed, lexicon);
  const Picks found = pick(turn, found_this_turn(turn), lexicon);
  std::vector<Fork> searches = searches_of(turn, lexicon);
  if (searches.empty() && found.items.empty()) {
    if (!turn.draft || trim(turn.draft->text).empty()) return std::nullopt;
    return with_footnotes(withheld(lexicon, turn, chosen, say), turn, lexicon);
  }
  apply_removals(found, searches);
  const Picks& picks = chosen.items.empty() ? found : chosen;
  const Summary summary =
      plain_summary(searches, as_compared(picks.items, turn.history, lexicon), picks.scores, say);
  if (summary.text.empty()) return std::nullopt;
  TurnStatus status = status_of_answer(turn, searches, !picks.items.empty());
  if (status == TurnStatus::answered && picks.items.empty()) status = TurnStatus::not_found;
  const Value cards(picks.cards(chosen.items.empty() ? summary.items : chosen.items));
  return with_footnotes({status, summary.text, cards}, turn, lexicon);
}

}  // namespace tine::shop
