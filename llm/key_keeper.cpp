#include "llm/key_keeper.hpp"

#include <algorithm>
#include <utility>

#include "protocols/errors.hpp"
#include "protocols/text.hpp"

namespace tine::llm {

std::string KeyKeeper::key() const {
  const std::scoped_lock lock(mutex_);
  return std::chrono::steady_clock::now() < expires_ ? key_ : "";
}

void KeyKeeper::renew(const std::string& refused, Renewed on_done) {
  const std::scoped_lock lock(mutex_);
  if (key_ != refused && std::chrono::steady_clock::now() < expires_) return on_done(std::nullopt);
  waiting_.push_back(std::move(on_done));
  if (waiting_.size() == 1) thread_ = std::jthread([this] { ask_source(); });
}

void KeyKeeper::ask_source() {
  std::string key;
  std::optional<Error> failure;
  try {
    key = trim(source_());
    if (key.empty() ||
        std::ranges::any_of(key, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
      throw Exception(ErrorCode::unauthorized, "it gave nothing, or more than one line");
  } catch (...) {
    failure = {ErrorCode::unauthorized,
               "no key could be had: " +
                   to_error(std::current_exception(), ErrorCode::unauthorized).message};
  }
  const std::scoped_lock lock(mutex_);
  key_ = failure ? "" : std::move(key);
  expires_ = std::chrono::steady_clock::now() + std::chrono::minutes(failure ? 0 : 5);
  for (const Renewed& on_done : std::exchange(waiting_, {})) on_done(failure);
}

}  // namespace tine::llm
