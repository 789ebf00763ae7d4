#include "shop/answer/shortfalls.hpp"

#include <algorithm>
#include <ranges>

#include "shop/amounts.hpp"
#include "shop/answer/cues.hpp"
#include "shop/catalog/grouping.hpp"
#include "shop/catalog/profile.hpp"
#include "shop/catalog/verdict.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/coverage.hpp"
#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

/// A model wrote the demand, so any amount of money in it is left out.
std::string label_in(const Fork& fork, std::string_view field) {
  constexpr std::size_t max_bytes = 120;
  std::string label = to_plain_width(one_line(text_member(*fork.demand, field), max_bytes));
  for (auto amounts = find_amounts(label); const Amount& amount : std::views::reverse(amounts)) {
    // "RM850" is a model more often than ringgit.
    if (field != "target_name" || (!amount.mark.empty() && fold(amount.mark) != "rm")) {
      label.replace(amount.begin, amount.end - amount.begin, "…");
    }
  }
  return replace_all(label, "_", " ");
}

/// Says so if it was the price or a constraint that ruled out what the fork found.
std::string with_cause(const std::string& what, const Json& rejected, Language language) {
  for (const auto& entry : rejected.items()) {
    if (entry.key().starts_with(excluded_reason) || entry.key().starts_with(lacks_reason))
      return Phrase{"{} that meets your requirements", "符合要求的{}"}(language, what);
  }
  if (rejected.contains("over_max_price") || rejected.contains("under_min_price"))
    return Phrase{"{} within that price", "该价位的{}"}(language, what);
  if (!rejected.contains("other_currency")) return what;
  return Phrase{"{} (offers in another currency cannot be compared with the budget)",
                "{}（标价币种与预算不同，无法比较）"}(language, what);
}

std::string why_unchecked(std::string_view code, Language language) {
  if (code == to_string(ErrorCode::budget))
    return Phrase{"the model budget ran out", "模型预算已用完"}(language);
  if (code == to_string(ErrorCode::timed_out)) return Phrase{"timed out", "超时"}(language);
  return Phrase{"the search failed", "搜索失败"}(language);
}

/// What was not found or not checked. Shops that fell short of it in one way share a line.
struct Hole {
  std::string subject;
  std::string what;
  std::string why;  ///< Empty for what was not found.
  std::vector<Item> nearest;
  std::vector<std::string> platforms;
};

void add_hole(const Hole& next, const std::string& platform, std::vector<Hole>& holes) {
  auto same = std::ranges::find_if(
      holes, [&](const Hole& hole) { return hole.what == next.what && hole.why == next.why; });
  if (same == holes.end()) {
    same = holes.insert(same, next);
  } else {
    same->nearest.insert(same->nearest.end(), next.nearest.begin(), next.nearest.end());
    sort_by_price(same->nearest);
  }
  if (!platform.empty() && std::ranges::count(same->platforms, platform) == 0)
    same->platforms.push_back(platform);
}

void add_holes(const Fork& fork, Language language, std::vector<Hole>& holes) {
  const Finding& finding = fork.finding;
  const std::string subject = subject_of(fork, language);
  const Json& unsearched = member(*finding.result, unsearched_key);
  if (finding.status != ForkStatus::found) {
    std::string what = with_cause(subject, member(*finding.result, "rejected"), language);
    if (!unsearched.empty())
      what = Phrase{"{} in the other shops", "{}（其他商店）"}(language, what);
    const ErrorCode code = finding.status == ForkStatus::timed_out
                               ? ErrorCode::timed_out
                               : finding.error.value_or(Error()).code;
    add_hole(
        {subject, what,
         finding.status == ForkStatus::not_found ? "" : why_unchecked(to_string(code), language),
         items_from_json(member(*finding.result, nearest_key))},
        unsearched.empty() ? label_in(fork, "platform") : "", holes);
  }
  for (const auto& [platform, error] : unsearched.items())
    add_hole({subject, subject, why_unchecked(text_member(error, "code"), language)}, platform,
             holes);
}

void add_web_lines(std::span<const Fork> forks, Language language, std::vector<Shortfall>& lines) {
  const auto add = [&](std::string_view outcome, const Phrase& line) {
    if (std::ranges::any_of(forks, [&](const Fork& fork) {
          return member(*fork.finding.result, "web") == outcome;
        }))
      lines.push_back({line(language), Shortfall::Kind::other, Phrase{"web", "网"}(language)});
  };
  add("searched", {"Nothing reliable was found on the web either.", "网上也没有找到可靠的结果。"});
  add("failed", {"The web could not be searched.", "未能搜索网络。"});
}

