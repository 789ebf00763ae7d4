#pragma once

#include <cstdio>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>

#include "actors/jobs/site.hpp"

namespace tine::jobs {

/// Puts references in the place of a row's files, and their bytes in `data`. Throws `bad_input`.
void take_row_files(Json& demand, const Site& site, const JobOptions& options,
                    const std::filesystem::path& folder, FileData& data);

/// A job's input, read once and checked. The rows wait in a temporary file, as a shard's lines.
class Intake {
 public:
  /// Throws `bad_input` for bad rows, naming each, unless they are to be skipped.
  Intake(const Site& site, const Rows& rows, const JobOptions& options);

  std::size_t size() const { return known_.size(); }
  /// Whatever the order of the rows.
  std::string digest() const;

  /// Whether the input has exactly this row. If so, `each_unclaimed` passes it over.
  bool claim(std::string_view line);
  void forget_claims();
  void each_unclaimed(const std::function<void(std::string_view line)>& use);

 private:
  struct Known {
    std::uint64_t digest = 0;
    std::uint32_t line = 0;
    bool is_claimed = false;
  };

  /// Returns why not, if it is a bad row.
  std::optional<std::string> add(JobRow row, std::size_t number);

  const Site& site_;
  const JobOptions& options_;
  std::filesystem::path folder_;
  std::optional<Schema> schema_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_;
  boost::unordered_flat_map<std::uint64_t, Known> known_;  ///< By the digest of the key.
  std::uint64_t sum_ = 0;
  std::set<std::string> unseen_columns_{options_.attach.begin(), options_.attach.end()};
};

}  // namespace tine::jobs
