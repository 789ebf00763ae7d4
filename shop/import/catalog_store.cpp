#include "shop/import/catalog_store.hpp"

#include <fstream>
#include <random>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shop/import/item_reader.hpp"
#include "tine/sqlite.hpp"

namespace tine::shop {
namespace {

constexpr std::int64_t application_id = 0x54696e43;  // "TinC"
constexpr std::int64_t schema_version = 2;

/// Long enough for another import to finish.
constexpr std::chrono::minutes lock_wait{5};

template <class Value>
Value take_cell(SqliteFile::Cells& row, std::size_t column) {
  auto* value = std::get_if<Value>(&row.at(column));
  return value != nullptr ? std::move(*value) : Value();
}

std::optional<Image> map_image(const fs::path& file, const Lexicon& lexicon) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(::lseek(descriptor, 0, SEEK_END));
  void* bytes = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  ::close(descriptor);
  if (bytes == MAP_FAILED) return std::nullopt;
  return Image::open({static_cast<const char*>(bytes), size},
                     {bytes, [size](void* mapped) { ::munmap(mapped, size); }}, lexicon);
}

}  // namespace

void replace_file(const fs::path& file, const fs::path& draft, const Write& write) {
  std::ofstream out(draft, std::ios::binary);
  write(out);
  out.close();
  const int descriptor = ::open(draft.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_written = out && descriptor >= 0 && ::fsync(descriptor) == 0;
  if (descriptor >= 0) ::close(descriptor);
  if (is_written && ::rename(draft.c_str(), file.c_str()) == 0) return;
  ::unlink(draft.c_str());
  fail(ErrorCode::storage, "cannot write {}; the disk may be full", file.string());
}

/// Closing it undoes a change that was not committed.
class CatalogStore::Connection {
 public:
  explicit Connection(const CatalogStore& store)
      : lexicon_(*store.lexicon_),
        index_file_(store.index_file()),
        file_(store.folder_ / "catalog.db"),
        database_(file_, lock_wait) {
    if (stored_version() == schema_version) return;
    database_.enable_wal();
    database_.execute("BEGIN IMMEDIATE");
    if (stored_version() == 1)
      database_.execute(
          "ALTER TABLE items ADD attributes TEXT DEFAULT ''; PRAGMA user_version = 2");
    // `numbered_in` names the file of an item whose id is only its row's number.
    if (stored_version() == 0)
      database_.execute(fmt::format(
          "CREATE TABLE items ({} TEXT, numbered_in TEXT, revision INT, UNIQUE (id)) STRICT;"
          "CREATE TABLE catalog (revision INT) STRICT; INSERT INTO catalog VALUES (0);"
          "PRAGMA application_id = {}; PRAGMA user_version = {}",
          joined(stored_fields, " TEXT, "), application_id, schema_version));
    database_.execute("COMMIT");
  }

  std::int64_t number(std::string_view sql, const auto&... arguments) {
    std::int64_t found = 0;
    database_.run(sql, SqliteFile::Cells{arguments...},
                  [&](SqliteFile::Cells row) { found = take_cell<std::int64_t>(row, 0); });
    return found;
  }

  Json platforms() {
    Json list = Json::array();
    database_.run(
        "SELECT json_object('platform', platform, 'items', count(*), 'priced', sum(price != ''), "
        "'currencies', json_group_array(DISTINCT currency)) FROM items GROUP BY platform",
        {}, [&](auto row) { list.push_back(Json::parse(take_cell<std::string>(row, 0))); });
    return list;
  }

  std::int64_t revision() { return number("SELECT revision FROM catalog"); }
  std::size_t size() { return number("SELECT count(*) FROM items"); }

  /// Empty if it is not that of the stored items.
  std::optional<Image> current_image() {
    auto image = map_image(index_file_, lexicon_);
    return image && std::cmp_equal(image->revision(), revision()) ? std::move(image) : std::nullopt;
  }

  /// Returns the revision that the change will have.
  std::int64_t begin() {
    database_.execute("PRAGMA cache_size = -65536; BEGIN IMMEDIATE");
    std::random_device random;
    return (std::int64_t{random() >> 1} << 32) | random();
  }

  void each_item(const std::string& platform, const UseItem& use) {
    const auto sql = fmt::format("SELECT {} FROM items WHERE ?1 IN ('', platform) ORDER BY rowid",
                                 joined(stored_fields, ", "));
    database_.run(sql, {platform}, [&](SqliteFile::Cells row) {
      StoredItem stored;
      for (std::size_t at = 0; std::string& text : stored) text = take_cell<std::string>(row, at++);
      use(from_stored(std::move(stored)));
    });
  }

  void put(Item item, const std::string& numbered_in, std::int64_t revision) {
    static const std::string sql = fmt::format(
        "INSERT INTO items ({0}, numbered_in, revision) VALUES ({1}?, ?) ON CONFLICT (id) DO "
        "UPDATE SET ({0}, numbered_in, revision) = (excluded.{2}, excluded.numbered_in, "
        "excluded.revision)",
        joined(stored_fields, ", "), joined(Texts(stored_fields.size(), "?, "), ""),
        joined(stored_fields, ", excluded."));
    SqliteFile::Cells row;
    for (std::string& text : to_stored(std::move(item))) row.emplace_back(std::move(text));
    row.insert(row.end(), {numbered_in, revision});
    database_.run(sql, row);
  }

  /// A kill between the rename and the commit leaves two revisions, so the image is made again.
  void commit(std::int64_t revision) {
    number("UPDATE catalog SET revision = ?", revision);
    replace_file(index_file_, index_file_.string() + ".new", [&](std::ostream& out) {
      write_image(out, std::bind_front(&Connection::each_item, this, ""), lexicon_, revision);
    });
    database_.execute("COMMIT");
  }

 private:
  /// 0 for an empty database.
  std::int64_t stored_version() {
    if (number("SELECT count(*) FROM sqlite_schema") == 0) return 0;
    if (number("PRAGMA application_id") != application_id)
      fail(ErrorCode::storage, "the database {} is not a catalogue of Tine's", file_.string());
    const auto version = number("PRAGMA user_version");
    if (version < 1 || version > schema_version)
      fail(ErrorCode::storage,
           "the database {} has version {}, and this build reads {}; use a newer Tine",
           file_.string(), version, schema_version);
    return version;
  }

  const Lexicon& lexicon_;
  fs::path index_file_;
  fs::path file_;
  SqliteFile database_;
};

CatalogStore::Import CatalogStore::import(const std::vector<fs::path>& files, ReadOptions options,
                                          bool replace) const {
  options.lexicon = lexicon_;
  std::error_code why;
  if (fs::create_directories(folder_, why)) fs::permissions(folder_, fs::perms::owner_all, why);
  if (why) fail(ErrorCode::storage, "cannot create {}: {}", folder_.string(), why.message());
  Connection connection(*this);
  const std::int64_t revision = connection.begin();
  const std::size_t before = connection.size();
  Import import;
  std::size_t read = 0;
  std::set<std::string> platforms;
  std::set<std::pair<std::string, std::string>> numbered;
  for (ItemReader reader(options); const fs::path& file : files) {
    const std::string name = one_line(file.stem().string());
    import.files.push_back(reader.read(file, [&](Item item, bool is_numbered) {
      platforms.insert(item.platform);
      if (is_numbered) numbered.emplace(item.platform, name);
      // Row 7 of this file is not the item that another file calls 7.
      const char* is_anothers = "SELECT numbered_in != ? FROM items WHERE id = ?";
      if (is_numbered && !replace && connection.number(is_anothers, name, item.id) != 0)
        item.id.insert(item.platform.size() + 1, name + '-');
      connection.put(std::move(item), is_numbered ? name : "", revision);
    }));
    read += import.files.back().items;
  }
  const std::size_t most = connection.size();
  import.added = most - before;
  import.updated = read - import.added;
  for (const auto& [platform, name] : numbered)
    connection.number("DELETE FROM items WHERE platform = ? AND numbered_in = ? AND revision != ?",
                      platform, name, revision);
  const std::string others =
      "FROM items WHERE revision != ? AND platform IN (SELECT value FROM json_each(?))";
  import.kept = connection.number((replace ? "DELETE " : "SELECT count(*) ") + others, revision,
                                  Json(platforms).dump());
  import.total = connection.size();
  import.removed = most - import.total;
  if (options.progress) options.progress(fmt::format("indexing {} items", import.total));
  connection.commit(revision);
  return import;
}

std::size_t CatalogStore::remove(const Texts& names) const {
  if (!exists()) fail(bad_input, "no catalogue has been imported");
  Connection connection(*this);
  const std::int64_t revision = connection.begin();
  const std::size_t before = connection.size();
  for (const std::string& name : names) {
    if (connection.number("SELECT 1 FROM items WHERE ?1 IN (id, platform) LIMIT 1", name) == 0)
      fail(bad_input, "there is no platform or item {}", one_line(name));
  }
  for (const auto& name : names)
    connection.number("DELETE FROM items WHERE id = ?1 OR platform = ?1", name);
  if (names.empty()) connection.number("DELETE FROM items");
  const std::size_t removed = before - connection.size();
  connection.commit(revision);
  return removed;
}

Catalog CatalogStore::open() const {
  if (!exists()) return {Items(), lexicon_};
  Connection connection(*this);
  if (connection.revision() == 0) return {Items(), lexicon_};
  std::optional<Image> image = connection.current_image();
  if (!image) {
    // An import may be about to commit, so the image is looked at again under the lock.
    connection.begin();
    if (!connection.current_image()) connection.commit(connection.revision());
    image = map_image(index_file(), *lexicon_);
  }
  if (!image) fail(ErrorCode::storage, "cannot read {}", index_file().string());
  return {std::move(*image), lexicon_};
}

void CatalogStore::each_item(const std::string& platform, const UseItem& use) const {
  if (exists()) Connection(*this).each_item(platform, use);
}

Json CatalogStore::stats() const {
  const Json platforms = exists() ? Connection(*this).platforms() : Json::array();
  std::size_t items = 0;
  for (const Json& platform : platforms) items += platform["items"].get<std::size_t>();
  return {{"items", items}, {"platforms", platforms}};
}

}  // namespace tine::shop
