#include "shop/amounts.hpp"
#include "shop/answer/cues.hpp"
#include "shop/answer/summary.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

/// A model wrote the demand, so any amount of money in it is left out.
std::string label_in(const Fork& fork, std::string_view field) {
  constexpr std::size_t max_bytes = 120;
  std::string label = to_plain_width(one_line(text_member(*fork.demand, field), max_bytes));
  for (auto amounts = find_amounts(label); const Amount& amount : reversed(amounts)) {
    // "RM850" is a model more often than ringgit.
    if (field != "target_name" || (!amount.mark.empty() && fold(amount.mark) != "rm")) {
      label.replace(amount.begin, amount.end - amount.begin, "…");
    }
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
  if (same == nullptr) {
    same = &holes.emplace_back(next);
  } else {
    append(same->nearest, next.nearest);
    sort_by_price(same->nearest);
  }
  if (!platform.empty()) add_once(same->platforms, platform);
}

void add_holes(const Fork& fork, Voice say, std::vector<Shortfall>& holes) {
  using enum Shortfall::Kind;
  const Json& result = *fork.finding.result;
  const ForkStatus status = fork.finding.status;
  const std::string subject = subject_of(fork, say);
  const Json& unsearched = member(result, unsearched_key);
  Shortfall hole{with_cause(subject, member(result, "rejected"), say), not_found, subject};
  hole.nearest = items_from_json(member(result, nearest_key));
  if (!unsearched.empty()) hole.line = say("{} in the other shops", hole.line);
  if (status != ForkStatus::not_found) {
    const Error error = status == ForkStatus::timed_out ? Error{ErrorCode::timed_out}
                                                        : fork.finding.error.value_or(Error());
    std::tie(hole.kind, hole.why) =
        std::pair(not_checked, why_unchecked(to_string(error.code), say));
  }
  if (status != ForkStatus::found)
    add_hole(hole, unsearched.empty() ? label_in(fork, "platform") : "", holes);
  for (const auto& [shop, error] : unsearched.items())
    add_hole({subject, not_checked, subject, why_unchecked(text_member(error, "code"), say)}, shop,
             holes);
}

void add_web_lines(std::span<const Fork> forks, Voice say, std::vector<Shortfall>& lines) {
  const auto on_web = [](const Fork& fork) { return text_member(*fork.finding.result, "web"); };
  for (const auto& [outcome, line] :
       {std::pair("searched", say("Nothing reliable was found on the web either.")),
        {"failed", say("The web could not be searched.")}}) {
    if (contains(forks, outcome, on_web))
      lines.push_back({line, Shortfall::Kind::other, say("web")});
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

std::string subject_of(const Fork& fork, Voice say) {
  const std::string target = label_in(fork, "target_name");
  const std::string category = label_in(fork, "expected_category");
  if (const std::string dearer = label_in(fork, "cheaper_than"); !dearer.empty())
    return say("a cheaper alternative to {}", dearer);
  // The category tells a printer's toner from the printer.
  if (!target.empty())
    return !contains(fold(target), fold(category)) ? target + ' ' + category : target;
  const std::string brand = label_in(fork, "brand");
  if (std::string query = label_in(fork, "query"); !query.empty())
    return contains(fold(query), fold(brand)) ? query : brand + ' ' + query;
  return category.empty() ? say("what you asked for") : category;
}

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Voice say) {
  std::vector<Shortfall> lines;
  for (const Fork& fork : forks) {
    const auto makes_up_for_it = [&](const Fork& other) {
      const std::string platform = text_member(*other.demand, "platform");
      return other.finding.status == ForkStatus::found && !misses_a_shop({&other, 1}) &&
             other.index > fork.index &&
             (platform.empty() || platform == text_member(*fork.demand, "platform")) &&
             (fork.demand->contains("target_name") || fork.demand->contains("query")) &&
             subject_of(other, say) == subject_of(fork, say);
    };
    const bool falls_short = fork.finding.status != ForkStatus::found || misses_a_shop({&fork, 1});
    if (falls_short && none_of(forks, makes_up_for_it)) add_holes(fork, say, lines);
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
  const auto is_priced = [numbers = numbers_in(text)](const Item& miss) {
    return !reason::is_mismatch(miss.missed) && miss.price &&
           contains(numbers, to_double(*miss.price));
  };
  if (any_of(nearest, is_priced)) return true;
  const Cues& cues = Cues::of(text);
  return any_of(sentence_end.split(text), [&](const std::string& sentence) {
    const Profile words(sentence, lexicon);
    const auto names_shop = [&](const std::string& shop) {
      return contains(fold(sentence), fold(shop));
    };
    const bool is_about_it = speaks_of(words, subject, lexicon) || any_of(platforms, names_shop);
    if (kind == Kind::other) return is_about_it && cues.has(Signal::none, sentence);
    if (!is_about_it && !is_all) return false;
    if (kind == Kind::not_checked) return cues.has(Signal::unable, sentence);
    return !cues.is_known() || cues.has(Signal::none, sentence);
  });
}

}  // namespace tine::shop
