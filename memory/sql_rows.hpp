#pragma once

#include <memory>

#include "memory/sql.hpp"
#include "tine/store.hpp"

namespace tine::memory {

/// The store's rows in either database. The caller begins and ends the transactions. Both arguments
/// must outlive the result.
std::unique_ptr<Transaction> sql_rows(Sql& sql, std::string_view last_message_id_query);

}  // namespace tine::memory
