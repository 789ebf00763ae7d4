#include "actors/live/file_shelf.hpp"

#include "protocols/base64.hpp"

namespace tine::live {

void FileShelf::keep(Journal& journal, const FileData& files) {
  for (const auto& [id, base64] : files) {
    if (journal.keep_file(id, from_base64(base64).value())) continue;
    const std::scoped_lock lock(mutex_);
    unkept_[id] = base64;
  }
}

FileData FileShelf::fetch(const Journal& journal, const std::vector<FileRef>& files) const {
  FileData data;
  for (const FileRef& file : files) {
    if (const auto bytes = journal.file(file.id)) data[file.id] = to_base64(*bytes);
    const std::scoped_lock lock(mutex_);
    if (const auto found = unkept_.find(file.id); found != unkept_.end()) data.insert(*found);
  }
  return data;
}

}  // namespace tine::live
