// Import, opening and targeted search with 100,000 made-up offers and with 1,000,000, beside plain
// SQLite FTS5 on the same file. It needs about 1 GB in the temporary folder.
//
//     build/bench/catalog_scale

#include <algorithm>
#include <fstream>
#include <random>

#include "bench/benchmarks/measure.hpp"
#include "files/text_file.hpp"
#include "memory/sqlite.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/words.hpp"
#include "shop/import/catalog_store.hpp"
#include "tine/readers.hpp"

namespace tine::bench {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string_view>;

constexpr int offers_per_product = 4;
constexpr int searches = 2000;

/// The same number always gives the same product. A few brands and words are far commoner than the
/// rest.
class Product {
 public:
  explicit Product(int number) : random_(number) {
    static const Words kinds{"printer", "headphones", "monitor", "keyboard", "camera", "laptop",
                             "router",  "speaker",    "phone",   "tablet",   "tv",     "microwave"};
    brand = made_up_word(skewed(3000));
    kind = pick(kinds);
    if (roll(5) == 0) {
      model = fmt::format("{} {}", made_up_word(3000 + skewed(20'000)), 2 + roll(14));
    } else {
      model = fmt::format("{}-{}{}", letters(1 + roll(3)), 100 + skewed(9900), letters(roll(3)));
    }
  }

  /// One in four is an accessory that names the product.
  std::string offer() {
    static const Words accessories{"Case", "Cable", "Charger", "Stand", "Battery"};
    static const Words features{"Wireless", "Portable", "Bluetooth", "Digital", "Smart",
                                "USB",      "LED",      "Gaming",    "Travel",  "Stereo"};
    const std::string code = roll(2) == 0 ? model : replace_all(model, "-", "");
    const std::string wording = fmt::format("{} {} {}", pick(features),
                                            made_up_word(30'000 + skewed(50'000)), pick(features));
    const std::string price = fmt::format("{}.{:02}", 5 + roll(900), roll(100));
    if (roll(4) != 0)
      return fmt::format("{} {} {} {} with {},{},{}", brand, code, wording, kind,
                         made_up_word(30'000 + skewed(50'000)), brand, price);
    const std::string maker = made_up_word(skewed(3000));
    return fmt::format("{} {} {} for {} {} {},{},{}", maker, wording, pick(accessories), brand,
                       code, kind, maker, price);
  }

  std::string brand;
  std::string model;
  std::string kind;

 private:
  static std::string made_up_word(int number) {
    std::string word;
    for (number += 6400; number > 0; number /= 80)
      word += {"bdfgklmnprstvzhj"[number % 16], "aeiou"[number / 16 % 5]};
    return word;
  }

  int roll(std::size_t sides) { return static_cast<int>(random_() % sides); }
  int skewed(int sides) { return roll(1 + roll(1 + roll(sides))); }
  std::string_view pick(const Words& words) { return words[roll(words.size())]; }

  std::string letters(int count) {
    std::string text;
    while (count-- > 0) text += static_cast<char>('A' + roll(26));
    return text;
  }

  std::mt19937 random_;
};

void write_offers(const fs::path& file, int count) {
  std::ofstream out(file);
  out << "id,platform,title,brand,price\n";
  for (int id = 0; id < count;) {
    Product product(id / offers_per_product);
    for (int shop = 0; shop < offers_per_product; ++shop)
      out << fmt::format("{},shop{},{}\n", id++, shop, product.offer());
  }
}

bool import_into_fts(const fs::path& file, const fs::path& folder) {
  memory::Database database(folder / "fts.db", {});
  database.execute(
      "CREATE VIRTUAL TABLE offers USING fts5 (id UNINDEXED, platform UNINDEXED, title, brand, "
      "price UNINDEXED); BEGIN");
  const std::string text = read_bytes(file, FileReport(file));
  CsvReader reader(text, ',');
  for (reader(); const auto row = reader();) {
    auto insert = database.query("INSERT INTO offers VALUES (?, ?, ?, ?, ?)");
    for (const std::string& cell : row->cells) insert.bind(cell);
    insert.step();
  }
  database.execute("COMMIT");
  return true;
}

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Each search is for another product, and a fifth of those are not in the catalogue. `open`
/// returns the search, which says whether it found anything.
template <class Open>
bool time_searches(int offers, const Open& open) {
  const auto opening = Clock::now();
  const auto search = open();
  const double open_ms = ms_since(opening);
  std::vector<double> times;
  int found = 0;
  for (int at = 0; at < searches; ++at) {
    const Product product(at * (offers / offers_per_product / searches) * 5 / 4);
    const auto start = Clock::now();
    found += search(product) ? 1 : 0;
    times.push_back(ms_since(start));
  }
  std::ranges::sort(times);
  fmt::print("open {:.1f} ms; search median {:.2f} ms, p99 {:.2f} ms; found {}%\n", open_ms,
             times[searches / 2], times[searches * 99 / 100], 100 * found / searches);
  return true;
}

auto open_tine(const fs::path& folder) {
  return [catalog = shop::CatalogStore(folder).open()](const Product& product) {
    return !catalog
                .search({.target_name = product.brand + ' ' + product.model,
                         .expected_category = product.kind})
                .candidates.empty();
  };
}

auto open_fts(const fs::path& folder) {
  const auto database =
      std::make_shared<memory::Database>(folder / "fts.db", std::chrono::milliseconds());
  database->number("SELECT 1 FROM offers LIMIT 1");
  return [database](const Product& product) {
    auto rows = database->query(
        "SELECT title, price FROM offers WHERE offers MATCH ? ORDER BY rank LIMIT 20");
    rows.bind(fmt::format(R"("{}" "{}")", product.brand, product.model));
    bool found = false;
    while (rows.step()) found = true;
    return found;
  };
}

void report(const fs::path& scratch) {
  for (const int offers : {100'000, 1'000'000}) {
    const fs::path folder = scratch / std::to_string(offers);
    const fs::path file = scratch / "offers.csv";
    write_offers(file, offers);
    const auto print = [&](std::string_view name, const Cost& cost, std::uintmax_t bytes) {
      fmt::print("{:>7} offers, {}: import {:.1f} s, {:.0f} MB of memory, {} MB on disk; ", offers,
                 name, cost.seconds, cost.megabytes, bytes >> 20);
    };
    const Cost tine = in_child([&] {
      return std::cmp_equal(shop::CatalogStore(folder).import({file}, {}, false).total, offers);
    });
    print("Tine", tine,
          fs::file_size(folder / "catalog.db") + fs::file_size(folder / "catalog.index"));
    in_child([&] { return time_searches(offers, [&] { return open_tine(folder); }); });
    const Cost fts = in_child([&] { return import_into_fts(file, folder); });
    print("FTS5", fts, fs::file_size(folder / "fts.db"));
    in_child([&] { return time_searches(offers, [&] { return open_fts(folder); }); });
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  return tine::bench::in_scratch_folder(tine::bench::report);
}
