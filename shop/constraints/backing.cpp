#include "shop/answer/figures.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

void add_texts(const Json& json, std::string& texts) {
  if (json.is_string()) texts.append(json.get_ref<const std::string&>()) += '\n';
  if (!json.is_structured()) return;
  for (const auto& [key, inner] : json.items()) {
    if (key != "id" && key != "item_ids" && key != "url" && key != "demand" && key != "reason")
      add_texts(inner, texts);
  }
}

std::string questions_in(const std::string& answer) {
  static const Pattern question(R"((?:[^.!?。\n]|\.(?=\d))+\?)");
  std::string questions;
  for (const Match& match : question.find_all(to_plain_width(answer))) questions += match.groups[0];
  return questions;
}

bool has_in_digits(const std::string& text, Money figure) {
  return mentions(text, std::vector{fmt::format("{}k", to_double(figure) / 1000)}) ||
         contains(find_users_amounts(text), figure, &Amount::value) ||
         contains(numbers_in(text), to_double(figure));
}

/// In digits or in words.
bool has(const std::string& text, Money figure) {
  const bool is_whole = figure.units % Money::scale == 0;
  return has_in_digits(text, figure) || (is_whole && spells(text, figure.units / Money::scale));
}

}  // namespace

Backer::Backer(const ToolContext& context, const Lexicon& lexicon)
    : lexicon_(lexicon),
      request_(to_plain_width(context.request)),
      all_requests_(to_plain_width(users_words(context.history)) + request_) {
  for (const Message* message : context.history.messages()) {
    const std::optional<Message> said = as_dialogue(*message);
    if (said && said->role == tine::Role::user) follows_results_ = has_planned_ = false;
    if (said && said->role == tine::Role::assistant) last_question_ = questions_in(said->content);
    const Json& cards = *fact_in(*message, shown_items_tag);
    add_texts(cards, shops_text_);
    for (const Item& card : items_from_json(cards)) {
      if (card.price) shown_prices_.push_back(to_double(card.compared_price()->amount));
    }
    if (message->role != tine::Role::tool || message->is_error || said ||
        message->tool == forget_tool)
      continue;
    const bool is_plan = message->tool == planner_tool;
    (is_plan ? has_planned_ : follows_results_) = true;
    const Json& data = *data_of(*message);
    add_texts(is_plan ? member(data, "constraints") : data, is_plan ? earlier_plans_ : shops_text_);
  }
}

Backing Backer::of_budget(Money amount, std::optional<Money> held, bool is_new_goal) const {
  if (held == amount || has_in_digits(request_, amount)) return Backing::stated;
  if (has(all_requests_, amount)) return Backing::assumed;
  if (is_afterthought()) return Backing::none;
  if (is_worked_out(to_double(amount), held) || (agrees() && has_in_digits(last_question_, amount)))
    return Backing::assumed;
  if (follows_results_) return Backing::none;
  const bool has_a_start = held || (!is_new_goal && !shown_prices_.empty()) ||
                           wording("speaks_of_money").occurs_in(request_) ||
                           Cues::of(request_).has(Signal::under, request_);
  // Vague words give no cents.
  const bool is_round = amount.units % Money::scale == 0;
  const bool is_new = is_round && has_a_start && leaves_room() && !has(shops_text_, amount);
  return is_new ? Backing::assumed : Backing::none;
}

bool Backer::agrees() const {
  return !last_question_.empty() && wording("yes").occurs_in(request_);
}

Backing Backer::of_removal(const Texts& words) const {
  if (is_afterthought()) return Backing::none;
  if (mentions(request_, words)) return Backing::stated;
  const bool was_asked = agrees() && mentions(last_question_, words);
  return was_asked || (!follows_results_ && leaves_room()) ? Backing::assumed : Backing::none;
}

/// "Go $20 higher", "10% less", "three at $15", "no dearer than the first".
bool Backer::is_worked_out(double amount, std::optional<Money> held) const {
  const std::vector<double> steps = numbers_in(request_);
  std::vector<double> starts = shown_prices_;
  append(starts, steps);
  if (held) starts.push_back(to_double(*held));
  const auto is_it = [&](double result) { return std::abs(result - amount) < 0.02; };
  for (const double start : starts) {
    for (const double step : steps) {
      const double share = start * step / 100;
      if (any_of(std::array{start + step, start - step, start * step, start + share, start - share},
                 is_it))
        return true;
    }
  }
  return any_of(shown_prices_, is_it);
}

Backing Backer::of_trait(const Trait& trait, const Texts& keywords) const {
  const bool is_known = known_trait(trait.value) != nullptr;
  const Texts words = is_known ? trait.words : std::vector{trait.value};
  if (mentions(request_, words)) return Backing::stated;
  if (mentions(all_requests_, words) || mentions(earlier_plans_, Texts{trait.value}) ||
      (agrees() && mentions(last_question_, words)))
    return Backing::assumed;
  if (follows_results_ || !leaves_room()) return Backing::none;
  if (!mentions(shops_text_, words)) return Backing::assumed;
  // A shop has used the word too, but common materials, colours and features sell nobody's goods.
  const Terms terms = Reading(trait.value, lexicon_).terms;
  const bool is_feature = !terms.empty() && terms.front().role == Role::attribute;
  const bool is_quoted = is_feature && !keywords.empty() && mentions(request_, keywords);
  return is_known || is_quoted ? Backing::assumed : Backing::none;
}

/// Whether the request has a word that could be a wish: one that names no thing or known trait, and
/// is not of those with which anyone asks for more.
bool Backer::leaves_room() const {
  std::string rest = without_traits(request_);
  wording("everyday").remove_from(rest);
  const Terms terms = Reading(rest, lexicon_).terms;
  return any_of(terms, [&](const Term& term) {
    const bool starts_a_name =
        &term != &terms.back() && (&term)[1].role == Role::code && !(&term)[1].after_pause;
    const bool is_name = contains(std::array{Role::kind, Role::brand, Role::code}, term.role);
    return !is_name && !starts_a_name && !term.is_function_word();
  });
}

}  // namespace tine::shop
