#include "shop/answer/summary.hpp"

#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_open_products = 6;
constexpr std::size_t max_label_bytes = 120;

/// Moves out the groups that meet `wanted`: best first, then cheapest within each currency.
Groups take_groups(Groups& groups, const Scores& scores, auto wanted) {
  Groups taken = filtered(groups, wanted);
  std::erase_if(groups, wanted);
  stable_sort(taken, {}, [&](const Group& group) {
    const Item& best = group.front();
    const Price price = best.compared_price().value_or(Price());
    return std::tuple(std::ranges::count(best.doubt, ','), -score_of(scores, best), !best.price,
                      !best.note.empty(), price.currency, price.amount);
  });
  return taken;
}

struct Writer {
  void add_product(const std::string& name, const Group& group) {
    const auto offers = mapped(group, [&](auto& offer) { return describe_offer(offer, say); });
    append(items, group);
    const auto saved = saving(group) ? say(" (you save {})", format_money(*saving(group))) : "";
    lines.push_back(say("{}: {}{}.", name, say.listed(offers), saved));
  }

  void add_products(const Groups& groups, std::size_t most) {
    for (const Group& group : groups | std::views::take(most))
      add_product(one_line(group.front().title, max_label_bytes), group);
  }

  void add_aside(const std::string& line, const Item& item) {
    lines.push_back(say(line, one_line(item.title, max_label_bytes), describe_offer(item, say)));
  }

  Voice say;
  Texts lines;
  Items items;
};

/// Each doubtful offer becomes a group of its own.
void part_doubtful(Groups& groups) {
  for (Group& group : std::exchange(groups, {})) {
    const auto doubtful = stable_partition(group, &std::string::empty, &Item::doubt);
    if (doubtful.size() < group.size()) groups.emplace_back(group.begin(), doubtful.begin());
    for (const Item& offer : doubtful) groups.push_back({offer});
  }
}

/// Writes the finds of the forks that looked for `subject`, in one shop each or in all. The
/// doubtful ones come apart, and what a loosened search found only if there is nothing better.
void add_request(const std::string& subject, std::span<const Fork> forks, Groups& groups,
                 const Scores& scores, Writer& writer) {
  constexpr std::size_t enough = 3;
  const auto finders =
      filtered(forks, [&](auto& fork) { return subject_of(fork, writer.say) == subject; });
  const auto take = [&](bool relaxed, bool sure) {
    return take_groups(groups, scores, [&](const Group& group) {
      return (relaxed || group[0].doubt.empty() == sure) && any_of(finders, [&](auto& fork) {
               return fork.finding.result->contains("relaxed") == relaxed &&
                      any_of(group, std::bind_front(has_kept, fork));
             });
    });
  };
  const Groups sure = take(false, true);
  Groups doubtful = take(false, false);
  Groups loose = take(true, true);
  // Those with no doubt come from a search without the wishes, and may go against them.
  const auto has_doubt = [](const Group& group) { return !group.front().doubt.empty(); };
  if (any_of(loose, has_doubt)) std::erase_if(loose, std::not_fn(has_doubt));
  if (!sure.empty()) append(doubtful, filtered(loose, has_doubt));
  const Json& demand = *finders.front().demand;
  const bool is_open = !is_named(demand) || demand.contains("cheaper_than");
  if (!is_open && sure.size() == 1 && sure[0][0].fits_by.empty()) {
    writer.add_product(subject, sure[0]);
  } else {
    writer.add_products(sure, is_open ? max_open_products : sure.size());
  }
  if (!doubtful.empty() && (!is_open || sure.size() < enough)) {
    writer.lines.push_back(writer.say("Not sure that these are \"{}\":", subject));
    writer.add_products(doubtful, max_open_products - (is_open ? sure.size() : 0));
  }
  if (!sure.empty() || !doubtful.empty() || loose.empty()) return;
  writer.lines.push_back(writer.say("Nothing matched \"{}\". These come closest:", subject));
  writer.add_products(loose, max_open_products);
}

}  // namespace

Summary plain_summary(std::span<const Fork> forks, Groups groups, const Scores& scores, Voice say) {
  Writer writer{say};
  part_doubtful(groups);
  for (std::set<std::string> subjects; const Fork& fork : forks) {
    const std::string subject = subject_of(fork, say);
    if (!subjects.insert(subject).second) continue;
    for (const Item& dearer : items_under(*fork.finding.result, compared_key))
      writer.add_aside("For comparison, {}: {}.", dearer);
    add_request(subject, forks, groups, scores, writer);
  }
  writer.add_products(groups, max_open_products);
  for (const Shortfall& shortfall : shortfalls(forks, say)) {
    writer.lines.push_back(shortfall.line);
    const auto& misses = shortfall.nearest;
    if (none_of(forks, has_found) && !misses.empty() && misses[0].missed == reason::over_max_price)
      writer.add_aside("The nearest is {}: {}.", misses[0]);
  }
  return {joined(writer.lines, "\n"), std::move(writer.items)};
}

std::string describe_offer(const Item& offer, Voice say) {
  if (offer.source == "web") return say("{} (from the web)", offer.url);
  std::string price = offer.price ? format_money(*offer.price, offer.currency) : say("no price");
  if (offer.converted) price = say("{} (about {})", price, format_money(*offer.converted));
  std::string text = say("{} at {}", price, offer.platform);
  for (const std::string& remark : {offer.condition, one_line(offer.doubt, max_label_bytes)}) {
    if (!remark.empty()) text += fmt::format(" ({})", remark);
  }
  return offer.in_stock == false ? say("{} (out of stock)", text) : text;
}

}  // namespace tine::shop
