#include "protocols/agent_id.hpp"

#include <charconv>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine {

struct AgentId::Place {
  std::string text;
  Kind kind = Kind::root;
  int turn = 0;
  int depth = 0;
  AgentId parent;
  int round = 0;
  int index = 0;
  int attempt = 0;
};

AgentId::AgentId(Place place) : place_(std::make_shared<const Place>(std::move(place))) {}

AgentId AgentId::of_turn(int turn) {
  return AgentId(Place{std::to_string(turn), Kind::root, turn});
}

AgentId AgentId::parse(std::string_view text) {
  constexpr int deepest = 1000;
  std::string_view rest = text;
  const auto take = [&](std::string_view start) {
    const bool is_there = rest.starts_with(start);
    if (is_there) rest.remove_prefix(start.size());
    return is_there;
  };
  const auto number = [&] {
    int value = 0;
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), value).ptr - rest.begin());
    return value;
  };
  AgentId id = of_turn(number());
  while (id.depth() < deepest && take("/")) {
    const int round = number();
    if (take("/merge")) {
      id = id.merge(round);
    } else if (take("/")) {
      const int index = number();
      id = id.executor(round, index, take("~") ? number() : 0);
    }
  }
  if (id.text() != text) throw Exception(ErrorCode::storage, one_line(text) + " is no agent's id");
  return id;
}

AgentId AgentId::executor(int round, int index, int attempt) const {
  std::string name = fmt::format("{}/{}/{}", text(), round, index);
  if (attempt > 0) name += fmt::format("~{}", attempt);
  return AgentId(
      Place{std::move(name), Kind::executor, turn(), depth() + 1, *this, round, index, attempt});
}

AgentId AgentId::merge(int round) const {
  return AgentId(Place{fmt::format("{}/{}/merge", text(), round), Kind::merge, turn(), depth() + 1,
                       *this, round});
}

const AgentId::Place& AgentId::place() const {
  static const Place nowhere;
  return place_ ? *place_ : nowhere;
}

AgentId::Kind AgentId::kind() const {
  return place().kind;
}

int AgentId::turn() const {
  return place().turn;
}

int AgentId::depth() const {
  return place().depth;
}

const AgentId& AgentId::parent() const {
  return place().parent;
}

int AgentId::round() const {
  return place().round;
}

int AgentId::index() const {
  return place().index;
}

int AgentId::attempt() const {
  return place().attempt;
}

const std::string& AgentId::text() const {
  return place().text;
}

}  // namespace tine
