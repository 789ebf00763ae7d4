#include "shop/summary.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "shop/amounts.hpp"
#include "shop/catalog/words.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/coverage.hpp"
#include "shop/pattern.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_open_products = 6;
constexpr std::size_t max_label_bytes = 120;

struct Wording {
  std::string_view offer, no_price, separator, product, saving, closest, on_platform, not_found,
      not_checked, timed_out, failed, spent, over_budget, other_currency, constrained, left_out,
      about, out_of_stock, from_web, web_empty, web_failed, elsewhere;
};

const Wording& wording(Language language) {
  static constexpr Wording english{
      .offer = "{} at {}",
      .no_price = "no price",
      .separator = ", ",
      .product = "{}: {}{}.",
      .saving = " (you save {})",
      .closest = "Nothing matched exactly. These come closest:",
      .on_platform = "{} on {}",
      .not_found = "Not found: {}.",
      .not_checked = "Could not check: {} ({}).",
      .timed_out = "timed out",
      .failed = "the search failed",
      .spent = "the model budget ran out",
      .over_budget = "{} within that price",
      .other_currency = "{} (offers in another currency cannot be compared with the budget)",
      .constrained = "{} that meets your requirements",
      .left_out = "Left out because I remember that you dislike {}: {} more.",
      .about = "{} (about {})",
      .out_of_stock = "{} (out of stock)",
      .from_web = "{} (from the web)",
      .web_empty = "Nothing reliable was found on the web either.",
      .web_failed = "The web could not be searched.",
      .elsewhere = "{} in the other shops"};
  static constexpr Wording chinese{.offer = "{1} {0}",
                                   .no_price = "未标价",
                                   .separator = "，",
                                   .product = "{}：{}{}。",
                                   .saving = "（可省 {}）",
                                   .closest = "没有完全符合的商品，以下是最接近的：",
                                   .on_platform = "{}（{}）",
                                   .not_found = "未找到：{}。",
                                   .not_checked = "未能查询：{}（{}）。",
                                   .timed_out = "超时",
                                   .failed = "搜索失败",
                                   .spent = "模型预算已用完",
                                   .over_budget = "该价位的{}",
                                   .other_currency = "{}（标价币种与预算不同，无法比较）",
                                   .constrained = "符合要求的{}",
                                   .left_out = "我记得你不喜欢{}，因此排除了 {} 件商品。",
                                   .about = "{}（约 {}）",
                                   .out_of_stock = "{}（缺货）",
                                   .from_web = "{}（来自网络）",
                                   .web_empty = "网上也没有找到可靠的结果。",
                                   .web_failed = "未能搜索网络。",
                                   .elsewhere = "{}（其他商店）"};
  return language == Language::chinese ? chinese : english;
}

template <class... Arguments>
std::string fill(std::string_view phrase, const Arguments&... arguments) {
  return fmt::format(fmt::runtime(phrase), arguments...);
}

/// A model wrote the demand, so any amount of money in it is left out.
std::string label_in(const Fork& fork, std::string_view field) {
  std::string label = to_plain_width(one_line(text_member(*fork.demand, field), max_label_bytes));
  for (auto amounts = find_amounts(label); const Amount& amount : std::views::reverse(amounts)) {
    if (field != "target_name" || !amount.mark.empty()) {
      label.replace(amount.begin, amount.end - amount.begin, "…");
    }
  }
  return label;
}

/// What a fork looked for. The category tells a printer's toner from the printer.
std::string subject_of(const Fork& fork) {
  const std::string target = label_in(fork, "target_name");
  if (target.empty()) return label_in(fork, fork.demand->contains("query") ? "query" : "task");
  const std::string category = label_in(fork, "expected_category");
  return fold(target).find(fold(category)) == std::string::npos ? target + ' ' + category : target;
}

/// Says so if it was the price or a constraint that ruled out what the fork found.
std::string with_cause(const std::string& what, const Json& rejected, const Wording& words) {
  for (const auto& entry : rejected.items()) {
    if (entry.key().starts_with(excluded_reason) || entry.key().starts_with(lacks_reason)) {
      return fill(words.constrained, what);
    }
  }
  if (rejected.contains("over_max_price") || rejected.contains("under_min_price")) {
    return fill(words.over_budget, what);
  }
  return rejected.contains("other_currency") ? fill(words.other_currency, what) : what;
}

