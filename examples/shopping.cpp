// The shopping agent on its offline rules.
//
//     shopping examples/catalog/amazon.csv examples/catalog/walmart.csv

#include <iostream>

#include <tine/runtime.hpp>
#include <tine/shop.hpp>

int main(int argc, char** argv) {
  tine::Runtime runtime(tine::shop::application({.catalogs = {argv + 1, argv + argc}}),
                        {.provider = tine::shop::rules_provider(), .limits = tine::shop::limits()});
  const tine::TurnResult result =
      runtime.run({.text = "Compare prices for the Aurel AH-500 headphones, the Korvo K2 keyboard "
                           "and the Aurel AH-900"});
  std::cout << (result.error ? result.error->message : result.answer.text) << '\n';
  for (const tine::Json& item : *result.answer.items) std::cout << item.at("title") << '\n';
  return result.error ? 1 : 0;
}
