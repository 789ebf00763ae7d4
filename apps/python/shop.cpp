// All that the module knows of the shop.

#include "tine/shop.hpp"

#include "apps/python/definition.hpp"
#include "apps/python/functions.hpp"

namespace tine {
namespace shop {
BOOST_DESCRIBE_STRUCT(Options, (), (catalogs, currency, data_dir, destination, web))
}

namespace python {

Model Model::shop_rules() {
  return {shop::rules_provider()};
}

LoadedAgent shop_agent(const Json& options, const Log& log) {
  auto read = data_reader.as<shop::Options>(options);
  read.log = log;
  return {shop::application(read), RuntimeOptions{.limits = shop::limits(), .log = log}};
}

}  // namespace python
}  // namespace tine
