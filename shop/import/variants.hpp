#pragma once

#include <unordered_map>

#include "shop/import/record.hpp"

namespace tine::shop {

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
    std::vector<std::string> legacy;  ///< Empty if the file has only its variants.
    std::string id;
    std::string skip;
    std::map<std::string, int> variant_ids;  ///< How many variants have each.
  };

  void survey();
  std::string product_key(const Record& record, std::string& above) const;
  std::vector<std::string> take_options(Record& record, bool is_variant) const;

  Walk walk_again_;
  const Lexicon& lexicon_;
  FileReport& report_;
  std::optional<std::unordered_map<std::string, Product>> products_;
  std::unordered_map<std::string, std::string> keys_;  ///< By the names that other rows use.
  std::string above_;
};

}  // namespace tine::shop
