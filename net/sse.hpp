#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tine::net {

/// Cuts a stream of server-sent events into their data, wherever the reads happened to end.
class SseParser {
 public:
  /// May change the data, which is cleared afterwards.
  using Sink = std::function<void(std::string& data)>;

  void feed(std::string_view bytes, const Sink& on_data);

  /// Delivers a last event that lacks only its blank line. Half a line is dropped.
  void finish(const Sink& on_data) { take_line("", on_data); }

 private:
  void take_line(std::string_view line, const Sink& on_data);

  std::string partial_line_;
  std::string data_;
  bool has_begun_ = false;
};

}  // namespace tine::net
