#pragma once

#include "shop/catalog/catalog.hpp"
#include "shop/import/columns.hpp"
#include "tine/readers.hpp"

namespace tine::shop {

using Write = std::function<void(std::ostream&)>;

/// Writes `draft`, and then puts it in the file's place. Throws `storage`.
void replace_file(const fs::path& file, const fs::path& draft, const Write& write);

/// The imported catalogue in a data folder. catalog.db holds the items, and catalog.index their
/// image, which is made again if it is missing or out of date. A change is one transaction, and
/// takes effect for searches when its image replaces the old one.
class CatalogStore {
 public:
  struct Import {
    std::vector<FileReport> files;
    std::size_t added = 0;
    std::size_t updated = 0;
    std::size_t removed = 0;
    std::size_t kept = 0;  ///< Earlier items of the files' platforms that the files do not have.
    std::size_t total = 0;
  };

  /// With the folder's vocabulary, unless `lexicon` is given.
  explicit CatalogStore(const fs::path& folder, const SharedLexicon& lexicon = {})
      : folder_(folder), lexicon_(lexicon ? lexicon : load_lexicon(folder)) {}

  /// An item takes the place of one with its id. With `replace`, the platforms' other items go.
  Import import(const std::vector<fs::path>& files, ReadOptions options, bool replace) const;

  /// Each name is a platform or an item's id; none means all. Returns how many items went. Throws
  /// `bad_input`, and removes nothing, if a name is neither.
  std::size_t remove(const Texts& names) const;

  /// Empty if nothing was imported.
  Catalog open() const;

  /// In the order of their first import; of all platforms if none is named.
  void each_item(const std::string& platform, const UseItem& use) const;

  /// {"items", "platforms": [{"platform", "items", "priced", "currencies"}]}
  Json stats() const;

  /// It is replaced with each change.
  fs::path index_file() const { return folder_ / "catalog.index"; }

 private:
  class Connection;

  bool exists() const { return is_there(folder_ / "catalog.db"); }

  fs::path folder_;
  SharedLexicon lexicon_;
};

/// What a user's table may leave out.
struct RateDefaults {
  std::string base;
  std::string date;
};

/// Reads the ECB's XML, CSV or zip, daily or historical, or a table of currency, rate, base and
/// date. Each currency gets its latest rate.
Rates read_rates(const fs::path& file, const RateDefaults& defaults, FileReport& report);

inline constexpr std::string_view rates_file = "rates.json";

/// None if the folder has no such file.
Rates stored_rates(const fs::path& data_folder);

/// Adds the rates, each in place of any between the same two currencies that is not newer.
void store_rates(const fs::path& data_folder, const Rates& rates);

Json to_json(const Rates& rates);

}  // namespace tine::shop
