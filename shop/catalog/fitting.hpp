#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shop/catalog/index.hpp"

namespace tine::shop {

struct FittingPart {
  Position position;
  std::string witness;  ///< The id of the listing that ties the part's code to the model.
};

/// A maker's "PG-210 Cartridge" does not say which printers take it, but a copy's listing does.
/// This gives the maker's own parts whose codes such listings name for the model in `request`. It
/// is empty unless an accessory for a model is asked for.
std::vector<FittingPart> fitting_parts(std::string_view request, std::string_view category,
                                       const Index& index);

}  // namespace tine::shop