bool is_named(const Fork& fork) {
  return !text_member(*fork.demand, "target_name").empty();
}

bool holds_any(const Fork& fork, const Group& group) {
  const Json& ids = member(*fork.finding.result, "item_ids");
  return std::ranges::any_of(group, [&](const Item& offer) {
    return std::find(ids.begin(), ids.end(), offer.id) != ids.end();
  });
}

/// Moves the groups that meet `wanted` out of `groups`: best first, then cheapest within each
/// currency.
template <class Predicate>
std::vector<Group> take_groups(std::vector<Group>& groups, const Scores& scores, Predicate wanted) {
  const auto tail = std::ranges::stable_partition(groups, std::not_fn(wanted));
  std::vector<Group> taken(std::move_iterator(tail.begin()), std::move_iterator(tail.end()));
  groups.erase(tail.begin(), tail.end());
  std::ranges::stable_sort(taken, {}, [&](const Group& group) {
    const Item& best = group.front();
    const Price price = best.compared_price().value_or(Price());
    return std::tuple(-score_of(scores, best), !best.price, !best.note.empty(), price.currency,
                      price.amount);
  });
  return taken;
}

class Writer {
 public:
  explicit Writer(Language language) : language_(language), words_(wording(language)) {}

  void add_product(const std::string& name, const Group& group) {
    std::vector<std::string> offers;
    for (const Item& offer : group) {
      offers.push_back(describe_offer(offer, language_));
      items_.push_back(offer);
    }
    const auto saved = saving(group);
    add_line(fill(words_.product, name, fmt::format("{}", fmt::join(offers, words_.separator)),
                  saved ? fill(words_.saving, format_money(*saved)) : ""));
  }

  void add_products(const std::vector<Group>& groups, std::size_t most) {
    for (const Group& group : groups | std::views::take(most)) {
      add_product(one_line(group.front().title, max_label_bytes), group);
    }
  }

  void add_line(std::string_view line) { lines_.emplace_back(line); }

  Summary take() { return {fmt::format("{}", fmt::join(lines_, "\n")), std::move(items_)}; }

 private:
  Language language_;
  const Wording& words_;
  std::vector<std::string> lines_;
  std::vector<Item> items_;
};

/// Writes the finds of the forks that looked for `subject` in different shops. What a loosened
/// search found is shown only if there is nothing better.
void add_open_request(const std::string& subject, std::span<const Fork> forks,
                      std::vector<Group>& groups, const Scores& scores, Writer& writer,
                      Language language) {
  const auto take = [&](bool relaxed) {
    std::vector<const Fork*> finders;
    for (const Fork& fork : forks) {
      if (fork.finding.result->contains("relaxed") == relaxed && subject_of(fork) == subject) {
        finders.push_back(&fork);
      }
    }
    return take_groups(groups, scores, [&](const Group& group) {
      return std::ranges::any_of(finders,
                                 [&](const Fork* fork) { return holds_any(*fork, group); });
    });
  };
  const std::vector<Group> exact = take(false);
  const std::vector<Group> loose = take(true);
  if (exact.empty() && !loose.empty()) writer.add_line(wording(language).closest);
  writer.add_products(exact.empty() ? loose : exact, max_open_products);
}

void add_memory_lines(std::span<const Fork> forks, Language language,
                      std::vector<std::string>& lines) {
  std::map<std::string, int> counts;
  for (const Fork& fork : forks) {
    for (const auto& [why, count] : member(*fork.finding.result, "rejected").items()) {
      if (why.starts_with(remembered_reason)) {
        counts[why.substr(remembered_reason.size())] += count.get<int>();
      }
    }
  }
  for (const auto& [value, count] : counts) {
    lines.push_back(fill(wording(language).left_out, trait_name(value, language), count));
  }
}

std::string_view why_unchecked(const Finding& finding, const Wording& words) {
  if (finding.status == ForkStatus::not_found) return "";
  if (finding.error && finding.error->code == ErrorCode::budget) return words.spent;
  return finding.status == ForkStatus::timed_out ? words.timed_out : words.failed;
}

}  // namespace

