#include "postgres/connection.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <poll.h>

#include "postgres/libpq.hpp"
#include "protocols/text.hpp"

namespace tine::postgres {
namespace {

constexpr int binary_format = 1;

/// libpq's own message would quote the URL, and with it any password.
void check_url(const std::string& url) {
  const bool has_scheme = url.starts_with("postgresql://") || url.starts_with("postgres://");
  PQconninfoOption* options = has_scheme ? libpq().PQconninfoParse(url.c_str(), nullptr) : nullptr;
  if (options == nullptr) {
    throw Exception(ErrorCode::bad_setting,
                    "store must be a URL such as postgresql://user@host:5432/database");
  }
  // An unescaped @ or / leaves a part of the password where errors would quote it.
  bool is_misread = false;
  for (const PQconninfoOption* option = options; option->keyword != nullptr; ++option) {
    const std::string_view name = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    if (name == "port") is_misread |= value.find_first_not_of("0123456789,") != SIZE_MAX;
    if (name == "host" || name == "dbname") is_misread |= value.find('@') != SIZE_MAX;
  }
  libpq().PQconninfoFree(options);
  if (is_misread)
    throw Exception(ErrorCode::bad_setting,
                    "the store's URL is misread: a port is a number, and a password writes @ as "
                    "%40 and / as %2F");
}

std::string with_numbered_arguments(std::string_view sql) {
  std::string text;
  for (int count = 0; const char c : sql)
    text += c == '?' ? fmt::format("${}", ++count) : std::string(1, c);
  return text;
}

/// A lost connection, a shutdown, a deadlock, an idle transaction that was ended, a former primary.
bool may_pass(std::string_view state) {
  return std::ranges::any_of(std::array{"08", "57P", "40", "25P03", "25006"},
                             [&](const char* start) { return state.starts_with(start); });
}

memory::Cell cell_at(const PGresult* result, int row, int column) {
  constexpr std::array<Oid, 3> whole_numbers{16, 20, 23};  // boolean, bigint, integer
  if (libpq().PQgetisnull(result, row, column) != 0) return {};
  std::string bytes(libpq().PQgetvalue(result, row, column),
                    libpq().PQgetlength(result, row, column));
  if (std::ranges::count(whole_numbers, libpq().PQftype(result, column)) == 0) return bytes;
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return static_cast<std::int64_t>(number);
}

}  // namespace

Connection::Connection(const std::string& url, std::chrono::milliseconds patience,
                       std::chrono::milliseconds longest_wait)
    : longest_wait_(longest_wait) {
  check_url(url);
  const std::string ms = std::to_string(patience.count());
  const std::string seconds = std::to_string(std::max<std::int64_t>(patience.count() / 1000, 1));
  // The URL comes last, so that it overrules the others.
  const std::array<const char*, 7> names{"connect_timeout",           "keepalives_idle",
                                         "keepalives_interval",       "tcp_user_timeout",
                                         "fallback_application_name", "dbname"};
  const std::array<const char*, 7> values{seconds.c_str(), seconds.c_str(), "1",
                                          ms.c_str(),      "tine",          url.c_str()};
  connection_.reset(libpq().PQconnectdbParams(names.data(), values.data(), 1), libpq().PQfinish);
  if (libpq().PQstatus(connection_.get()) != CONNECTION_OK) {
    throw Interrupted(ErrorCode::storage, "cannot connect to PostgreSQL: " +
                                              one_line(libpq().PQerrorMessage(connection_.get())));
  }
  libpq().PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  // A plan is kept, so one that was made for a table that was still empty must suit a large one.
  execute(fmt::format(
      "SET search_path = tine; SET idle_in_transaction_session_timeout = {}; SET jit = off;"
      "SET enable_seqscan = off; SET default_transaction_isolation = 'read committed';"
      "SELECT set_config('synchronous_commit', 'on', false)"
      " WHERE current_setting('synchronous_commit') = 'off'",
      ms));
}

std::vector<Cells> Connection::run(std::string_view sql, const Cells& arguments) {
  // Numbers go as text, which suits whichever type the statement wants.
  std::vector<std::string> numbers(arguments.size());
  std::vector<const char*> values(arguments.size());
  std::vector<int> lengths(arguments.size());
  std::vector<int> formats(arguments.size());
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (const auto* bytes = std::get_if<std::string>(&arguments[at])) {
      values[at] = bytes->data();
      lengths[at] = static_cast<int>(bytes->size());
      formats[at] = binary_format;
    } else if (const auto number = memory::number_in(arguments[at])) {
      values[at] = (numbers[at] = std::to_string(*number)).c_str();
    }
  }
  const Result result = await(libpq().PQsendQueryPrepared(
      connection_.get(), prepared(sql).c_str(), static_cast<int>(arguments.size()), values.data(),
      lengths.data(), formats.data(), binary_format));
  std::vector<Cells> rows(libpq().PQntuples(result.get()));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < libpq().PQnfields(result.get()); ++column)
      rows[row].push_back(cell_at(result.get(), row, column));
  }
  return rows;
}

void Connection::execute(const std::string& sql) {
  await(libpq().PQsendQuery(connection_.get(), sql.c_str()));
}

void Connection::refuse(std::string_view why) const {
  throw Exception(ErrorCode::storage, fmt::format("the PostgreSQL database {} {}",
                                                  libpq().PQdb(connection_.get()), why));
}

bool Connection::is_idle() const {
  return libpq().PQtransactionStatus(connection_.get()) == PQTRANS_IDLE;
}

Connection::Result Connection::await(int was_sent) {
  PGconn* connection = connection_.get();
  Result last;
  while (was_sent != 0) {
    for (pollfd socket{libpq().PQsocket(connection), POLLIN, 0};
         libpq().PQisBusy(connection) != 0;) {
      // TCP does not notice a server that is frozen.
      if (::poll(&socket, 1, static_cast<int>(longest_wait_.count())) == 0)
        throw Interrupted(ErrorCode::storage, "PostgreSQL does not answer");
      if (libpq().PQconsumeInput(connection) == 0) return checked(nullptr);
    }
    PGresult* next = libpq().PQgetResult(connection);
    if (next == nullptr) break;
    last.reset(next, libpq().PQclear);
  }
  return checked(std::move(last));
}

Connection::Result Connection::checked(Result owned) const {
  const PGresult* result = owned.get();
  const ExecStatusType status = libpq().PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return owned;
  // The details may quote a user's text.
  const char* cause = libpq().PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string message =
      one_line(cause != nullptr ? cause : libpq().PQerrorMessage(connection_.get()));
  const char* state = libpq().PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (state == nullptr || may_pass(state) || libpq().PQstatus(connection_.get()) != CONNECTION_OK)
    throw Interrupted(ErrorCode::storage, "lost the connection to PostgreSQL: " + message);
  refuse("failed: " + message);
}

const std::string& Connection::prepared(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second;
  const std::string name = fmt::format("s{}", statements_.size());
  await(libpq().PQsendPrepare(connection_.get(), name.c_str(), with_numbered_arguments(sql).c_str(),
                              0, nullptr));
  return statements_.emplace(sql, name).first->second;
}

}  // namespace tine::postgres
