#include "shop/answer/figures.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

/// One fork that stands for them all, or none.
std::vector<Fork> own_searches(const TurnView& turn) {
  std::optional<Json> last_result;
  Json arguments;
  bool has_failed = false;
  // These searches may be for different things, so one that succeeds makes up for no other.
  Json unsearched = Json::object();
  for (const Message* message : turn.history.messages(turn.turn_start)) {
    for (const ToolCall& call : message->calls) {
      if (call.name == search_tool) arguments = parse_json(call.arguments).value_or(nullptr);
    }
    const Json& result = *data_of(*message);
    if (message->tool != search_tool || error_code_in(result) == "refused") continue;
    if (result.contains(unsearched_key)) unsearched.update(member(result, unsearched_key));
    const bool fails = message->is_error || !reached_a_shop(result);
    has_failed = has_failed || fails;
    if (!fails) last_result = result;
  }
  if (!last_result && !has_failed) return {};
  const Error error = unsearched.empty() ? Error{ErrorCode::tool_failed, "the search failed"}
                                         : unsearched_error(unsearched);
  Finding finding{.status = ForkStatus::failed, .error = error};
  if (last_result && !unsearched.empty()) (*last_result)[unsearched_key] = unsearched;
  const auto status = found_this_turn(turn).empty() ? ForkStatus::not_found : ForkStatus::found;
  if (last_result) finding = {status, Value(std::move(*last_result))};
  return {{.demand = Value(std::move(arguments)), .finding = finding}};
}

bool has_several_rounds(const TurnView& turn) {
  const auto is_search = [](const Message* one) {
    return !one->is_error && (one->tool == search_tool || data_of(*one)->contains("forks"));
  };
  return count_if(turn.history.messages(turn.turn_start), is_search) > 1;
}

/// What tells a demand's product: its model, or else its kind or its words.
Terms keys_of(const Json& demand, const Lexicon& lexicon) {
  Terms terms = Profile(text_member(demand, "target_name"), lexicon).naming_terms();
  if (!terms.empty()) return terms;
  const std::string category = text_member(demand, "expected_category");
  terms = Reading(category.empty() ? text_member(demand, "query") : category, lexicon).terms;
  const Term* head = head_noun(terms);
  return head == nullptr ? terms : std::vector{*head};
}

/// A model wrote the demand, so any amount of money in it is left out.
std::string label_in(const Fork& fork, std::string_view field) {
  constexpr std::size_t max_bytes = 120;
  std::string label = to_plain_width(one_line(text_member(*fork.demand, field), max_bytes));
  for (auto amounts = find_amounts(label); const Amount& amount : reversed(amounts)) {
    // "RM850" is a model more often than ringgit.
    if (field != "target_name" || (!amount.mark.empty() && fold(amount.mark) != "rm"))
      label.replace(amount.begin, amount.end - amount.begin, "…");
  }
  return replace_all(label, "_", " ");
}

/// Says so if it was the price or a constraint that ruled out what the fork found.
std::string with_cause(const std::string& what, const Json& rejected, Voice say) {
  for (const auto& entry : rejected.items()) {
    if (entry.key().starts_with(excluded_reason) || entry.key().starts_with(lacks_reason))
      return say("{} that meets your requirements", what);
  }
  if (rejected.contains("over_max_price") || rejected.contains("under_min_price"))
    return say("{} within that price", what);
  if (!rejected.contains("other_currency")) return what;
  return say("{} (offers in another currency cannot be compared with the budget)", what);
}

std::string why_unchecked(std::string_view code, Voice say) {
  if (code == to_string(ErrorCode::budget)) return say("the model budget ran out");
  if (code == to_string(ErrorCode::timed_out)) return say("timed out");
  return say("the search failed");
}

/// Shops that fell short of one thing in one way share a line.
void add_hole(const Shortfall& next, const std::string& platform, std::vector<Shortfall>& holes) {
  Shortfall* same =
      first_that(holes, [&](auto& one) { return one.line == next.line && one.why == next.why; });
  if (same != nullptr) append(same->nearest, next.nearest);
  if (same == nullptr) same = &holes.emplace_back(next);
  sort_by_price(same->nearest);
  if (!platform.empty()) add_once(same->platforms, platform);
}

void add_holes(const Fork& fork, Voice say, std::vector<Shortfall>& holes) {
  using enum Shortfall::Kind;
  const Json& result = *fork.finding.result;
  const ForkStatus status = fork.finding.status;
  const std::string subject = subject_of(fork, say);
  const Json& unsearched = member(result, unsearched_key);
  Shortfall hole{with_cause(subject, member(result, "rejected"), say), not_found, subject};
  hole.nearest = items_under(result, nearest_key);
  if (!unsearched.empty()) hole.line = say("{} in the other shops", hole.line);
  const bool is_late = status == ForkStatus::timed_out;
  const ErrorCode code = is_late ? ErrorCode::timed_out : fork.finding.error.value_or(Error()).code;
  if (status != ForkStatus::not_found) hole.kind = not_checked;
  if (hole.kind == not_checked) hole.why = why_unchecked(to_string(code), say);
  if (!has_found(fork)) add_hole(hole, unsearched.empty() ? label_in(fork, "platform") : "", holes);
  for (const auto& [shop, error] : unsearched.items())
    add_hole({subject, not_checked, subject, why_unchecked(text_member(error, "code"), say)}, shop,
             holes);
}

void add_web_lines(std::span<const Fork> forks, Voice say, std::vector<Shortfall>& lines) {
  const auto on_web = [](const Fork& fork) { return text_member(*fork.finding.result, "web"); };
  for (const auto& [outcome, line] :
       {std::pair("searched", say("Nothing reliable was found on the web either.")),
        {"failed", say("The web could not be searched.")}}) {
    if (contains(forks, outcome, on_web)) lines.push_back({.line = line, .subject = say("web")});
  }
}

