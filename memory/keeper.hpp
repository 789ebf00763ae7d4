#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "memory/context.hpp"

namespace tine::memory {

/// Runs the functions of this folder, each in a transaction of its own. Any thread may use it.
class Keeper {
 public:
  using Clock = std::function<std::chrono::system_clock::time_point()>;

  Keeper(std::shared_ptr<Store> store, MemoryPolicy policy, MemoryOptions options, Clock clock,
         bool has_model = true)
      : store_(std::move(store)),
        policy_(std::move(policy)),
        options_(options),
        clock_(std::move(clock)),
        has_model_(has_model) {}

  /// These return `work(context, arguments...)`. A write changes only the rows of `owner`.
  template <class Work, class... Arguments>
  auto read(Work work, const Arguments&... arguments) const {
    return run([this](const Store::Work& all) { store_->read(all); }, work, arguments...);
  }

  template <class Work, class... Arguments>
  auto write(const std::string& owner, Work work, const Arguments&... arguments) const {
    return run([&](const Store::Work& all) { store_->write_for(owner, all); }, work, arguments...);
  }

  void scrub() const { store_->scrub(); }
  const Store& store() const { return *store_; }
  const MemoryOptions& options() const { return options_; }

  UnixMs now() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(clock_().time_since_epoch())
        .count();
  }

 private:
  template <class Transact, class Work, class... Arguments>
  auto run(Transact transact, Work& work, const Arguments&... arguments) const {
    const auto call = [&](Transaction& rows) {
      return work(Context{rows, policy_, options_, now(), has_model_}, arguments...);
    };
    using Result = std::invoke_result_t<decltype(call), Transaction&>;
    if constexpr (std::is_void_v<Result>) {
      transact(call);
    } else {
      Result result{};
      transact([&](Transaction& rows) { result = call(rows); });
      return result;
    }
  }

  std::shared_ptr<Store> store_;
  MemoryPolicy policy_;
  MemoryOptions options_;
  Clock clock_;
  bool has_model_;
};

}  // namespace tine::memory
