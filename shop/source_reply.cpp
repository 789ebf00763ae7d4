#include "shop/import/item_reader.hpp"
#include "shop/tools.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_offer_bytes = std::size_t{64} * 1024;
constexpr int max_offer_depth = 16;

/// Adds roughly the size of `json` to `bytes`. It stops at a limit, where printing would not.
bool fits(const Json& json, int depth, std::size_t& bytes) {
  bytes += 1 + (json.is_string() ? json.get_ref<const std::string&>().size() : 0);
  if (depth > max_offer_depth || bytes > max_offer_bytes) return false;
  if (!json.is_structured()) return true;
  for (auto part = json.begin(); part != json.end(); ++part) {
    if (json.is_object()) bytes += part.key().size();
    if (!fits(*part, depth + 1, bytes)) return false;
  }
  return true;
}

/// One offer on each line, so that line numbers count offers. Null stands for an unreadable one.
std::string as_rows(const Json& offers) {
  std::string rows = "[";
  for (std::size_t count = 0; const Json& offer : offers) {
    if (count >= max_source_offers) break;
    // Each variant becomes an offer.
    const std::size_t variants = member(offer, "variants").size();
    std::size_t bytes = 0;
    const bool is_fit = offer.is_object() && variants <= max_source_offers && fits(offer, 0, bytes);
    rows.append(count == 0 ? "" : ",\n").append(is_fit ? dump_json(offer) : "null");
    count += is_fit ? std::max<std::size_t>(variants, 1) : 1;
  }
  return rows + ']';
}

Items read_offers(const ProductSource& source, const std::string& rows, const Log& log,
                  const SharedLexicon& lexicon) {
  Items items;
  // An offer cannot pass for another shop's.
  ItemReader reader({.lexicon = lexicon,
                     .currency = source.currency,
                     .platform = source.platform,
                     .columns = {{"platform", ""}}});
  const auto add = [&](Item item, bool is_numbered) {
    // A place in a reply would name another offer at the next search.
    if (is_numbered) item.id.clear();
    if (is_numbered) item.id = fmt::format("{}:{:012x}", item.platform, digest_of(item) >> 16);
    item.source = live_source;
    if (items.size() < max_source_offers && !contains(items, item.id, &Item::id))
      items.push_back(std::move(item));
  };
  const FileReport report = reader.read_json_rows("the reply", rows, add);
  for (const auto& [what, faults] :
       {std::pair("skipped", &report.skipped), {"kept with a warning", &report.warnings}}) {
    if (!log || faults->count == 0) continue;
    log(LogLevel::warning,
        fmt::format("{}: {} of its offers {}; offer {}: {}", source.platform, faults->count, what,
                    faults->first.front().line, faults->first.front().reason));
  }
  return items;
}

}  // namespace

void LiveOffers::add(const ProductSource& source, SourceAnswer answer,
                     const Credentials& credentials, const Markets& markets) {
  const Log& log = markets.options().log;
  auto& [offers, error] = answer;
  try {
    if (offers && !offers->is_array())
      fail(ErrorCode::bad_reply, "the reply must be an array of offers, not {}",
           offers->type_name());
    if (offers && !offers->empty())
      append(items, read_offers(source, without_credentials(as_rows(*offers), credentials), log,
                                markets.lexicon()));
    if (offers) return answered.push_back(source.platform);
  } catch (const std::exception& cause) {
    // The reader's advice on the flags of `tine catalog import` is of no use here.
    const std::string why = cause.what();
    error = {ErrorCode::bad_reply,
             contains(why, " --") ? why.substr(0, why.rfind("; ", why.rfind(" --"))) : why};
  }
  // Before it is cut short and logged, since the runtime finds only whole secrets.
  const std::string message = one_line(without_credentials(error.message, credentials));
  failed[source.platform] = {error.code, message};
  if (log) log(LogLevel::warning, fmt::format("could not search {}: {}", source.platform, message));
}

}  // namespace tine::shop
