#include "shop/constraints/constraints.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "memory/phrases.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "shop/amounts.hpp"
#include "shop/catalog/vocabulary.hpp"
#include "shop/pattern.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/shipping_table.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_constraints = 40;
constexpr std::size_t max_value_bytes = 80;

std::vector<std::string> keywords_in(const Json& json) {
  std::vector<std::string> keywords;
  for (const std::string word : member(json, "keywords")) {
    keywords.push_back(one_line(word, max_value_bytes));
  }
  return keywords;
}

Trait trait_in(const Json& json) {
  return make_trait(one_line(text_member(json, "attribute"), max_value_bytes),
                    one_line(text_member(json, "value"), max_value_bytes), keywords_in(json));
}

Json& list_for(Json& state, Polarity polarity, bool hard) {
  if (polarity == Polarity::allowed) return state["allowed"];
  return state[polarity == Polarity::wanted ? "wanted" : "unwanted"][hard ? "hard" : "soft"];
}

/// Wishes that came in one call, such as "red or blue", do not replace each other.
bool conflict(const Constraint& old, const Constraint& next, bool same_call) {
  if (old.trait.value == next.trait.value) return true;
  if (next.polarity == Polarity::allowed) {
    return std::ranges::count(next.trait.words, old.trait.value) > 0;
  }
  if (old.polarity != next.polarity) return old.trait.overlaps(next.trait) && !same_call;
  return next.polarity == Polarity::wanted && !same_call &&
         old.trait.attribute == next.trait.attribute && is_exclusive(next.trait.attribute);
}

bool names_figure(const std::string& request, Money figure) {
  static const Pattern number(R"(\d+(?:[.,]\d+)*)");
  const std::string text = to_plain_width(request);
  return std::ranges::count(find_users_amounts(text), figure, &Amount::value) > 0 ||
         std::ranges::any_of(number.find_all(text), [&](const Match& match) {
           return parse_amount(match.groups[0]) == figure;
         });
}

/// Plainly no more than a wish or a budget, such as "any in metal?".
bool only_refines(const std::string& request) {
  const Remarks remarks = read_stances(request);
  const rules::Request rest = rules::parse_request(remarks.rest, {});
  const bool names_a_kind = std::ranges::any_of(
      remarks.stances, [](const Stance& stance) { return !stance.scope.empty(); });
  return rest.sought.empty() && !names_a_kind && (!remarks.stances.empty() || rest.max_price);
}

/// One call of the planner.
class Change {
 public:
  Change(Constraints constraints, const std::string& request)
      : constraints_(std::move(constraints)),
        request_(request),
        only_refines_(only_refines(request)) {}

  void set_goal(const std::string& category, bool is_new) {
    first_new_id_ = constraints_.next_id;
    if (is_new || !constraints_.covers(category)) {
      if (only_refines_) return refused_.push_back("The user named no new goal");
      constraints_ = {.next_id = constraints_.next_id};
    }
    const std::string english = english_category(category);
    if (!category.empty()) {
      constraints_.category = english.empty() ? one_line(category, max_value_bytes) : english;
    }
  }

  void remove(const std::string& id) {
    static const std::vector<std::string> budget_words{"budget", "price", "limit", "预算", "价"};
    const auto held = std::ranges::find(constraints_.list, id, &Constraint::id);
    if (id != "budget" && held == constraints_.list.end()) {
      return refused_.push_back("There is no constraint " + one_line(id));
    }
    if (only_refines_ &&
        !memory::mentions(request_, id == "budget" ? budget_words : held->trait.words)) {
      return refused_.push_back("The user did not take back " + id);
    }
    if (id == "budget") return constraints_.budget.reset();
    constraints_.list.erase(held);
  }

  void set_budget(Money amount, const std::string& currency) {
    const auto code = currency_code(currency);
    if (!code) return refused_.push_back("Unknown currency " + one_line(currency));
    if (constraints_.budget != amount && !names_figure(request_, amount)) {
      return refused_.push_back("The user did not name that budget");
    }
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
    if (std::ranges::any_of(list, is_held)) return;
    // The keywords may be the only form in the user's language.
    if (!memory::mentions(request_, next.trait.words) &&
        !memory::mentions(request_, make_trait("", "", keywords_in(json)).words)) {
      return refused_.push_back("The user did not mention " + next.trait.value);
    }
    std::erase_if(list, [&](const Constraint& old) {
      return conflict(old, next, std::stoi(old.id.substr(1)) >= first_new_id_);
    });
    if (list.size() == max_constraints) return refused_.push_back("There are too many constraints");
    next.id = fmt::format("c{}", constraints_.next_id++);
    list.push_back(std::move(next));
  }

