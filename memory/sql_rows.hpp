#pragma once

#include <memory>

#include "memory/sql.hpp"
#include "tine/store.hpp"

namespace tine::memory {

/// The store's rows in either database. The caller begins and ends the transactions. Both arguments
/// must outlive the result.
std::unique_ptr<Transaction> sql_rows(Sql& sql, std::string_view last_message_id_query);

/// Null for a store of the user's own.
Sql* sql_of(Transaction& rows);

/// See `Sql::read_ahead`.
void read_ahead(Transaction& rows, const std::function<void()>& work);

}  // namespace tine::memory
