#include "shop/answer/summary.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "shop/answer/shortfalls.hpp"
#include "shop/catalog/verdict.hpp"
#include "shop/coverage.hpp"
#include "shop/evidence.hpp"
#include "tine/json_text.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_open_products = 6;
constexpr std::size_t max_label_bytes = 120;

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
    return std::tuple(std::ranges::count(best.doubt, ','), -score_of(scores, best), !best.price,
                      !best.note.empty(), price.currency, price.amount);
  });
  return taken;
}

struct Writer {
  void add_product(const std::string& name, const Group& group) {
    std::vector<std::string> offers;
    for (const Item& offer : group) offers.push_back(describe_offer(offer, language));
    items.insert(items.end(), group.begin(), group.end());
    const auto saved = saving(group);
    add_line({"{}: {}{}.", "{}：{}{}。"}, name, listed(offers, language),
             saved ? Phrase{" (you save {})", "（可省 {}）"}(language, format_money(*saved)) : "");
  }

  void add_products(const std::vector<Group>& groups, std::size_t most) {
    for (const Group& group : groups | std::views::take(most))
      add_product(one_line(group.front().title, max_label_bytes), group);
  }

  void add_aside(const Phrase& line, const Item& item) {
    add_line(line, one_line(item.title, max_label_bytes), describe_offer(item, language));
  }

  void add_line(const Phrase& line, const auto&... arguments) {
    lines.push_back(line(language, arguments...));
  }

  Language language;
  std::vector<std::string> lines;
  std::vector<Item> items;
};

/// Each doubtful offer becomes a group of its own.
void part_doubtful(std::vector<Group>& groups) {
  for (Group& group : std::exchange(groups, {})) {
    const auto doubtful = std::ranges::stable_partition(group, &std::string::empty, &Item::doubt);
    if (doubtful.size() < group.size()) groups.emplace_back(group.begin(), doubtful.begin());
    for (const Item& offer : doubtful) groups.push_back({offer});
  }
}

/// Writes the finds of the forks that looked for `subject`, in one shop each or in all. The
/// doubtful ones come apart, and what a loosened search found only if there is nothing better.
void add_request(const std::string& subject, std::span<const Fork> forks,
                 std::vector<Group>& groups, const Scores& scores, Writer& writer) {
  constexpr std::size_t enough = 3;
  std::vector<const Fork*> finders;
  for (const Fork& fork : forks) {
    if (subject_of(fork, writer.language) == subject) finders.push_back(&fork);
  }
  const auto take = [&](bool relaxed, bool sure) {
    return take_groups(groups, scores, [&](const Group& group) {
      return (relaxed || group.front().doubt.empty() == sure) &&
             std::ranges::any_of(finders, [&](const Fork* fork) {
               return fork->finding.result->contains("relaxed") == relaxed &&
                      std::ranges::any_of(group, std::bind_front(has_kept, std::cref(*fork)));
             });
    });
  };
  const std::vector<Group> sure = take(false, true);
  std::vector<Group> doubtful = take(false, false);
  std::vector<Group> loose = take(true, true);
  // Those with no doubt come from a search without the wishes, and may go against them.
  const auto has_doubt = [](const Group& group) { return !group.front().doubt.empty(); };
  if (std::ranges::any_of(loose, has_doubt)) std::erase_if(loose, std::not_fn(has_doubt));
  if (!sure.empty()) std::ranges::copy_if(loose, std::back_inserter(doubtful), has_doubt);
  const Json& demand = *finders.front()->demand;
  const bool is_open =
      text_member(demand, "target_name").empty() || demand.contains("cheaper_than");
  if (!is_open && sure.size() == 1 && sure[0][0].fits_by.empty()) {
    writer.add_product(subject, sure[0]);
  } else {
    writer.add_products(sure, is_open ? max_open_products : sure.size());
  }
  if (!doubtful.empty() && (!is_open || sure.size() < enough)) {
    writer.add_line({"Not sure that these are \"{}\":", "以下商品不确定是否为“{}”："}, subject);
    writer.add_products(doubtful, max_open_products - (is_open ? sure.size() : 0));
  }
  if (!sure.empty() || !doubtful.empty() || loose.empty()) return;
  writer.add_line(
      {"Nothing matched \"{}\". These come closest:", "没有完全符合“{}”的商品，以下是最接近的："},
      subject);
  writer.add_products(loose, max_open_products);
}

}  // namespace

int score_of(const Scores& scores, const Item& item) {
  const auto found = scores.find(item.id);
  return found == scores.end() ? 0 : found->second;
}

Summary plain_summary(std::span<const Fork> forks, std::vector<Group> groups, const Scores& scores,
                      Language language) {
  Writer writer{language};
  part_doubtful(groups);
  for (std::set<std::string> subjects; const Fork& fork : forks) {
    const std::string subject = subject_of(fork, language);
    if (!subjects.insert(subject).second) continue;
    for (const Item& dearer : items_from_json(member(*fork.finding.result, compared_key))) {
      writer.add_aside({"For comparison, {}: {}.", "作为对比，{}：{}。"}, dearer);
    }
    add_request(subject, forks, groups, scores, writer);
  }
  writer.add_products(groups, max_open_products);
  for (const Shortfall& shortfall : shortfalls(forks, language)) {
    writer.lines.push_back(shortfall.line);
    if (found_something(forks) || shortfall.nearest.empty() ||
        shortfall.nearest.front().missed != reason::over_max_price)
      continue;

    writer.add_aside({"The nearest is {}: {}.", "最接近的是 {}：{}。"}, shortfall.nearest.front());
  }
  return {joined(writer.lines, "\n"), std::move(writer.items)};
}

std::string describe_offer(const Item& offer, Language language) {
  if (offer.source == "web")
    return Phrase{"{} (from the web)", "{}（来自网络）"}(language, offer.url);
  std::string price = offer.price ? format_money(*offer.price, offer.currency)
                                  : Phrase{"no price", "未标价"}(language);
  if (offer.converted)
    price = Phrase{"{} (about {})", "{}（约 {}）"}(language, price, format_money(*offer.converted));
  std::string text = Phrase{"{} at {}", "{1} {0}"}(language, price, offer.platform);
  for (const std::string& remark : {offer.condition, one_line(offer.doubt, max_label_bytes)}) {
    if (!remark.empty()) text += fmt::format(" ({})", remark);
  }
  return offer.in_stock == false ? Phrase{"{} (out of stock)", "{}（缺货）"}(language, text) : text;
}

}  // namespace tine::shop
