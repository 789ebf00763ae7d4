#pragma once

#include <functional>
#include <optional>

#include "tine/error.hpp"
#include "tine/journal.hpp"
#include "tine/store.hpp"

namespace tine::trace {

/// A journal on another machine, held by a lease that may be lost. An event loop cannot wait for
/// the network, so `append` only gathers bytes.
class SharedJournal : public Journal {
 public:
  using Stored = std::function<void(std::optional<Error>)>;

  /// Calls `on_stored`, from any thread, once all that was appended is on disk. With `releases`,
  /// the lease ends in the same write.
  virtual void store(bool releases, Stored on_stored) = 0;

  /// False if the session has another owner by now, or was erased. It asks within `rows` if it can.
  virtual bool has_lease(Transaction& rows) = 0;
};

}  // namespace tine::trace
