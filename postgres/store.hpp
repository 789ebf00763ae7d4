#pragma once

#include "postgres/database.hpp"
#include "tine/store.hpp"

namespace tine::postgres {

std::unique_ptr<Store> make_store(std::shared_ptr<Database> database);

/// Null for a store of another kind.
std::shared_ptr<Database> database_of(const Store& store);

}  // namespace tine::postgres
