#pragma once

#include <mutex>

#include "protocols/files.hpp"
#include "tine/journal.hpp"

namespace tine::live {

/// A turn's way to its session's pictures and PDFs. It blocks, and any thread may use it.
class FileShelf {
 public:
  void keep(Journal& journal, const FileData& files);
  /// Those that are still there.
  FileData fetch(const Journal& journal, const std::vector<FileRef>& files) const;

 private:
  mutable std::mutex mutex_;
  FileData unkept_;  ///< By a journal that keeps no files.
};

}  // namespace tine::live
