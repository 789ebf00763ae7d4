#pragma once

#include <filesystem>
#include <memory>

#include "tine/journal.hpp"

namespace tine::trace {

/// A store in which an earlier version may have left traces that have no session's row.
class StrayFinder {
 public:
  virtual ~StrayFinder() = default;
  /// The sessions of at least those traces of the user.
  virtual std::vector<std::string> strays_of(const std::string& user) = 0;
};

/// Any id gives a plain name within the folder, and different ids give different names.
std::string file_name(std::string_view session);

/// Where the pictures and PDFs of the trace in that file are.
std::filesystem::path files_folder(std::filesystem::path trace);

/// One file for each session in `folder`, private to the user. Throws `storage` if the folder
/// cannot be made.
std::unique_ptr<JournalStore> file_journals(const std::filesystem::path& folder);

/// Any file, as far as it has been written by now. It takes no lock. Throws `storage`.
std::unique_ptr<const Journal> peek_at_file(const std::filesystem::path& file);

/// Keeps named sessions for as long as the store lives, and others for their one turn.
std::unique_ptr<JournalStore> memory_journals();

}  // namespace tine::trace
