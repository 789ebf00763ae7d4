#include "shop/import/catalog_store.hpp"

#include <fstream>
#include <random>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory/sqlite.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/image.hpp"
#include "shop/import/item_reader.hpp"
#include "tine/error.hpp"

namespace tine::shop {
namespace {

namespace fs = std::filesystem;
using memory::Database;

constexpr std::int64_t application_id = 0x54696e43;  // "TinC"
constexpr std::int64_t schema_version = 2;

/// Long enough for another import to finish.
constexpr std::chrono::minutes lock_wait{5};

const std::string& item_columns() {
  static const std::string names = fmt::format("{}", fmt::join(stored_fields, ", "));
  return names;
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

bool sync_file(const fs::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_synced = descriptor >= 0 && ::fsync(descriptor) == 0;
  if (descriptor >= 0) ::close(descriptor);
  return is_synced;
}

}  // namespace

/// Closing it undoes a change that was not committed.
class CatalogStore::Connection {
 public:
  explicit Connection(const CatalogStore& store)
      : lexicon_(*store.lexicon_),
        index_file_(store.index_file()),
        database_(store.folder_ / "catalog.db", lock_wait) {
    if (stored_version() == schema_version) return;
    database_.enable_wal();
    database_.execute("BEGIN IMMEDIATE");
    if (stored_version() == 1)
      database_.execute(
          "ALTER TABLE items ADD attributes TEXT DEFAULT ''; PRAGMA user_version = 2");
    // `numbered_in` names the file of an item whose id is only its row's number.
    if (stored_version() == 0) {
      database_.execute(fmt::format(
          "CREATE TABLE items ({} TEXT, numbered_in TEXT, revision INT, UNIQUE (id)) STRICT;"
          "CREATE TABLE catalog (revision INT) STRICT; INSERT INTO catalog VALUES (0);"
          "PRAGMA application_id = {}; PRAGMA user_version = {}",
          fmt::join(stored_fields, " TEXT, "), application_id, schema_version));
    }
    database_.execute("COMMIT");
  }

  template <class... Arguments>
  std::int64_t number(std::string_view sql, const Arguments&... arguments) {
    Database::Query query = database_.query(sql);
    (query.bind(arguments), ...);
    return query.step() ? query.number(0).value_or(0) : 0;
  }

  Database::Query query(std::string_view sql) { return database_.query(sql); }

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

  void each_item(const std::string& platform, const std::function<void(Item)>& use) {
    Database::Query rows =
        query("SELECT " + item_columns() + " FROM items WHERE ?1 IN ('', platform) ORDER BY rowid");
    for (rows.bind(platform); rows.step();) {
      StoredItem stored;
      for (int column = 0; std::string& text : stored) text = rows.text(column++);
      use(from_stored(std::move(stored)));
    }
  }

  void put(Item item, const std::string& numbered_in, std::int64_t revision) {
    static const std::string sql = fmt::format(
        "INSERT INTO items ({0}, numbered_in, revision) VALUES ({1}?, ?) ON CONFLICT (id) DO "
        "UPDATE SET ({0}, numbered_in, "
        "revision) = (excluded.{2}, excluded.numbered_in, excluded.revision)",
        item_columns(), replace_all(std::string(stored_fields.size(), '?'), "?", "?, "),
        fmt::join(stored_fields, ", excluded."));
    Database::Query insert = query(sql);
    for (const std::string& text : to_stored(std::move(item))) insert.bind(text);
    insert.bind(numbered_in);
    insert.bind(revision);
    insert.step();
  }

  /// After a kill between the rename and the commit, the revisions differ and the image is made
  /// again.
  void commit(std::int64_t revision) {
    number("UPDATE catalog SET revision = ?", revision);
    const fs::path draft = index_file_.string() + ".new";
    std::ofstream out(draft, std::ios::binary);
    ImageWriter writer(out, lexicon_);
    each_item("", [&](Item item) { writer.add(std::move(item)); });
    writer.finish(revision);
    out.close();
    std::error_code problem;
    if (out && sync_file(draft)) fs::rename(draft, index_file_, problem);
    if (!out || fs::exists(draft, problem)) {
      fs::remove(draft, problem);
      throw Exception(ErrorCode::storage,
                      "cannot write " + index_file_.string() + "; the disk may be full");
    }
    database_.execute("COMMIT");
  }

