// Stands in for this folder with -DTINE_SHOP=OFF, in the command line and the Python module.

#include "tine/error.hpp"
#include "tine/shop.hpp"

namespace tine::shop {

Application application(const Options& /*options*/) {
  throw Exception(ErrorCode::bad_setting,
                  "there is no shopping agent: this Tine was built with -DTINE_SHOP=OFF");
}

std::shared_ptr<const Provider> rules_provider() {
  // Commands that only look at stored data make this provider too, and never call it.
  const auto refuse = [](const History&) -> Message {
    throw Exception(ErrorCode::bad_setting,
                    "name a provider: this Tine was built with -DTINE_SHOP=OFF, so without rules");
  };
  return scripted_provider(refuse, "rules");
}

std::shared_ptr<const Provider> rules_provider(const std::filesystem::path& /*data_dir*/) {
  return rules_provider();
}

}  // namespace tine::shop
