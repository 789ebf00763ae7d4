#pragma once

#include "tine/application.hpp"

namespace tine::shop {

/// Holds an executor's last reply to what its searches returned. The finding's result is
/// {"item_ids", "note"?, "relaxed"?, "rejected"?, "nearest"?, "compared_with"?,
/// "could_not_search"?} and its data the items. Throws if no search completed.
Finding check_result(const Json& demand, const History& history);

}  // namespace tine::shop
