#include "trace/labels.hpp"

#include <doctest/doctest.h>

namespace tine::trace {
namespace {

using Labels = std::vector<std::string>;

Labels labels_for(const char* demands) {
  std::vector<Value> values;
  for (const Json& demand : Json::parse(demands))
    values.emplace_back(demand.is_string() ? Json{{"task", demand}} : demand);
  return labels_of(values);
}

TEST_CASE("a label keeps only what tells a demand from the others") {
  CHECK(labels_for(R"(["Find Oslo", "Find Rome"])") == Labels{"Find Oslo", "Find Rome"});
  CHECK(
      labels_for(
          R"(["Please read the ticket 1041 with care", "Please read the ticket 1042 with care"])") ==
      Labels{"ticket 1041 with care", "ticket 1042 with care"});
  CHECK(
      labels_for(
          R"(["Oslo is the city whose weather we need on Monday", "Rome is the city whose weather we need on Friday"])") ==
      Labels{"Oslo … Monday", "Rome … Friday"});
  CHECK(labels_for(
            R"(["请查询明天下午三点钟的天气情况北京", "请查询明天下午三点钟的天气情况南京"])") ==
        Labels{"北京", "南京"});
}

TEST_CASE("a label comes from the members that differ, and is numbered if none does") {
  CHECK(
      labels_for(
          R"([{"task": "Price it", "item": {"sku": "A1"}, "size": 4}, {"task": "Price it", "item": {"sku": "B2"}}])") ==
      Labels{"size 4 · A1", "B2"});
  CHECK(
      labels_for(
          R"([{"task": "Oslo now", "city": "Oslo", "id": "r-1"}, {"task": "Rome now", "city": "Rome", "id": "r-2"}])") ==
      Labels{"Oslo now · r-1", "Rome now · r-2"});
  CHECK(labels_for(R"(["Guess", "Guess"])") == Labels{"#1 Guess", "#2 Guess"});
  CHECK(labels_for(R"([{"task": "Alone", "other": "x"}])") == Labels{"Alone"});
}

}  // namespace
}  // namespace tine::trace
