#pragma once

#include <string>

#include "memory/curation.hpp"
#include "memory/keeper.hpp"
#include "memory/recall.hpp"
#include "memory/sessions.hpp"
#include "memory/sqlite_store.hpp"
#include "postgres/store.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/postgres.hpp"

namespace tine::test {

/// A store with a clock of its own, in which the test plays the curator's model.
struct Desk {
  explicit Desk(MemoryOptions options = {}, const std::filesystem::path& file = {})
      : keeper(
            open(file),
            {.dimensions = {"thrift", "loyalty"},
             .subject_of =
                 [](const std::string& word) {
                   const bool known = word == "plastic" || word == "塑料";
                   return known ? std::optional(Subject{"material", "plastic", {"plastic", "塑料"}})
                                : std::nullopt;
                 }},
            options, [this] { return now; }) {}

  /// PostgreSQL, if the tests run beside one and name no file.
  static std::unique_ptr<Store> open(const std::filesystem::path& file) {
    const std::string url = file.empty() ? new_database() : "";
    if (url.empty()) return memory::sqlite_store(file, std::chrono::milliseconds(1));
    return postgres::make_store(std::make_shared<postgres::Database>(url, ClusterOptions()));
  }

  /// In a session of its own, whose id is returned.
  std::int64_t say(const std::string& text, const std::string& user = "ann") {
    return keeper
        .write(user, memory::begin_turn, TurnRequest{text, std::to_string(++sessions), user}, true,
               std::nullopt)
        .session.id;
  }

  Json task(std::int64_t session) const { return keeper.write("ann", memory::next_task, session); }

  Json answer(std::int64_t session, const Json& proposal) const {
    return keeper.write("ann", memory::commit, session, task(session), proposal);
  }

  static Json proposal(const std::string& key, const std::string& quote,
                       const Json& more = Json::object()) {
    Json memory{{"key", key}, {"quote", quote}, {"strength", "hard"}};
    memory.update(more);
    return {{"topic", ""}, {"memories", Json::array({memory})}};
  }

  /// The user says `quote`, and the model proposes `key`. Returns code's verdict.
  Json teach(const std::string& key, const std::string& quote, const Json& more = Json::object()) {
    return answer(say(quote), proposal(key, quote, more))["decided"][0];
  }

  std::int64_t add_topic(const std::string& topic) {
    const std::int64_t session = say("hello");
    answer(session, {{"topic", topic}, {"memories", Json::array()}});
    return session;
  }

  Json stored(const std::string& user = "ann") const {
    return keeper.read(memory::describe_user, user, true);
  }

  Json keys(const std::string& section = "preferences") const {
    Json list = Json::array();
    for (const Json all = stored(); const Json& entry : all[section]) list.push_back(entry["key"]);
    return list;
  }

  std::chrono::system_clock::time_point now = std::chrono::system_clock::from_time_t(1'800'000'000);
  int sessions = 0;
  memory::Keeper keeper;
};

}  // namespace tine::test
