#pragma once

#include "protocols/presenter.hpp"
#include "shop/market.hpp"

namespace tine::shop {

/// Its examples are about things that the catalogue holds at that moment.
Presenter presenter_over(const std::shared_ptr<const Markets>& markets);

}  // namespace tine::shop
