#include "shop/constraints/constraints.hpp"

namespace tine::shop {
namespace {

Json& list_for(Json& state, Polarity polarity, bool hard) {
  if (polarity == Polarity::allowed) return state["allowed"];
  return state[polarity == Polarity::wanted ? "wanted" : "unwanted"][hard ? "hard" : "soft"];
}

}  // namespace

Texts keywords_in(const Json& json) {
  return mapped(member(json, "keywords"),
                [](const std::string& word) { return one_line(word, max_value_bytes); });
}

Trait trait_in(const Json& json) {
  return make_trait(one_line(text_member(json, "attribute"), max_value_bytes),
                    one_line(text_member(json, "value"), max_value_bytes), keywords_in(json));
}

Constraints Constraints::from_json(const Json& state) {
  if (state.is_null()) return {};
  const Json& budget = member(state, "budget");
  Constraints constraints{.category = text_member(state, "category"),
                          .budget = money_from_json(member(budget, "amount")),
                          .currency = text_member(budget, "currency"),
                          .budget_for = text_member(budget, "for"),
                          .destination = text_member(state, "destination"),
                          .next_id = state.value("next_id", 1)};
  const Json& converted = member(budget, "converted");
  if (const auto amount = money_from_json(member(converted, "amount")))
    constraints.converted_budget = {*amount, text_member(converted, "currency")};
  Json lists = state;
  for (const Polarity polarity : {Polarity::unwanted, Polarity::wanted, Polarity::allowed}) {
    for (const bool hard : {true, false}) {
      if (hard && polarity == Polarity::allowed) continue;
      for (const Json& json : list_for(lists, polarity, hard))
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
  if (budget && !budget_for.empty()) state["budget"]["for"] = budget_for;
  if (budget && converted_budget)
    state["budget"]["converted"] = {{"amount", shop::to_json(converted_budget->amount)},
                                    {"currency", converted_budget->currency}};
  if (!destination.empty()) state["destination"] = destination;
  for (const auto& [id, trait, polarity, hard] : list) {
    Json json{{"id", id}, {"attribute", trait.attribute}, {"value", trait.value}};
    if (!known_trait(trait.value) && trait.words.size() > 1) json["keywords"] = trait.words;
    list_for(state, polarity, hard).push_back(std::move(json));
  }
  return state;
}

void drop_constraints(Json& state, const Texts& keywords) {
  if (state.is_null()) return;
  Constraints constraints = Constraints::from_json(state);
  std::erase_if(constraints.list, [&](auto& held) { return mentions(held.trait.value, keywords); });
  state = constraints.to_json();
}

}  // namespace tine::shop
