#pragma once

#include <filesystem>

#include "actors/machines/rulebook.hpp"

namespace tine::jobs {

/// A job's output file. The store has the truth, so each run writes the file anew, and no kill can
/// leave a row in it twice. Of several processes with one file, one writes at a time.
class Output {
 public:
  /// Throws `bad_input` unless it could be written. Nothing in it is changed yet.
  Output(std::filesystem::path file, const Rulebook& rules);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Empties it. False if another process has it; rows are then dropped.
  bool take();
  bool is_taken() const { return is_taken_; }
  void add(std::string_view row_line);
  void flush();

 private:
  void add_csv(std::string_view row_line);

  std::filesystem::path path_;
  int file_ = -1;
  bool is_taken_ = false;
  bool is_csv_ = false;
  bool has_data_ = false;             ///< The application's, such as a shop's offers.
  std::vector<std::string> members_;  ///< Of a typed result: a column each.
  std::string unwritten_;
};

}  // namespace tine::jobs
