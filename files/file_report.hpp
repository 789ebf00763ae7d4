#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tine {

/// What was made of one file. Its errors and notices name the file.
class FileReport {
 public:
  struct Fault {
    std::size_t line = 0;
    std::string reason;
  };

  /// All are counted, and the first thousand kept.
  struct Rows {
    std::size_t count = 0;
    std::vector<Fault> first;
  };

  explicit FileReport(const std::filesystem::path& path,
                      std::function<void(std::string)> notice = {});

  [[noreturn]] void fail(std::string_view cause) const;

  /// Says each thing once.
  void assume(std::string_view text);
  void skip(std::size_t line, std::string_view reason);
  /// For a row that was kept.
  void warn(std::size_t line, std::string_view reason);
  /// Counts the rows that got no notice of their own.
  void finish() const;

  std::string file;
  std::string format;
  std::map<std::string, std::string> columns;  ///< The header used for each field.
  std::vector<std::string> assumptions;
  Rows skipped;
  Rows warnings;
  std::size_t items = 0;
  std::size_t defaults = 0;  ///< How often a value that the file left out was assumed.

 private:
  void add(Rows& rows, std::size_t line, std::string_view verb, std::string_view reason);
  void tell(std::string_view text) const;

  std::function<void(std::string)> notice_;
};

}  // namespace tine