void add_memory_lines(std::span<const Fork> forks, Language language,
                      std::vector<Shortfall>& lines) {
  std::map<std::string, int> counts;
  for (const Fork& fork : forks) {
    for (const auto& [why, count] : member(*fork.finding.result, "rejected").items()) {
      if (why.starts_with(remembered_reason))
        counts[why.substr(remembered_reason.size())] += count.get<int>();
    }
  }
  for (const auto& [value, count] : counts) {
    const std::string name = trait_name(value, language);
    lines.push_back({Phrase{"Left out because I remember that you dislike {}: {} more.",
                            "我记得你不喜欢{}，因此排除了 {} 件商品。"}(language, name, count),
                     Shortfall::Kind::other, name});
  }
}

/// By its model or its maker if it has one, and else by any word of it.
bool speaks_of(const Profile& text, const std::string& subject, const Lexicon& lexicon) {
  const Reading reading(subject, lexicon);
  const bool has_model = std::ranges::count(reading.terms, Role::code, &Term::role) > 0;
  return std::ranges::any_of(reading.terms, [&](const Term& term) {
    const bool is_key = has_model ? term.role == Role::code || &term == &reading.terms.front()
                                  : !term.is_function_word();
    return is_key && text.mentions(term);
  });
}

}  // namespace

std::string subject_of(const Fork& fork, Language language) {
  const std::string target = label_in(fork, "target_name");
  const std::string category = label_in(fork, "expected_category");
  if (const std::string dearer = label_in(fork, "cheaper_than"); !dearer.empty())
    return Phrase{"a cheaper alternative to {}", "比 {} 便宜的替代品"}(language, dearer);
  // The category tells a printer's toner from the printer.
  if (!target.empty())
    return fold(target).find(fold(category)) == std::string::npos ? target + ' ' + category
                                                                  : target;
  if (std::string query = label_in(fork, "query"); !query.empty()) return query;
  return category.empty() ? Phrase{"what you asked for", "你要的商品"}(language) : category;
}

std::vector<Shortfall> shortfalls(std::span<const Fork> forks, Language language) {
  std::vector<Hole> holes;
  for (const Fork& fork : forks) {
    const auto makes_up_for_it = [&](const Fork& other) {
      const std::string platform = text_member(*other.demand, "platform");
      return other.finding.status == ForkStatus::found && !misses_a_shop({&other, 1}) &&
             other.index > fork.index &&
             (platform.empty() || platform == text_member(*fork.demand, "platform")) &&
             (fork.demand->contains("target_name") || fork.demand->contains("query")) &&
             subject_of(other, language) == subject_of(fork, language);
    };
    const bool falls_short = fork.finding.status != ForkStatus::found || misses_a_shop({&fork, 1});
    if (falls_short && std::ranges::none_of(forks, makes_up_for_it))
      add_holes(fork, language, holes);
  }
  std::vector<Shortfall> lines;
  for (auto& [subject, what, why, nearest, platforms] : holes) {
    if (!platforms.empty())
      what = Phrase{"{} on {}", "{}（{}）"}(language, what, listed(platforms, language));
    const Phrase line = why.empty() ? Phrase{"Not found: {}.", "未找到：{}。"}
                                    : Phrase{"Could not check: {} ({}).", "未能查询：{}（{}）。"};
    lines.push_back({line(language, what, why),
                     why.empty() ? Shortfall::Kind::not_found : Shortfall::Kind::not_checked,
                     subject, platforms, nearest});
  }
  add_web_lines(forks, language, lines);
  add_memory_lines(forks, language, lines);
  return lines;
}

bool Shortfall::is_told_in(const std::string& text, bool is_all, const Lexicon& lexicon) const {
  static const Pattern sentence_end(R"([.!?](?=\s|$)|[。！？\n])");
  if (text.find(line) != std::string::npos) return true;
  // Whoever gives the price of what missed the budget has said that it did.
  const auto is_priced = [numbers = numbers_in(text)](const Item& miss) {
    return !reason::is_mismatch(miss.missed) && miss.price &&
           std::ranges::count(numbers, to_double(*miss.price)) > 0;
  };
  if (std::ranges::any_of(nearest, is_priced)) return true;
  const Cues& cues = Cues::of(text);
  return std::ranges::any_of(sentence_end.split(text), [&](const std::string& sentence) {
    const Profile words(sentence, lexicon);
    const auto names_shop = [&](const std::string& shop) {
      return fold(sentence).find(fold(shop)) != std::string::npos;
    };
    const bool is_about_it =
        speaks_of(words, subject, lexicon) || std::ranges::any_of(platforms, names_shop);
    if (kind == Kind::other) return is_about_it && cues.has(Signal::none, sentence);
    if (!is_about_it && !is_all) return false;
    if (kind == Kind::not_checked) return cues.has(Signal::unable, sentence);
    return !cues.is_known() || cues.has(Signal::none, sentence);
  });
}

}  // namespace tine::shop