 private:
  /// 0 for an empty database.
  std::int64_t stored_version() {
    if (number("SELECT count(*) FROM sqlite_schema") == 0) return 0;
    if (number("PRAGMA application_id") != application_id)
      database_.refuse("is not a catalogue of Tine's");
    const auto version = number("PRAGMA user_version");
    if (version < 1 || version > schema_version) {
      database_.refuse(fmt::format("has version {}, and this build reads {}; use a newer Tine",
                                   version, schema_version));
    }
    return version;
  }

  const Lexicon& lexicon_;
  fs::path index_file_;
  Database database_;
};

bool CatalogStore::exists() const {
  std::error_code ignored;
  return fs::exists(folder_ / "catalog.db", ignored);
}

CatalogStore::Import CatalogStore::import(const std::vector<fs::path>& files, ReadOptions options,
                                          bool replace) const {
  options.lexicon = lexicon_;
  std::error_code problem;
  if (fs::create_directories(folder_, problem))
    fs::permissions(folder_, fs::perms::owner_all, problem);
  if (problem)
    throw Exception(ErrorCode::storage,
                    fmt::format("cannot create {}: {}", folder_.string(), problem.message()));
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
      if (is_numbered && !replace &&
          connection.number("SELECT numbered_in != ? FROM items WHERE id = ?", name, item.id) !=
              0) {
        item.id.insert(item.platform.size() + 1, name + '-');
      }
      connection.put(std::move(item), is_numbered ? name : "", revision);
    }));
    read += import.files.back().items;
  }
  const std::size_t most = connection.size();
  import.added = most - before;
  import.updated = read - import.added;
  for (const auto& [platform, name] : numbered) {
    connection.number("DELETE FROM items WHERE platform = ? AND numbered_in = ? AND revision != ?",
                      platform, name, revision);
  }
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

std::size_t CatalogStore::remove(const std::vector<std::string>& names) const {
  if (!exists()) throw Exception(ErrorCode::bad_input, "no catalogue has been imported");
  Connection connection(*this);
  const std::int64_t revision = connection.begin();
  const std::size_t before = connection.size();
  for (const std::string& name : names) {
    if (connection.number("SELECT 1 FROM items WHERE id = ?1 OR platform = ?1", name) == 0) {
      throw Exception(ErrorCode::bad_input, "there is no platform or item " + one_line(name));
    }
  }
  for (const std::string& name : names)
    connection.number("DELETE FROM items WHERE id = ?1 OR platform = ?1", name);
  if (names.empty()) connection.number("DELETE FROM items");
  const std::size_t removed = before - connection.size();
  connection.commit(revision);
  return removed;
}

Catalog CatalogStore::open() const {
  if (!exists()) return {std::vector<Item>(), lexicon_};
  Connection connection(*this);
  if (connection.revision() == 0) return {std::vector<Item>(), lexicon_};
  std::optional<Image> image = connection.current_image();
  if (!image) {
    // An import may be about to commit, so the image is looked at again under the lock.
    connection.begin();
    if (!connection.current_image()) connection.commit(connection.revision());
    image = map_image(index_file(), *lexicon_);
  }
  if (!image) throw Exception(ErrorCode::storage, "cannot read " + index_file().string());
  return {std::move(*image), lexicon_};
}

void CatalogStore::each_item(const std::string& platform,
                             const std::function<void(Item)>& use) const {
  if (exists()) Connection(*this).each_item(platform, use);
}

Json CatalogStore::stats() const {
  Json stats{{"items", 0}, {"platforms", Json::array()}};
  if (!exists()) return stats;
  Connection connection(*this);
  Database::Query rows = connection.query(
      "SELECT platform, count(*), sum(price != ''), json_group_array(DISTINCT currency) FROM items "
      "GROUP BY platform");
  while (rows.step()) {
    stats["items"] = stats["items"].get<std::int64_t>() + *rows.number(1);
    stats["platforms"].push_back({{"platform", rows.text(0)},
                                  {"items", *rows.number(1)},
                                  {"priced", *rows.number(2)},
                                  {"currencies", Json::parse(rows.text(3))}});
  }
  return stats;
}

}  // namespace tine::shop
