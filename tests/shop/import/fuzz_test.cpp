// Seeded mutations of each format. TINE_FUZZ_ROUNDS asks for more of them.

#include <cstdlib>
#include <random>

#include "protocols/text.hpp"
#include "shop/import/catalog_store.hpp"
#include "tests/shop/import/loaded.hpp"
#include "tests/shop/import/samples.hpp"
#include "tests/support/checks.hpp"

namespace tine::shop {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  static const std::vector<std::string> pieces{"\"",
                                               ",",
                                               ";",
                                               "\n",
                                               "\r",
                                               "{",
                                               "}",
                                               "[",
                                               "]",
                                               "<",
                                               ">",
                                               "</",
                                               "<!--",
                                               "<script>",
                                               "&#",
                                               "&amp;",
                                               "&#xD800;",
                                               ":",
                                               "\\",
                                               "\xFF",
                                               "\xB6\xFA",
                                               "Ã©",
                                               "\xEF\xBB\xBF",
                                               "1.299",
                                               "9e99",
                                               "-",
                                               "€",
                                               "null",
                                               "99999999999999999999",
                                               "'",
                                               "=\""};
  for (auto edits = 1 + (random() % 4); edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    switch (random() % 5) {
      case 0:
        bytes.erase(at, random() % 20);
        break;
      case 1:
        bytes[at] = static_cast<char>(random());
        break;
      case 2:
        bytes.insert(random() % bytes.size(), bytes.substr(at, random() % 40));
        break;
      default:
        bytes.insert(at, pieces[random() % pieces.size()]);
    }
  }
  return bytes;
}

void check_item(const Item& item, bool /*is_numbered*/) {
  const StoredItem stored = to_stored(item);
  for (const std::string& text : stored)
    REQUIRE((is_utf8(text) && text.find('\0') == std::string::npos));
  REQUIRE_FALSE(item.title.empty());
  REQUIRE(item.price != Money());
  REQUIRE(to_stored(from_stored(stored)) == stored);
}

}  // namespace

TEST_CASE("a damaged file gives sound items or a refusal, and nothing else") {
  const char* asked = std::getenv("TINE_FUZZ_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  const std::string workbook = test::read_file(TINE_ROOT "/tests/fixtures/shop.xlsx");
  const std::vector<std::string_view> seeds{
      samples::shopify,
      samples::woocommerce,
      samples::merchant,
      samples::scrape,
      samples::products_json,
      workbook,
      "{\"title\": \"Mug\", \"price\": 5, \"shipping\": {\"US\": 1}}\n{\"name\": \"<i>Cup</i>\", "
      "\"weight\": \"2 lb\"}\n",
      "Date, USD, JPY,\n06 February 2026, 1.1794, 185.27,\n",
      "currency;rate;base\nVND;25400,5;USD\n"};
  const test::ScratchFolder folder;
  int read = 0;
  int refused = 0;
  for (int round = 0; round < (asked != nullptr ? std::stoi(asked) : 2000); ++round) {
    CAPTURE(round);
    std::mt19937 random(round);
    const std::size_t seed = round % seeds.size();
    const auto file = folder.write("shop", mutated(std::string(seeds[seed]), random));
    try {
      if (FileReport report(file); seed + 2 >= seeds.size()) {
        Pricing("USD", read_rates(file, {"USD", "2026-01-31"}, report))
            .convert({{Money::limit - 1}, "JPY"}, "USD");
      } else {
        ItemReader({load_lexicon()}).read(file, check_item);
      }
      ++read;
    } catch (const Exception& refusal) {
      REQUIRE(refusal.error().code == ErrorCode::bad_input);
      ++refused;
    }
  }
  CHECK(read > refused / 2);
  CHECK(refused > 0);
}

}  // namespace tine::shop
