#include "shop/market.hpp"

#include <sys/stat.h>

#include "shop/import/catalog_store.hpp"
#include "shop/import/item_reader.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_platform_bytes = 64;
constexpr int max_threads = 1024;
constexpr double max_timeout_s = 7 * 24 * 3600;

void check_sources(Options& options) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Exception(ErrorCode::bad_setting, one_line(message));
  };
  const auto require_between = [&](std::string_view name, double value, double least, double most) {
    require(value >= least && value <= most,
            fmt::format("{} must be between {} and {}, not {}", name, least, most, value));
  };
  require_between("matching_threads", options.matching_threads, 1, max_threads);
  std::set<std::string> taken{"web"};
  for (ProductSource& source : options.sources) {
    const std::string& name = source.platform;
    const bool is_short = !name.empty() && trim(one_line(name, max_platform_bytes)) == name;
    require(is_short && !contains(name, ':'),
            "a source's platform must be a short name with no colon, not \"" + name + '"');
    require(taken.insert(fold(name)).second, "the platform " + name + " is already taken");
    require(static_cast<bool>(source.search), "the source " + name + " needs `search`");
    require_between(name + ".timeout_s", source.timeout_s, 0.001, max_timeout_s);
    require_between(name + ".threads", source.threads, 1, max_threads);
    if (source.currency.empty()) source.currency = options.currency;
    source.currency = require_currency(source.currency);
  }
}

}  // namespace

void Market::require_platform(const std::string& platform) const {
  if (platform.empty() || contains(platforms, fold(platform), fold)) return;
  const char* lead = platforms == catalog.platforms() ? "the catalogue holds" : "the shops are";
  fail(bad_input, "there is no platform {}; {} {}", platform, lead, joined(platforms, ", "));
}

Markets::Markets(Options options)
    : options_(std::move(options)), lexicon_(load_lexicon(options_.data_dir)) {
  options_.currency = require_currency(options_.currency);
  check_sources(options_);
  if (!options_.destination.empty()) options_.destination = require_country(options_.destination);
  if (!options_.catalogs.empty() || options_.data_dir.empty()) {
    const auto notice = [this](const std::string& line) {
      if (options_.log) options_.log(LogLevel::warning, line);
    };
    fixed_ = load_catalog(options_.catalogs,
                          {.lexicon = lexicon_, .currency = options_.currency, .notice = notice});
  }
  stamp_ = stamp();
  market_ = load();
}

Markets::Markets(Catalog catalog)
    : lexicon_(catalog.index().shared_lexicon()), fixed_(std::move(catalog)), market_(load()) {}

std::shared_ptr<const Market> Markets::current() const {
  const std::string now = stamp();
  const std::scoped_lock lock(mutex_);
  if (std::exchange(stamp_, now) == now) return market_;
  try {
    market_ = load();
  } catch (const Exception& cause) {
    const auto warning = fmt::format("{}; the earlier data stays in use", cause.what());
    if (options_.log) options_.log(LogLevel::warning, warning);
  }
  return market_;
}

std::string Markets::version() const {
  const std::shared_ptr<const Market> market = current();
  std::call_once(market->has_version, [&] {
    market->version =
        fmt::format("catalogue {:08x} in {}", market->catalog.index().digest_of_items() >> 32,
                    options_.currency);
    if (!options_.destination.empty()) market->version += " to " + options_.destination;
    for (const ProductSource& source : options_.sources) market->version += ", " + source.platform;
    if (options_.data_dir.empty()) return;
    for (const char* name : {"rates.json", "shipping.yaml", "vocabulary.yaml"}) {
      if (const fs::path file = options_.data_dir / name; is_there(file) && fs::file_size(file) > 0)
        market->version += fmt::format(", {} {:08x}", name, digest(File::read(file).bytes) >> 32);
    }
  });
  return market->version;
}

std::shared_ptr<const Market> Markets::load() const {
  const fs::path& folder = options_.data_dir;
  const Catalog catalog = fixed_ ? *fixed_ : CatalogStore(folder, lexicon_).open();
  Texts platforms = catalog.platforms();
  for (const ProductSource& source : options_.sources) {
    if (!contains(platforms, fold(source.platform), fold)) platforms.push_back(source.platform);
  }
  std::ranges::sort(platforms);
  const Pricing pricing(options_.currency, folder.empty() ? Rates() : stored_rates(folder));
  const auto fees = load_shipping_table(folder.empty() ? folder : folder / "shipping.yaml");
  return std::make_shared<const Market>(catalog, pricing, fees, options_.destination, platforms);
}

std::string Markets::stamp() const {
  const fs::path& folder = options_.data_dir;
  std::string stamp;
  if (folder.empty()) return stamp;
  for (const fs::path& file : {CatalogStore(folder, lexicon_).index_file(), folder / rates_file,
                               folder / "shipping.yaml"}) {
    struct stat status{};
    if (::stat(file.c_str(), &status) == 0)
      stamp += fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
    stamp += ';';
  }
  return stamp;
}

}  // namespace tine::shop
