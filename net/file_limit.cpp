#include "net/file_limit.hpp"

#include <sys/resource.h>

namespace tine::net {

std::int64_t raise_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return static_cast<std::int64_t>(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max
                                                                          : limit.rlim_cur);
}

}  // namespace tine::net
