#pragma once

#include <compare>
#include <memory>
#include <string>
#include <string_view>

namespace tine {

/// An agent's place in its session. As text, "2" is the root of turn 2, "2/1/0" the first executor
/// of its first fork round, "2/1/0~1" a second attempt at that demand, and "2/1/merge" the merge.
class AgentId {
 public:
  /// A root is a turn's main agent, or a run of the curator.
  enum class Kind { root, executor, merge };
  /// The later attempts at a demand: beside one that lags, and on the main model after a failure.
  static constexpr int twin = 1;
  static constexpr int escalation = 2;

  AgentId() = default;
  static AgentId of_turn(int turn);
  /// Throws `storage` if it is none.
  static AgentId parse(std::string_view text);

  AgentId executor(int round, int index, int attempt = 0) const;
  AgentId merge(int round) const;

  Kind kind() const;
  int turn() const;
  /// Levels below the root.
  int depth() const;

  /// These are not for a root.
  const AgentId& parent() const;
  int round() const;
  int index() const;
  int attempt() const;

  /// Whether it calls the executors' own model, if they have one.
  bool has_executor_model() const { return kind() == Kind::executor && attempt() != escalation; }

  const std::string& text() const;

  bool operator==(const AgentId& other) const { return text() == other.text(); }
  std::strong_ordering operator<=>(const AgentId& other) const { return text() <=> other.text(); }

 private:
  struct Place;
  explicit AgentId(Place place);
  const Place& place() const;

  std::shared_ptr<const Place> place_;
};

}  // namespace tine