Language language_of(std::string_view request) {
  return is_chinese(request) ? Language::chinese : Language::english;
}

int score_of(const Scores& scores, const Item& item) {
  const auto found = scores.find(item.id);
  return found == scores.end() ? 0 : found->second;
}

std::string trait_name(const std::string& value, Language language) {
  const Trait* trait = known_trait(value);
  if (trait == nullptr || language != Language::chinese) return value;
  const auto name = std::ranges::find_if(trait->words, is_chinese);
  return name == trait->words.end() ? value : *name;
}

Summary plain_summary(std::span<const Fork> forks, std::vector<Group> groups, const Scores& scores,
                      Language language) {
  Writer writer(language);
  std::set<std::string> open_subjects;
  for (const Fork& fork : forks) {
    const std::string subject = subject_of(fork);
    if (!is_named(fork)) {
      if (open_subjects.insert(subject).second) {
        add_open_request(subject, forks, groups, scores, writer, language);
      }
      continue;
    }
    const auto variants =
        take_groups(groups, scores, [&](const Group& group) { return holds_any(fork, group); });
    if (variants.size() == 1) {
      writer.add_product(subject, variants.front());
    } else {
      writer.add_products(variants, variants.size());
    }
  }
  writer.add_products(groups, max_open_products);
  for (const std::string& line : shortfalls(forks, language)) writer.add_line(line);
  return writer.take();
}

std::vector<std::string> shortfalls(std::span<const Fork> forks, Language language) {
  const Wording& words = wording(language);
  // Shops that fell short of one subject in one way share a line.
  struct Shortfall {
    std::string subject;
    std::string_view why;  ///< Empty for what was not found.
    std::vector<std::string> platforms;
  };
  std::vector<Shortfall> list;
  const auto add = [&](const Shortfall& next, const std::string& platform) {
    auto same = std::ranges::find_if(list, [&](const Shortfall& earlier) {
      return earlier.subject == next.subject && earlier.why == next.why;
    });
    if (same == list.end()) same = list.insert(same, next);
    if (!platform.empty()) same->platforms.push_back(platform);
  };
  for (const Fork& fork : forks) {
    const Json& unsearched = member(*fork.finding.result, unsearched_key);
    if (fork.finding.status != ForkStatus::found) {
      std::string subject =
          with_cause(subject_of(fork), member(*fork.finding.result, "rejected"), words);
      if (!unsearched.empty()) subject = fill(words.elsewhere, subject);
      add({subject, why_unchecked(fork.finding, words)},
          unsearched.empty() ? label_in(fork, "platform") : "");
    }
    for (const auto& [platform, error] : unsearched.items()) {
      const bool was_late = text_member(error, "code") == to_string(ErrorCode::timed_out);
      add({subject_of(fork), was_late ? words.timed_out : words.failed}, platform);
    }
  }

  std::vector<std::string> lines;
  for (const auto& [subject, why, platforms] : list) {
    const std::string shops = fmt::format("{}", fmt::join(platforms, words.separator));
    const std::string what = shops.empty() ? subject : fill(words.on_platform, subject, shops);
    lines.push_back(why.empty() ? fill(words.not_found, what) : fill(words.not_checked, what, why));
  }
  for (const auto& [outcome, line] :
       {std::pair("searched", words.web_empty), {"failed", words.web_failed}}) {
    const auto had_it = [wanted = outcome](const Fork& fork) {
      return member(*fork.finding.result, "web") == wanted;
    };
    if (std::ranges::any_of(forks, had_it)) lines.emplace_back(line);
  }
  add_memory_lines(forks, language, lines);
  return lines;
}

std::string describe_offer(const Item& offer, Language language) {
  const Wording& words = wording(language);
  if (offer.source == "web") return fill(words.from_web, offer.url);
  std::string price =
      offer.price ? format_money(*offer.price, offer.currency) : std::string(words.no_price);
  if (offer.converted) price = fill(words.about, price, format_money(*offer.converted));
  std::string text = fill(words.offer, price, offer.platform);
  if (!offer.condition.empty()) text += fmt::format(" ({})", offer.condition);
  return offer.in_stock == false ? fill(words.out_of_stock, text) : text;
}

}  // namespace tine::shop
