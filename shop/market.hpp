#pragma once

#include <memory>
#include <mutex>

#include "shop/catalog/catalog.hpp"
#include "shop/shipping_table.hpp"
#include "tine/shop.hpp"

namespace tine::shop {

/// All that the tools know of the shops at one moment. Any thread may use it.
struct Market {
  /// With its price converted. Throws `bad_input` if there is no such item.
  Item item(const std::string& id) const;

  /// Searching a shop that is not there would say "not found" where nothing was searched.
  void require_platform(const std::string& platform) const;

  Catalog catalog;
  Pricing pricing;
  ShippingTable shipping;
  std::string destination;
  std::vector<std::string> platforms;  ///< The catalogue's and the sources'. Sorted.

  mutable std::mutex mutex;
  mutable std::map<std::string, Json> insights;  ///< Kept, since every executor asks for one.
  mutable std::once_flag has_version;
  mutable std::string version;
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

}  // namespace tine::shop
