#pragma once

#include <cstdint>
#include <string>

#include "tine/cluster.hpp"

namespace tine::remote {

struct NodeAddress {
  std::string host;
  std::uint16_t port = 0;
};

/// Reads HOST:PORT. Throws `bad_setting` unless the options suit it, since CAF would only find a
/// bad certificate when a peer connects, and then end the process.
NodeAddress checked_address(const std::string& text, const ClusterOptions& options);

}  // namespace tine::remote
