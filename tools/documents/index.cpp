#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include <fmt/format.h>

#include "memory/sqlite.hpp"
#include "protocols/digest.hpp"
#include "protocols/tokens.hpp"
#include "tools/documents/passages.hpp"
#include "tools/documents/terms.hpp"

namespace tine {
namespace {

/// A long question is judged by its weightiest terms, so that its chatter does not count against a
/// passage.
constexpr std::size_t terms_that_count = 5;
constexpr std::size_t max_query_terms = 200;

/// FTS5 stems and finds the terms. Its own rank has no fixed scale, which a floor needs, so the
/// score is the share of the query's terms that a passage has, each weighed by its rarity.
class Index {
 public:
  explicit Index(std::vector<Passage> passages) : passages_(std::move(passages)) {
    database_.execute(
        "CREATE VIRTUAL TABLE passage USING fts5(terms, content='', tokenize='porter unicode61');"
        "BEGIN");
    for (const Passage& passage : passages_) {
      auto insert = database_.query("INSERT INTO passage(rowid, terms) VALUES (?, ?)");
      insert.bind(passage.number);
      insert.bind(fmt::to_string(fmt::join(tools::terms_of(passage.text), " ")));
      insert.step();
    }
    database_.execute("COMMIT");
  }

  std::vector<Passage> search(const std::string& query, std::size_t limit) {
    std::vector<std::string> terms = tools::terms_of(query);
    terms.resize(std::min(terms.size(), max_query_terms));
    std::map<std::int64_t, double> sums;
    std::vector<double> weights;
    for (const std::string& term : terms) {
      const std::vector<std::int64_t> numbers = passages_with(term);
      weights.push_back(numbers.empty() ? weight_of_unknown(term) : weight_of(numbers.size()));
      for (const std::int64_t number : numbers) sums[number] += weights.back();
    }
    std::ranges::sort(weights, std::greater());
    weights.resize(terms_that_count);
    const double full = std::accumulate(weights.begin(), weights.end(), 0.0);

    std::vector<std::pair<std::int64_t, double>> best(std::min(limit, sums.size()));
    std::ranges::partial_sort_copy(sums, best, [](const auto& a, const auto& b) {
      return std::pair(-a.second, a.first) < std::pair(-b.second, b.first);
    });
    std::vector<Passage> found;
    for (const auto& [number, sum] : best)
      found.emplace_back(passages_.at(number - 1)).score = sum / std::max(full, best[0].second);
    return found;
  }

 private:
  double weight_of(std::size_t holders) const {
    return std::log(1 + (static_cast<double>(passages_.size()) / static_cast<double>(holders)));
  }

  /// An order's number says nothing of the topic, and half of all pairs of Chinese characters are
  /// no word.
  double weight_of_unknown(const std::string& term) const {
    if (term.find_first_of("0123456789") != std::string::npos) return 0;
    return weight_of(1) * (has_chinese(term) ? 0.5 : 1);
  }

  std::vector<std::int64_t> passages_with(const std::string& term) {
    const std::scoped_lock lock(mutex_);
    auto query = database_.query("SELECT rowid FROM passage WHERE passage MATCH ?");
    query.bind('"' + term + '"');  // A term holds no quote.
    std::vector<std::int64_t> numbers;
    while (query.step()) numbers.push_back(query.number(0).value_or(0));
    return numbers;
  }

  const std::vector<Passage> passages_;
  std::mutex mutex_;
  memory::Database database_{":memory:", {}};
};

}  // namespace

Documents load_documents(const std::vector<std::filesystem::path>& paths) {
  std::vector<Passage> passages = tools::read_passages(paths);
  std::uint64_t sum = 0;
  for (const Passage& passage : passages) {
    for (const std::string* text : {&passage.source, &passage.version, &passage.valid_from,
                                    &passage.valid_until, &passage.text})
      sum = digest(*text, sum);
  }
  return {.search = std::bind_front(&Index::search, std::make_shared<Index>(std::move(passages))),
          .version = fmt::format("{:08x}", sum >> 32)};
}

}  // namespace tine
