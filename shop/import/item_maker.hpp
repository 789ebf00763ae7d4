#pragma once

#include "shop/catalog/item.hpp"
#include "shop/import/survey.hpp"

namespace tine::shop {

/// `platform` is for a record that names none.
Item make_item(Record& record, const std::string& platform, Survey& file);

}  // namespace tine::shop