  const Constraints& constraints() const { return constraints_; }
  const Json& refused() const { return refused_; }

 private:
  Constraints constraints_;
  const std::string& request_;
  bool only_refines_;
  int first_new_id_ = 0;
  Json refused_;
};

}  // namespace

Constraints Constraints::from_json(const Json& state) {
  if (state.is_null()) return {};
  Constraints constraints{.category = text_member(state, "category"),
                          .budget = money_from_json(member(member(state, "budget"), "amount")),
                          .currency = text_member(member(state, "budget"), "currency"),
                          .destination = text_member(state, "destination"),
                          .next_id = state.value("next_id", 1)};
  const Json& converted = member(member(state, "budget"), "converted");
  if (const auto amount = money_from_json(member(converted, "amount")))
    constraints.converted_budget = {*amount, text_member(converted, "currency")};
  Json lists = state;
  for (const auto& [polarity, hard] : {std::pair(Polarity::unwanted, true),
                                       {Polarity::unwanted, false},
                                       {Polarity::wanted, true},
                                       {Polarity::wanted, false},
                                       {Polarity::allowed, false}}) {
    for (const Json& json : list_for(lists, polarity, hard)) {
      constraints.list.push_back({text_member(json, "id"), trait_in(json), polarity, hard});
    }
  }
  return constraints;
}

Json Constraints::to_json() const {
  const Json none{{"hard", Json::array()}, {"soft", Json::array()}};
  Json state{{"wanted", none}, {"unwanted", none}, {"next_id", next_id}};
  if (!category.empty()) state["category"] = category;
  if (budget) state["budget"] = {{"amount", shop::to_json(*budget)}, {"currency", currency}};
  if (budget && converted_budget)
    state["budget"]["converted"] = {{"amount", shop::to_json(converted_budget->amount)},
                                    {"currency", converted_budget->currency}};
  if (!destination.empty()) state["destination"] = destination;
  for (const auto& [id, trait, polarity, hard] : list) {
    Json json{{"id", id}, {"attribute", trait.attribute}, {"value", trait.value}};
    if (known_trait(trait.value) == nullptr && trait.words.size() > 1) {
      json["keywords"] = trait.words;
    }
    list_for(state, polarity, hard).push_back(std::move(json));
  }
  return state;
}

bool Constraints::covers(std::string_view other_category) const {
  return category.empty() || other_category.empty() || same_category(category, other_category);
}

void drop_constraints(Json& state, const std::vector<std::string>& keywords) {
  if (state.is_null()) return;
  Constraints constraints = Constraints::from_json(state);
  std::erase_if(constraints.list, [&](const Constraint& held) {
    return memory::mentions(held.trait.value, keywords);
  });
  state = constraints.to_json();
}

Json plan(const Pricing& pricing, const Json& arguments, Json& state, const ToolContext& context) {
  if (is_pleasantry(context.request)) {
    return {{"constraints", state}, {"refused", {"Praise or a neutral remark changes nothing"}}};
  }
  Change change(Constraints::from_json(state), context.request);
  change.set_goal(text_member(arguments, "category"), member(arguments, "new_goal") == true);
  for (const std::string id : member(arguments, "remove")) change.remove(id);
  if (const auto budget = money_from_json(member(arguments, "budget"))) {
    const std::string& before = change.constraints().currency;
    change.set_budget(*budget,
                      arguments.value("currency", before.empty() ? pricing.currency() : before));
  }
  for (const Json& addition : member(arguments, "add")) change.add(addition);

  Constraints planned = change.constraints();
  const std::string destination = text_member(arguments, "destination");
  planned.destination =
      destination.empty() ? text_member(state, "destination") : require_country(destination);
  const Price budget = pricing.for_comparison({planned.budget.value_or(Money()), planned.currency});
  planned.converted_budget =
      budget.currency == planned.currency ? std::nullopt : std::optional(budget);

  const Json changed = planned.to_json();
  if (!state.is_null() || changed != Constraints().to_json()) state = changed;
  Json result{{"constraints", state}};
  if (!change.refused().is_null()) result["refused"] = change.refused();
  return result;
}

}  // namespace tine::shop
