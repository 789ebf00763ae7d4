#pragma once

#include "shop/catalog/catalog.hpp"
#include "shop/import/record.hpp"

namespace tine::shop {

/// Reads files of any known format, and gives each of their items an id of its own. Its errors are
/// `bad_input`, and name the file and the cause.
class ItemReader {
 public:
  /// `is_numbered` says that the file gave no id, so that the row's number stands in.
  using Use = std::function<void(Item item, bool is_numbered)>;

  explicit ItemReader(ReadOptions options);

  FileReport read(const fs::path& file, const Use& use);

  /// The same for a JSON array that is in memory. `name` stands for the file's.
  FileReport read_json_rows(const fs::path& name, std::string_view rows, const Use& use);

 private:
  struct Taken {
    std::uint64_t content = 0;
    int count = 1;
  };

  using Rows = std::function<void(const Pass&)>;

  void read_all(const Rows& walk, const fs::path& file, FileReport& report, const Use& use);

  /// False if the item repeats an earlier one.
  bool claim_id(Item& item, std::size_t line, FileReport& report);

  ReadOptions options_;
  std::unordered_map<std::uint64_t, Taken> taken_;  ///< By the id's digest.
};

/// A catalogue in memory.
Catalog load_catalog(const std::vector<fs::path>& files, const ReadOptions& options);

}  // namespace tine::shop
