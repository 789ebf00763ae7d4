#include "shop/constraints/constraints.hpp"
#include "shop/rules/grammar.hpp"
#include "tine/parts.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_constraints = 40;

/// Wishes that came in one call, such as "red or blue", do not replace each other.
bool conflict(const Constraint& old, const Constraint& next, bool same_call) {
  if (old.trait.value == next.trait.value) return true;
  if (next.polarity == Polarity::allowed) return contains(next.trait.words, old.trait.value);
  if (old.polarity != next.polarity) return old.trait.overlaps(next.trait) && !same_call;
  return next.polarity == Polarity::wanted && !same_call &&
         old.trait.attribute == next.trait.attribute && is_exclusive(next.trait.attribute);
}

/// Plainly no more than a wish or a budget, such as "any in metal?".
bool only_refines(const std::string& request, const Lexicon& lexicon) {
  const Remarks remarks = read_stances(request, lexicon);
  const rules::Request rest = rules::parse_request(remarks.rest, {}, lexicon);
  const bool names_a_kind = !all_of(remarks.stances, &std::string::empty, &Stance::scope);
  return rest.sought.empty() && rest.ignored.empty() && !names_a_kind &&
         (!remarks.stances.empty() || rest.max_price);
}

/// One call of the planner.
class Change {
 public:
  Change(Constraints constraints, const ToolContext& context, const Lexicon& lexicon)
      : lexicon_(lexicon),
        constraints_(std::move(constraints)),
        request_(context.request),
        backer_(context, lexicon),
        // What the user said has been planned by now, and the rest may be a shop's idea.
        may_drop_(!backer_.follows_results() && !only_refines(request_, lexicon_)) {}

  void set_goal(const std::string& category, bool is_new) {
    first_new_id_ = constraints_.next_id;
    if (const std::string& held = constraints_.category;
        is_new || (!held.empty() && !category.empty() && !same_goal(held, category, lexicon_))) {
      const bool loses_any = constraints_.budget || !constraints_.list.empty();
      if (!may_drop_ && loses_any) {
        if (is_new || !backer_.follows_results()) refused_.push_back("The user named no new goal");
        return;
      }
      constraints_ = {.next_id = constraints_.next_id};
      is_new_goal_ = true;
    }
    if (!category.empty())
      constraints_.category = goal_name(one_line(category, max_value_bytes), lexicon_);
  }

  void remove(const std::string& id) {
    static const Texts budget_words{"budget", "price", "limit", "预算", "价"};
    const auto held = std::ranges::find(constraints_.list, id, &Constraint::id);
    if (id != "budget" && held == constraints_.list.end()) {
      if (!is_new_goal_) refused_.push_back("There is no constraint " + one_line(id));
      return;
    }
    const Backing backing = backer_.of_removal(id == "budget" ? budget_words : held->trait.words);
    if (backing == Backing::none ||
        (backing == Backing::assumed && only_refines(request_, lexicon_)))
      return refused_.push_back("The user did not take back " + id);
    if (backing == Backing::assumed)
      assumed_.push_back({{"dropped", id == "budget" ? id : held->trait.value}});
    if (id == "budget") return constraints_.budget.reset();
    constraints_.list.erase(held);
  }

  void set_budget(Money amount, const std::string& currency) {
    const auto code = currency_code(currency);
    if (!code) return refused_.push_back("Unknown currency " + one_line(currency));
    const Backing backing = backer_.of_budget(amount, constraints_.budget, is_new_goal_);
    if (backing == Backing::none) return refused_.push_back("The user did not name that budget");
    if (backing == Backing::assumed) assumed_.push_back({{"id", "budget"}});
    constraints_.budget = amount;
    constraints_.currency = *code;
  }

