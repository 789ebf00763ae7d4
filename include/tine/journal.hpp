#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tine {

/// The bytes of one session's trace, locked for one writer. Failures throw `storage`.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Names it in messages and results; empty if it has no lasting place.
  virtual std::string location() const = 0;

  virtual std::uint64_t size() const = 0;
  /// Returns fewer bytes only at the end.
  virtual std::string read(std::uint64_t position, std::size_t bytes) const = 0;
  /// Survives a kill once it returns.
  virtual void append(std::string_view bytes) = 0;
  virtual void truncate(std::uint64_t size) = 0;
  /// Makes what was appended survive a power cut. May run beside `append`, on another thread.
  virtual void sync() = 0;

  /// A mark that its last turn was reported as failed, so that nobody resumes it unasked. It is set
  /// after a write has failed, so it must need no space. Without it, such a turn `may_go_on`.
  virtual void set_failed(bool /*has_failed*/) noexcept {}
  virtual bool has_failed() const { return false; }

  /// Keeps a picture or a PDF beside the trace, safe from a power cut, until the trace is erased.
  /// `id` is hexadecimal. Both may run on any thread. False: it keeps no files, and they then last
  /// for their turn alone.
  virtual bool keep_file(const std::string& /*id*/, std::string_view /*bytes*/) { return false; }
  virtual std::optional<std::string> file(const std::string& /*id*/) const { return std::nullopt; }
};

/// Any thread may use it.
class JournalStore {
 public:
  virtual ~JournalStore() = default;

  /// Opens or creates a session's journal. Throws `session_busy` while another writer holds it.
  /// `named` tells whether the caller chose the id and so may come back to it.
  virtual std::unique_ptr<Journal> open(const std::string& session, bool named) = 0;

  /// For reading beside its writer. Null if there is none.
  virtual std::unique_ptr<const Journal> peek(const std::string& session) = 0;

  virtual void erase(const std::string& session) = 0;

  /// The sessions whose journals were last written before that time.
  virtual std::vector<std::string> idle_since(std::int64_t unix_ms) = 0;
};

}  // namespace tine
