#pragma once

#include "shop/catalog/catalog.hpp"
#include "tine/presenter.hpp"
#include "tine/shop.hpp"

namespace tine::shop {

/// An empty platform or country stands for any.
struct ShippingRule {
  std::string platform;
  std::string to;
  std::string currency;  ///< Of its amounts.
  std::optional<Money> shipping;
  std::optional<Money> per_kg;
  std::optional<Money> free_from;  ///< The price from which shipping is free.
  std::optional<double> duty_percent;
  std::optional<Money> duty_from;  ///< The price from which duty is due.
};

/// The user's estimates of shipping and duty, the most specific first.
using ShippingTable = std::vector<ShippingRule>;

/// Empty if there is no such file. Throws `bad_setting`, naming the rule, if it is not valid.
ShippingTable load_shipping_table(const fs::path& file);

/// The ISO code for a country's code, or for its name in English, Chinese or Japanese; or "".
std::string country_code(std::string_view text);

/// Throws `bad_input` for what `country_code` does not know.
std::string require_country(std::string_view text);

/// All that the tools know of the shops at one moment. Any thread may use it.
struct Market {
  /// Searching a shop that is not there would say "not found" where nothing was searched.
  void require_platform(const std::string& platform) const;

  Catalog catalog;
  Pricing pricing;
  ShippingTable shipping;
  std::string destination;
  Texts platforms;  ///< The catalogue's and the sources'. Sorted.

  mutable std::mutex mutex;
  mutable std::map<std::string, Json> insights;  ///< Kept, since every executor asks for one.
  mutable std::once_flag has_version, has_welcome;
  mutable std::string version;
  mutable Welcome welcome;
};

/// Follows the data folder, so that a running agent sees an import or an edit.
class Markets {
 public:
  /// Throws if a file or an option is not valid.
  explicit Markets(Options options);
  explicit Markets(Catalog catalog);

  /// After an edit that cannot be read, it stays as it was, with a warning.
  std::shared_ptr<const Market> current() const;

  /// Equal on machines whose tools would give the same results.
  std::string version() const;

  /// With currencies and the destination as codes.
  const Options& options() const { return options_; }
  const SharedLexicon& lexicon() const { return lexicon_; }

 private:
  std::shared_ptr<const Market> load() const;
  std::string stamp() const;

  Options options_;
  SharedLexicon lexicon_;
  std::optional<Catalog> fixed_;
  mutable std::mutex mutex_;
  mutable std::string stamp_;
  mutable std::shared_ptr<const Market> market_;
};

using SharedMarkets = std::shared_ptr<const Markets>;

}  // namespace tine::shop
