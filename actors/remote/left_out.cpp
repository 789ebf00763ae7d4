// Stands in for wire.cpp with -DTINE_WORKERS=OFF.

#include "actors/remote/wire.hpp"

namespace tine::remote {
namespace {

[[noreturn]] void left_out() {
  throw Exception(ErrorCode::bad_setting,
                  "there are no workers: this Tine was built with -DTINE_WORKERS=OFF");
}

}  // namespace

// clang-format off
// NOLINTBEGIN(performance-unnecessary-value-param)
WorkerListener::WorkerListener(const ClusterOptions&, OnHello) { left_out(); }
Uplink::Uplink(const std::string&, const ClusterOptions&, Handlers) { left_out(); }
// NOLINTEND(performance-unnecessary-value-param)
// clang-format on

}  // namespace tine::remote
