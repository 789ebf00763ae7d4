#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "files/csv.hpp"
#include "files/file_report.hpp"

namespace tine {

struct Sheet {
  std::string name;
  RowReader rows;  ///< All have one width.
};

/// A file's text or, of an xlsx file, its visible sheets that are not empty.
struct FileContent {
  /// Gives the text of a cell that is no date, from its value and its format, such as "0.00 €".
  using Speller =
      std::function<std::string(std::string value, bool is_number, std::string_view format)>;

  /// A zip of one file is read as that file. An empty `encoding` is found out.
  FileContent(const std::filesystem::path& file, const std::string& encoding, const Speller& spell,
              FileReport& report);

  std::string text;
  std::vector<Sheet> sheets;
};

}  // namespace tine
