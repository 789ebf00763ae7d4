// The time to recall one user's memory among 1,000 users and among 100,000, with 50 entries each.
// It needs about 1 GB in the temporary folder.
//
//     build/bench/recall_scale

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>
#include <unistd.h>

#include "memory/keeper.hpp"
#include "memory/recall.hpp"
#include "memory/sqlite_store.hpp"

namespace tine::bench {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int entries_per_user = 50;
constexpr std::array populations{1000, 100'000};
constexpr std::size_t samples = 5000;

std::string user_name(std::size_t number) {
  return fmt::format("user{:06}", number);
}

void add_user(const memory::Context& context, const std::string& user) {
  for (int i = 0; i < entries_per_user; ++i) {
    EntryRow entry{.user = user,
                   .key = fmt::format("dislike:brand:brand_{:02}", i),
                   .hard = i % 2 == 0,
                   .text = fmt::format("Dislikes brand {}", i),
                   .quote = fmt::format("I have never liked brand {}", i),
                   .keywords = {fmt::format("brand {}", i)},
                   .at_ms = context.now - i};
    context.rows.put(entry);
  }
  NoteRow topic{.user = user, .text = "headphones; minds price", .at_ms = context.now};
  MessageRow message{.user = user, .session = 1, .at_ms = context.now, .text = "find headphones"};
  context.rows.put(topic);
  context.rows.put(message);
}

memory::Keeper populate(const fs::path& file, int users) {
  constexpr int users_per_transaction = 1000;
  memory::Keeper keeper(memory::sqlite_store(file, std::chrono::seconds(1)), {}, {},
                        std::chrono::system_clock::now);
  for (int first = 0; first < users; first += users_per_transaction) {
    keeper.write("ann", [first](const memory::Context& context) {
      for (int i = 0; i < users_per_transaction; ++i) add_user(context, user_name(first + i));
    });
  }
  return keeper;
}

void report(const fs::path& folder) {
  const std::array keepers{populate(folder / "few.db", populations[0]),
                           populate(folder / "many.db", populations[1])};
  std::array<std::vector<double>, populations.size()> times_us;
  std::mt19937 random(1);
  // Interleaved, so that whatever else the machine does weighs on both.
  for (std::size_t sample = 0; sample < samples * populations.size(); ++sample) {
    const std::size_t which = sample % populations.size();
    const std::string user = user_name(random() % populations[which]);
    const auto start = Clock::now();
    const memory::Recall recalled = keepers[which].read(memory::recall, user, 0);
    times_us[which].push_back(
        std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    if (recalled.entries.size() != entries_per_user) {
      throw std::runtime_error("entries are missing");
    }
  }
  for (std::size_t which = 0; which < populations.size(); ++which) {
    auto& times = times_us[which];
    std::ranges::sort(times);
    fmt::print("{:>7} users: median {:.0f} µs, p99 {:.0f} µs, {:.2f}x\n", populations[which],
               times[samples / 2], times[samples * 99 / 100],
               times[samples / 2] / times_us[0][samples / 2]);
  }
}

}  // namespace
}  // namespace tine::bench

int main() {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("tine-bench-{}", getpid());
  int status = 0;
  try {
    std::filesystem::create_directory(folder);
    tine::bench::report(folder);
  } catch (const std::exception& cause) {
    fmt::print(stderr, "recall_scale: {}\n", cause.what());
    status = 1;
  }
  std::filesystem::remove_all(folder);
  return status;
}
