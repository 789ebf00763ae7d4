#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tine {

struct Passage {
  /// What an answer cites it by. From 1, always the same for a passage, and rising through a
  /// document.
  int number = 0;
  std::string source;
  std::string version;
  std::string valid_from;  ///< A date, or empty.
  std::string valid_until;
  std::string text;
  double score = 0;  ///< From 0 to 1, for the query.
};

/// What an application's answers must rest on.
struct Documents {
  /// Up to `limit` passages. It may block, and run on several threads at once.
  std::function<std::vector<Passage>(const std::string& query, std::size_t limit)> search;
  double min_score = 0.3;
  int search_tokens = 0;  ///< The most that one search returns. 0: it follows from the window.
  std::string no_basis;   ///< Said when nothing was retrieved. Empty: in English or Chinese.
  std::string version;    ///< Of the collection, for the trace.
};

/// Indexes text and Markdown files, and folders of them, by their words. Throws `bad_setting`,
/// naming the file, if one cannot be read.
Documents load_documents(const std::vector<std::filesystem::path>& paths);

}  // namespace tine
