#include "net/sse.hpp"

#include <utility>

namespace tine::net {

void SseParser::feed(std::string_view bytes, const Sink& on_data) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    const std::string_view rest_of_line = bytes.substr(0, end);
    take_line(partial_line_.empty() ? rest_of_line : partial_line_.append(rest_of_line), on_data);
    partial_line_.clear();
    bytes.remove_prefix(end + 1);
  }
  partial_line_ += bytes;
}

void SseParser::take_line(std::string_view line, const Sink& on_data) {
  constexpr std::string_view data_field = "data:";
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (!std::exchange(has_begun_, true) && line.starts_with(byte_order_mark))
    line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty() && !data_.empty()) {
    on_data(data_);
    data_.clear();
  } else if (line.starts_with(data_field)) {
    line.remove_prefix(data_field.size());
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (!data_.empty()) data_ += '\n';
    data_ += line;
  }
}

}  // namespace tine::net