void add_memory_lines(std::span<const Fork> forks, Voice say, std::vector<Shortfall>& lines) {
  std::map<std::string, int> counts;
  for (const Fork& fork : forks) {
    for (const auto& [why, count] : member(*fork.finding.result, "rejected").items()) {
      if (why.starts_with(remembered_reason))
        counts[why.substr(remembered_reason.size())] += count.get<int>();
    }
  }
  for (const auto& [value, count] : counts) {
    const std::string name = say.name_of(value);
    lines.push_back({say("Left out because I remember that you dislike {}: {} more.", name, count),
                     Shortfall::Kind::other, name});
  }
}

/// By its model or its maker if it has one, and else by any word of it.
bool speaks_of(const Profile& text, const std::string& subject, const Lexicon& lexicon) {
  const Reading reading(subject, lexicon);
  const bool has_model = contains(reading.terms, Role::code, &Term::role);
  return any_of(reading.terms, [&](const Term& term) {
    const bool is_key = has_model ? term.role == Role::code || &term == &reading.terms.front()
                                  : !term.is_function_word();
    return is_key && text.mentions(term);
  });
}

}  // namespace

std::vector<Fork> searches_of(const TurnView& turn, const Lexicon& lexicon) {
  if (turn.forks.empty()) return own_searches(turn);
  std::vector<Fork> forks = turn.forks;
  if (!has_several_rounds(turn)) return forks;
  const Items items = found_this_turn(turn);
  if (items.empty()) return forks;
  const Profile asked(users_words(turn.history), lexicon);
  const auto found = mapped(items, [&](const Item& item) { return Profile(item, lexicon); });
  std::erase_if(forks, [&](const Fork& fork) {
    if (fork.finding.status != ForkStatus::not_found || misses_a_shop(fork)) return false;
    const Terms keys = keys_of(*fork.demand, lexicon);
    const auto has_it = [&](const Profile& text) {
      return all_of(keys, [&](const Term& key) { return text.mentions(key); });
    };
    return !has_it(asked) || any_of(found, has_it);
  });
  return forks;
}

TurnStatus status_of_answer(const TurnView& turn, std::span<const Fork> searches, bool has_cards) {
  const bool has_items = has_cards || !found_this_turn(turn).empty();
  const auto has_failed = [](const Fork& fork) { return fork.finding.error.has_value(); };
  if (!has_items && !searches.empty() && all_of(searches, has_failed)) return TurnStatus::failed;
  if (any_of(searches, has_failed) || any_of(searches, misses_a_shop)) return TurnStatus::partial;
  return has_items || searches.empty() ? TurnStatus::answered : TurnStatus::not_found;
}

std::string subject_of(const Fork& fork, Voice say) {
  const std::string target = label_in(fork, "target_name");
  const std::string category = label_in(fork, "expected_category");
  if (const std::string dearer = label_in(fork, "cheaper_than"); !dearer.empty())
    return say("a cheaper alternative to {}", dearer);
  std::string name = target.empty() ? label_in(fork, "query") : target;
  // The category tells a printer's toner from the printer.
  if (!target.empty() && !contains(fold(name), fold(category))) name += ' ' + category;
  const std::string brand = label_in(fork, "brand");
  if (!name.empty()) return contains(fold(name), fold(brand)) ? name : say("{} by {}", name, brand);
  return category.empty() ? say("what you asked for") : category;
}

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Voice say) {
  std::vector<Shortfall> lines;
  for (const Fork& fork : forks) {
    const auto makes_up_for_it = [&](const Fork& other) {
      const std::string platform = text_member(*other.demand, "platform");
      return has_found(other) && !misses_a_shop(other) && other.index > fork.index &&
             (platform.empty() || platform == text_member(*fork.demand, "platform")) &&
             (fork.demand->contains("target_name") || fork.demand->contains("query")) &&
             subject_of(other, say) == subject_of(fork, say);
    };
    if (has_found(fork) && !misses_a_shop(fork)) continue;
    if (none_of(forks, makes_up_for_it)) add_holes(fork, say, lines);
  }
  for (auto& [line, kind, subject, why, platforms, nearest] : lines) {
    if (!platforms.empty()) line = say("{} on {}", line, say.listed(platforms));
    line = why.empty() ? say("Not found: {}.", line) : say("Could not check: {} ({}).", line, why);
  }
  add_web_lines(forks, say, lines);
  add_memory_lines(forks, say, lines);
  return lines;
}

bool Shortfall::is_told_in(const std::string& text, bool is_all, const Lexicon& lexicon) const {
  static const Pattern sentence_end(R"([.!?](?=\s|$)|[。！？\n])");
  if (contains(text, line)) return true;
  // Whoever gives the price of what missed the budget has said that it did.
  const auto is_priced = [given = numbers_in(text)](const Item& one) {
    return !reason::is_mismatch(one.missed) && one.price && contains(given, to_double(*one.price));
  };
  if (any_of(nearest, is_priced)) return true;
  const Cues& cues = Cues::of(text);
  return any_of(sentence_end.split(text), [&](const std::string& sentence) {
    const Profile words(sentence, lexicon);
    const auto names_shop = [&](auto& shop) { return contains(fold(sentence), fold(shop)); };
    const bool is_about_it = speaks_of(words, subject, lexicon) || any_of(platforms, names_shop);
    if (kind == Kind::other) return is_about_it && cues.has(Signal::none, sentence);
    if (!is_about_it && !is_all) return false;
    if (kind == Kind::not_checked) return cues.has(Signal::unable, sentence);
    return !cues.is_known() || cues.has(Signal::none, sentence);
  });
}

}  // namespace tine::shop
