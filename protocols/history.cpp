#include <xxhash.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"

namespace tine {
namespace {

/// Tool results are most of a history, and their text would be there twice.
std::shared_ptr<Message> stored(Message message) {
  constexpr std::size_t bytes_worth_sharing = 256;
  auto kept = std::make_shared<Message>(std::move(message));
  if (kept->parts.size() == 1 && kept->content.size() >= bytes_worth_sharing &&
      kept->parts.front().value.text() == kept->content)
    kept->parts.front().value = value_sharing({kept, &kept->content});
  return kept;
}

}  // namespace

std::uint64_t digest(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t digest(const Message& message) {
  std::uint64_t sum = (static_cast<std::uint64_t>(message.role) * 2) + (message.is_error ? 1 : 0);
  for (const auto* text : {&message.content, &message.call_id, &message.tool, &message.opaque}) {
    sum = digest(*text, sum);
  }
  for (const ToolCall& call : message.calls) {
    for (const auto* text : {&call.id, &call.name, &call.arguments, &call.opaque}) {
      sum = digest(*text, sum);
    }
  }
  for (const Part& part : message.parts) {
    if (has_hidden(part)) sum = digest(part.whole.text(), sum);
  }
  return sum;
}

struct History::Node {
  std::shared_ptr<Message> message;
  std::shared_ptr<const Node> previous;
  std::size_t size;
  std::uint64_t digest;

  // Unlinks in a loop, where the default would recurse once for each message.
  ~Node() {
    message->parts.clear();  // A part that shares its text keeps the message alive.
    for (auto node = std::move(previous); node.use_count() == 1;) {
      node = std::shared_ptr<const Node>(node->previous);
    }
  }
};

History History::with(Message message) const {
  const std::uint64_t chained = tine::digest("history", digest() ^ tine::digest(message));
  if (message.parts.empty()) message.parts = parts_in(message);
  auto node = std::make_shared<Node>(stored(std::move(message)));
  node->previous = last_;
  node->size = size() + 1;
  node->digest = chained;
  History longer;
  longer.last_ = std::move(node);
  return longer;
}

std::size_t History::size() const {
  return last_ ? last_->size : 0;
}

const Message& History::back() const {
  return *last_->message;
}

History History::without_last() const {
  History shorter;
  shorter.last_ = last_->previous;
  return shorter;
}

std::vector<const Message*> History::messages(std::size_t first) const {
  std::vector<const Message*> list(size() > first ? size() - first : 0);
  const Node* node = last_.get();
  for (auto slot = list.rbegin(); slot != list.rend(); ++slot, node = node->previous.get()) {
    *slot = node->message.get();
  }
  return list;
}

std::uint64_t History::digest() const {
  return last_ ? last_->digest : 0;
}

}  // namespace tine
