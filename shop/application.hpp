#pragma once

#include "shop/market.hpp"
#include "tine/application.hpp"

namespace tine::shop {

Application application_over(const SharedMarkets& markets, const WebSearchOptions& web = {});

/// For work on sessions and memory, which needs the folder's vocabulary and none of its other data.
Application application_without_catalog(const fs::path& data_dir);

/// Its examples are about things that the catalogue holds at that moment.
Presenter presenter_over(const SharedMarkets& markets);

Cards offer_cards();

}  // namespace tine::shop
