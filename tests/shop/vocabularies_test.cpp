#include <doctest/doctest.h>

#include "shop/catalog/terms.hpp"
#include "shop/import/catalog_store.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {
namespace {

/// An imported catalogue in which the folder's vocabulary says which column is the price.
struct Store {
  explicit Store(std::string_view vocabulary) {
    folder.write("vocabulary.yaml", vocabulary);
    shop::CatalogStore(folder.path())
        .import({folder.write("shop.csv",
                              "id,title,alpha,beta\n"
                              "kayak,Tarnby Kayak,1,2\n"
                              "tuba,Orrick Tuba,3,4\n")},
                {}, false);
  }

  ScratchFolder folder;
};

constexpr std::string_view boats = "products: {kayak: [zorb]}\ncolumns: {price: [alpha]}\n";
constexpr std::string_view brass = "products: {tuba: [zorb]}\ncolumns: {price: [beta]}\n";

}  // namespace

TEST_CASE("applications with different vocabularies run side by side") {
  const Store first(boats);
  const Store second(brass);
  const auto rules = shop::rules_provider();
  Runtime boat_shop(shop::application({.data_dir = first.folder.path()}), {rules});
  Runtime brass_shop(shop::application({.data_dir = second.folder.path()}), {rules});
  Runtime plain_shop(shop::application({{first.folder.path() / "shop.csv"}}), {rules});
  for (int round = 0; round < 10; ++round) {
    const Turn boat = boat_shop.start({"find a zorb"});
    const Turn horn = brass_shop.start({"find a zorb"});
    const Turn plain = plain_shop.start({"find a zorb"});
    CHECK(boat.wait().answer.text == "Tarnby Kayak: $1.00 at shop.");
    CHECK(horn.wait().answer.text == "Orrick Tuba: $4.00 at shop.");
    CHECK(plain.wait().answer.status == TurnStatus::not_found);
  }
  boat_shop.remember("ann", {.key = "like:color:red", .scope = {"zorb"}});
  brass_shop.remember("ann", {.key = "like:color:red", .scope = {"zorb"}});
  CHECK(boat_shop.memory("ann")["preferences"][0]["scope"] == Json{"kayak"});
  CHECK(brass_shop.memory("ann")["preferences"][0]["scope"] == Json{"tuba"});
  CHECK(shop::english_category("zorb", *shop::load_lexicon()).empty());
}

TEST_CASE("the rules know the words of the folder that they are given") {
  const Store store(boats);
  const Application application = shop::application({.data_dir = store.folder.path()});
  Runtime told(application, {shop::rules_provider(store.folder.path())});
  CHECK(ids_of(told.run({"zorb"})) == Json{"shop:kayak"});
  Runtime untold(application, {shop::rules_provider()});
  CHECK(untold.run({"zorb"}).answer.text.starts_with("I did not understand"));
}

TEST_CASE("a source's offers are read with the application's vocabulary") {
  const ScratchFolder folder;
  folder.write("vocabulary.yaml", boats);
  const auto search = [](const shop::ProductQuery&, const ToolReply& reply) {
    reply.send({{{"title", "Tarnby Kayak"}, {"alpha", 7}}, {{"title", "Orrick Tuba"}}});
  };
  Runtime runtime(shop::application({.data_dir = folder.path(), .sources = {{"nimbo", search}}}),
                  {shop::rules_provider()});
  CHECK(runtime.run({"find a zorb"}).answer.text == "Tarnby Kayak: $7.00 at nimbo.");
}

}  // namespace tine::test
