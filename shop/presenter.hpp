#pragma once

#include "shop/market.hpp"
#include "tine/presenter.hpp"

namespace tine::shop {

/// Its examples are about things that the catalogue holds at that moment.
Presenter presenter_over(const std::shared_ptr<const Markets>& markets);

Cards offer_cards();

}  // namespace tine::shop
