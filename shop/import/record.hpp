#pragma once

#include <unordered_set>

#include "shop/catalog/item.hpp"
#include "shop/import/cell_text.hpp"
#include "shop/import/columns.hpp"
#include "tine/readers.hpp"

namespace tine::shop {

/// One row's text, field by field, whatever format it came from.
struct Record : ByField<std::string> {
  std::size_t line = 0;
  std::size_t number = 0;              ///< Among the rows of data, from 1.
  const Platform* platform = nullptr;  ///< If the row is that of one with a name.
  bool is_variant = false;
  bool is_parent = false;  ///< It is no offer even with no variants in the file.
  bool is_part = false;    ///< It is an offer only as a variant of another row.
  std::string skip;        ///< Why it is no offer.
  std::multimap<std::string, std::string> fees;  ///< For shipping, by country. "" is any.
};

using Readings = std::vector<RowReader>;
using Walk = std::function<void(const std::function<void(Record&)>& use)>;

/// One walk through a file, which is walked again since its records would take many times its size.
struct Pass {
  const ReadOptions& options;
  FileReport& report;
  std::function<void(Record&)> use;
};

/// Makes records of rows under one header, by its platform's rules.
class RecordMaker {
 public:
  /// Of a field's columns it takes the best that `is_filled`, and tells the report which.
  RecordMaker(Columns columns, const std::function<bool(std::size_t)>& is_filled, const Pass& pass);

  /// Some platforms write rows that only change the first one with their id.
  void find_amendments(const RowReader& rows);
  void amend(Row& row);

  void add(const Row& row, std::size_t number);

 private:
  /// The columns of a name in the rules, which is looked up once.
  const std::vector<std::size_t>& tested(const std::string& name) const;
  bool holds(const Platform::Condition& tests, const Row& row, bool is_repeated) const;
  void read_cells(const Row& row, Record& record) const;

  Columns columns_;
  const Pass& pass_;
  mutable std::map<std::string, std::vector<std::size_t>> tested_;
  std::vector<std::size_t> hints_;  ///< Unused columns that look as if they changed prices.
  std::string currency_;            ///< From the header.
  std::unordered_set<std::string> ids_;
  std::map<std::string, std::vector<Row>> amendments_;  ///< By id.
};

/// Reads a Google Merchant feed in RSS or Atom, or other XML with one element for each product.
void read_feed(std::string_view xml, const Pass& pass);

/// Reads JSON Lines, an array of objects, or an object that holds such an array.
void read_json(std::string_view text, const Pass& pass);

/// Reads a text under the separator that gives the best header, or the sheets that have the best.
/// Broken rows are reported and left out.
void read_tables(const FileContent& content, const Pass& pass);

/// The text under each usual separator.
Readings csv_readings(std::string_view text);

/// Platforms give a product's title and details once, and a row to each variant.
class Variants {
 public:
  /// `walk_again` is used only for a platform's export, in which a product may follow its variants.
  Variants(Walk walk_again, const Lexicon& lexicon, FileReport& report)
      : walk_again_(std::move(walk_again)), lexicon_(lexicon), report_(report) {}

  /// Gives a variant what its product says. False for a product that only holds variants.
  bool complete(Record& record);

 private:
  struct Product {
    Texts legacy;  ///< Empty if the file has only its variants.
    std::string id;
    std::string skip;
    std::map<std::string, int> variant_ids;  ///< How many variants have each.
  };

  void survey();
  std::string product_key(const Record& record, std::string& above) const;
  Texts take_options(Record& record, bool is_variant) const;

  Walk walk_again_;
  const Lexicon& lexicon_;
  FileReport& report_;
  std::optional<std::unordered_map<std::string, Product>> products_;
  std::unordered_map<std::string, std::string> keys_;  ///< By the names that other rows use.
  std::string above_;
};

/// Answers what one cell cannot tell from the rest of its file, which it reads only if it must.
class Survey {
 public:
  Survey(Walk walk_again, const ReadOptions& own_options, FileReport& own_report)
      : options(own_options), report(own_report), walk_again_(std::move(walk_again)) {}

  /// Whether 1.299 is about one or a thousand, by the currency's other prices. Fails if none tells.
  DecimalMark decimal_mark(const std::string& price, const std::string& currency, std::size_t line);

  /// The days that `date` may mean, going by the file's other dates. The earliest comes first.
  Texts days(std::string_view date);

  /// 5, 10 or 100.
  double rating_scale();

  const ReadOptions& options;
  FileReport& report;
  const std::string day = today();  ///< Of the import.

 private:
  Walk walk_again_;
  std::optional<std::map<std::string, std::set<DecimalMark>>> marks_;
  std::set<std::string> noted_currencies_;
  std::optional<std::set<DayOrder>> shown_orders_;
  std::optional<double> rating_scale_;
};

/// `platform` is for a record that names none.
Item make_item(Record& record, const std::string& platform, Survey& file);

}  // namespace tine::shop
