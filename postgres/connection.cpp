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

std::vector<Cells> rows_in(const PGresult* result) {
  std::vector<Cells> rows(libpq().PQntuples(result));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < libpq().PQnfields(result); ++column)
      rows[row].push_back(cell_at(result, row, column));
  }
  return rows;
}

}  // namespace

Connection::Connection(const std::string& url, std::chrono::milliseconds patience,
                       std::chrono::milliseconds longest_wait)
    : longest_wait_(longest_wait) {
  check_url(url);
  const std::string ms = std::to_string(patience.count());
  const std::string seconds = std::to_string(std::max<std::int64_t>(patience.count() / 1000, 1));
  // The URL comes last, so that it overrules the others.
  const std::array<const char*, 8> names{"connect_timeout",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "tcp_user_timeout",
                                         "target_session_attrs",
                                         "fallback_application_name",
                                         "dbname"};
  const std::array<const char*, 8> values{seconds.c_str(), seconds.c_str(), "1",        ms.c_str(),
                                          "read-write",    "tine",          url.c_str()};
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
  const auto known = std::ranges::find_if(read_ahead_, [&](const Statement& statement) {
    return statement.sql == sql && statement.arguments == arguments;
  });
  if (known != read_ahead_.end() && !is_rehearsing_) {
    std::vector<Cells> rows = std::move(known->rows);
    read_ahead_.erase(known);
    return rows;
  }
  gathered_.push_back({std::string(sql), arguments, true});
  return is_rehearsing_ ? std::vector<Cells>() : std::move(exchange().back().rows);
}

void Connection::send(std::string_view sql, const Cells& arguments) {
  if (!is_rehearsing_) gathered_.push_back({std::string(sql), arguments});
}

void Connection::read_ahead(const std::function<void()>& work) {
  is_rehearsing_ = true;
  try {
    work();
    is_rehearsing_ = false;
  } catch (...) {
    // With no rows it may well fail. What it has asked so far still counts.
    is_rehearsing_ = false;
  }
  for (Statement& statement : exchange()) {
    if (statement.is_wanted) read_ahead_.push_back(std::move(statement));
  }
}

void Connection::refuse(std::string_view why) const {
  throw Exception(ErrorCode::storage, fmt::format("the PostgreSQL database {} {}",
                                                  libpq().PQdb(connection_.get()), why));
}

void Connection::execute(const std::string& sql) {
  if (!gathered_.empty()) exchange();
  skip_unread();
  require_alive(libpq().PQexitPipelineMode(connection_.get()));
  require_alive(libpq().PQsendQuery(connection_.get(), sql.c_str()));
  std::optional<std::string> fault;
  while (const Result result = await()) fault = fault_in(result);
  if (fault) refuse("failed: " + *fault);
}

void Connection::begin(std::string_view statement) {
  send(statement, {});
  will_begin_ = true;
}

void Connection::commit() {
  run("COMMIT", {});
  is_in_transaction_ = false;
}

bool Connection::let_go() {
  PGconn* connection = connection_.get();
  gathered_.clear();
  read_ahead_.clear();
  will_begin_ = false;
  if (!std::exchange(is_in_transaction_, false))
    return libpq().PQstatus(connection) == CONNECTION_OK;
  ++unread_trips_;
  return libpq().PQenterPipelineMode(connection) != 0 &&
         libpq().PQsendQueryParams(connection, "ROLLBACK", 0, nullptr, nullptr, nullptr, nullptr,
                                   0) != 0 &&
         libpq().PQpipelineSync(connection) != 0;
}

std::vector<Connection::Statement> Connection::exchange() {
  std::vector<Statement> trip = std::exchange(gathered_, {});
  is_in_transaction_ = std::exchange(will_begin_, false) || is_in_transaction_;
  require_alive(libpq().PQenterPipelineMode(connection_.get()));
  std::vector<bool> is_new;
  is_new.reserve(trip.size());
  for (const Statement& statement : trip) is_new.push_back(dispatch(statement));
  require_alive(libpq().PQpipelineSync(connection_.get()));
  skip_unread();

  // After a fault the server skips the rest of the trip.
  std::optional<std::string> fault;
  const auto take = [&] {
    Result result = next_result();
    if (!fault) fault = fault_in(result);
    return fault ? nullptr : result;
  };
  for (std::size_t at = 0; at < trip.size(); ++at) {
    if (is_new[at] && !take()) names_.erase(trip[at].sql);
    if (const Result result = take(); result && trip[at].is_wanted)
      trip[at].rows = rows_in(result.get());
  }
  take();
  if (fault) refuse("failed: " + *fault);
  return trip;
}

bool Connection::dispatch(const Statement& statement) {
  const Cells& arguments = statement.arguments;
  const auto [name, is_new] = names_.try_emplace(statement.sql);
  if (is_new) {
    name->second = fmt::format("s{}", names_given_++);
    require_alive(libpq().PQsendPrepare(connection_.get(), name->second.c_str(),
                                        with_numbered_arguments(statement.sql).c_str(), 0,
                                        nullptr));
  }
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
  require_alive(libpq().PQsendQueryPrepared(connection_.get(), name->second.c_str(),
                                            static_cast<int>(arguments.size()), values.data(),
                                            lengths.data(), formats.data(), binary_format));
  return is_new;
}

void Connection::skip_unread() {
  while (unread_trips_ > 0) {
    const Result result = next_result();
    fault_in(result);
    if (libpq().PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) --unread_trips_;
  }
}

Connection::Result Connection::await() {
  PGconn* connection = connection_.get();
  for (pollfd socket{libpq().PQsocket(connection), POLLIN, 0}; libpq().PQisBusy(connection) != 0;) {
    // TCP does not notice a server that is frozen.
    if (::poll(&socket, 1, static_cast<int>(longest_wait_.count())) == 0)
      throw Interrupted(ErrorCode::storage, "PostgreSQL does not answer");
    require_alive(libpq().PQconsumeInput(connection));
  }
  PGresult* result = libpq().PQgetResult(connection);
  return result != nullptr ? Result(result, libpq().PQclear) : nullptr;
}

Connection::Result Connection::next_result() {
  Result result = await();
  if (!result) result = await();
  require_alive(result ? 1 : 0);
  return result;
}

std::optional<std::string> Connection::fault_in(const Result& result) const {
  const ExecStatusType status = libpq().PQresultStatus(result.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC)
    return std::nullopt;
  // The details may quote a user's text.
  const char* cause = libpq().PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
  std::string message =
      one_line(cause != nullptr ? cause : libpq().PQerrorMessage(connection_.get()));
  const char* state = libpq().PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
  if (state == nullptr || may_pass(state) || libpq().PQstatus(connection_.get()) != CONNECTION_OK)
    throw Interrupted(ErrorCode::storage, "lost the connection to PostgreSQL: " + message);
  return message;
}

void Connection::require_alive(int has_worked) const {
  if (has_worked != 0) return;
  throw Interrupted(ErrorCode::storage, "lost the connection to PostgreSQL: " +
                                            one_line(libpq().PQerrorMessage(connection_.get())));
}

}  // namespace tine::postgres
