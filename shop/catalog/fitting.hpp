#pragma once

#include <map>
#include <string>
#include <string_view>

#include "shop/catalog/index.hpp"

namespace tine::shop {

/// A maker's "PG-210 Cartridge" does not say which printers take it, but a copy's listing does.
/// This gives the maker's own parts whose codes such listings name for the model in `request`, each
/// with that listing's id. It is empty unless an accessory for a model is asked for.
std::map<Position, std::string> fitting_parts(std::string_view request, std::string_view category,
                                              const Index& index);

}  // namespace tine::shop
