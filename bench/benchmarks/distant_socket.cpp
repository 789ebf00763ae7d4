#include "bench/benchmarks/distant_socket.hpp"

#include <array>
#include <deque>
#include <map>
#include <thread>
#include <vector>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace tine::bench {
namespace {

using Clock = std::chrono::steady_clock;

struct DelayedBytes {
  Clock::time_point due;
  int to = 0;
  std::string bytes;  ///< None at the end of the connection.
};

int open_socket(const std::filesystem::path& path, decltype(&::connect) attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  const int descriptor = ::socket(AF_UNIX, SOCK_STREAM, 0);
  if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::runtime_error("cannot use the socket " + path.string());
  return descriptor;
}

[[noreturn]] void carry(int listener, const std::filesystem::path& far,
                        std::chrono::microseconds delay) {
  ::prctl(PR_SET_TIMERSLACK, 1);
  std::map<int, int> other_end;
  std::deque<DelayedBytes> on_the_way;
  for (std::array<char, 65536> buffer{};;) {
    std::vector<pollfd> sockets{{listener, POLLIN}};
    for (const auto& [from, to] : other_end) sockets.push_back({from, POLLIN});
    const std::chrono::nanoseconds rest =
        on_the_way.empty() ? delay : on_the_way.front().due - Clock::now();
    const timespec wait{0, std::max<std::int64_t>(rest.count(), 0)};
    ::ppoll(sockets.data(), sockets.size(), on_the_way.empty() ? nullptr : &wait, nullptr);
    for (const pollfd& socket : sockets) {
      if (socket.revents == 0) continue;
      if (socket.fd == listener) {
        const int client = ::accept(listener, nullptr, nullptr);
        const int server = other_end[client] = open_socket(far, &::connect);
        other_end[server] = client;
        continue;
      }
      const ssize_t count = std::max<ssize_t>(::read(socket.fd, buffer.data(), buffer.size()), 0);
      on_the_way.push_back(
          {Clock::now() + delay, other_end[socket.fd], std::string(buffer.data(), count)});
      if (count == 0) other_end.erase(socket.fd);
    }
    for (; !on_the_way.empty() && on_the_way.front().due <= Clock::now(); on_the_way.pop_front()) {
      const auto& [due, to, bytes] = on_the_way.front();
      bytes.empty() ? ::shutdown(to, SHUT_RDWR)
                    : ::send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }
  }
}

}  // namespace

void serve_at_a_distance(const std::filesystem::path& near, const std::filesystem::path& far,
                         std::chrono::microseconds delay) {
  std::filesystem::remove(near);
  const int listener = open_socket(near, &::bind);
  ::listen(listener, SOMAXCONN);
  std::thread(carry, listener, far, delay).detach();
}

}  // namespace tine::bench