  void add(const Json& json) {
    Constraint next{.trait = trait_in(json), .hard = text_member(json, "strength") == "hard"};
    if (text_member(json, "polarity") == "unwanted") next.polarity = Polarity::unwanted;
    if (text_member(json, "polarity") == "allowed") next.polarity = Polarity::allowed;
    auto& list = constraints_.list;
    const auto is_held = [&](const Constraint& old) {
      return old.trait.value == next.trait.value && old.polarity == next.polarity &&
             (old.hard || !next.hard);
    };
    if (any_of(list, is_held)) return;
    const auto is_replaced = [&](const Constraint& old) {
      return conflict(old, next, std::stoi(old.id.substr(1)) >= first_new_id_);
    };
    const Texts keywords = keywords_in(json);
    const Backing backing = backer_.of_trait(next.trait, keywords);
    if (backing == Backing::none || (backer_.is_afterthought() && any_of(list, is_replaced)))
      return refused_.push_back("The user did not mention " + next.trait.value);
    std::erase_if(list, is_replaced);
    if (list.size() == max_constraints) return refused_.push_back("There are too many constraints");
    next.id = fmt::format("c{}", constraints_.next_id++);
    if (backing == Backing::assumed) assumed_.push_back({{"id", next.id}});
    if (backing == Backing::assumed && !keywords.empty()) assumed_.back()["keywords"] = keywords;
    list.push_back(std::move(next));
  }

  const Backer& backer() const { return backer_; }
  const Constraints& constraints() const { return constraints_; }

  Json result(const Json& state) const {
    Json result{{"constraints", state}};
    if (!assumed_.is_null()) result[assumed_key] = assumed_;
    if (!refused_.is_null()) result[refused_member] = refused_;
    return result;
  }

 private:
  const Lexicon& lexicon_;
  Constraints constraints_;
  const std::string& request_;
  Backer backer_;
  bool may_drop_;
  bool is_new_goal_ = false;
  int first_new_id_ = 0;
  Json assumed_;
  Json refused_;
};

}  // namespace

Json plan(const Market& market, const Json& arguments, Json& state, const ToolContext& context) {
  if (const Json& phrases = member(arguments, "phrases"); phrases.is_array()) {
    Json names = Json::array();
    for (std::size_t at = 0; at < std::min(phrases.size(), rules::max_phrases); ++at) {
      if (phrases[at].is_string() && market.catalog.knows_as_name(phrases[at].get<std::string>()))
        names.push_back(phrases[at]);
    }
    return {{"names", names}};
  }
  const Pricing& pricing = market.pricing;
  Change change(Constraints::from_json(state), context, market.catalog.lexicon());
  std::optional<Money> budget = money_from_json(member(arguments, "budget"));
  std::string currency = text_member(arguments, "currency");
  if (member(arguments, "budget_as_said") == true) {
    rules::PriceBounds said;
    if (std::string text = to_plain_width(context.request); rules::take_price_bounds(text, said))
      std::tie(budget, currency) = std::pair(said.max_price, said.currency);
  }
  if (is_pleasantry(context.request) && !change.backer().agrees()) {
    const bool changes = budget || arguments.contains("add") || arguments.contains("remove") ||
                         arguments.contains("new_goal");
    if (!changes) return change.result(state);
    return {{"constraints", state},
            {refused_member, {"Praise or a neutral remark changes nothing"}}};
  }
  change.set_goal(text_member(arguments, "category"), member(arguments, "new_goal") == true);
  for (const std::string id : member(arguments, "remove")) change.remove(id);
  // Once the user's words are planned and a shop's are read, what has been set stays.
  const bool is_late = change.backer().is_afterthought();
  if (currency.empty() || (is_late && change.constraints().budget))
    currency = change.constraints().currency;
  if (budget) change.set_budget(*budget, currency.empty() ? pricing.currency() : currency);
  for (const Json& addition : member(arguments, "add")) change.add(addition);

  Constraints planned = change.constraints();
  std::string words = budget && !arguments.contains("budget_for") ? context.request : "";
  if (const auto said = rules::take_budget_for(words); !said.empty()) planned.budget_for = said;
  if (!is_late) planned.budget_for = arguments.value("budget_for", planned.budget_for);
  const std::string destination = text_member(arguments, "destination");
  planned.destination = destination.empty() || is_late ? text_member(state, "destination")
                                                       : require_country(destination);
  planned.converted_budget =
      pricing.for_comparison({planned.budget.value_or(Money()), planned.currency});
  if (planned.converted_budget->currency == planned.currency) planned.converted_budget.reset();

  const Json changed = planned.to_json();
  if (!state.is_null() || changed != Constraints().to_json()) state = changed;
  return change.result(state);
}

}  // namespace tine::shop
