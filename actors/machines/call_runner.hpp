#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "actors/machines/call_gate.hpp"
#include "actors/machines/outbox.hpp"

namespace tine {

/// What came of the calls in one reply.
struct CallsDone {
  /// Extended by the reply and, unless it forked, by its results.
  History history;
  std::optional<OpenResults> open;    ///< If it forked.
  std::optional<Draft> draft;         ///< If it called a tool that ends its work.
  std::string repeated;               ///< A tool that was asked what it had been asked before.
  std::optional<ToolCall> last_word;  ///< The call that gave the draft.
  std::optional<Error> rejection;     ///< If such a call came too early or missed its schema.
  std::vector<LimitReached> limits;   ///< For which calls were refused.
  std::string cut_write;  ///< The tool with side effects that was given up while it ran.
  bool has_refused_dispatch = false;  ///< Whose work was therefore not done.
};

/// Runs the calls of an agent's replies, and gives each call exactly one result, in call order.
/// Nothing starts until the application has validated the calls that it wants to.
/// Planning calls go first, one by one, so that the others see their state. Reads run side by side.
/// A call with side effects waits for all before it, and all after it wait for it. All the
/// approvals of a reply are asked for together, and may come in any order.
class CallRunner {
 public:
  CallRunner(const Rulebook& rulebook, int depth) : rulebook_(rulebook), gate_(rulebook, depth) {}

  /// The runtime's own calls count against no limit.
  void begin(History history, Message reply, bool is_models, Outbox& out);
  /// The program's demands stand in the history as a dispatch call, whether or not the model has
  /// that tool.
  void begin_fork(History history, const std::vector<Json>& demands, Outbox& out);
  void finish_tool(const ToolFinished& event, Outbox& out);
  void take_decision(const Decided& event, Outbox& out);
  /// False if the event is another hook's.
  bool take_validation(const HookReturned& event, Outbox& out);

  /// The demands of the reply's dispatch calls, once it is their turn. The caller forks.
  std::vector<Value> take_demands();
  History history_for_forks() const;
  /// With the session's state, which only code may give.
  Value with_state(Json demand) const;
  void finish_dispatch(Outbox& out);

  /// Answers the calls that wait or run with `reason`. A fork that has begun is not its to end.
  /// False if there were none.
  bool abort(const Error& reason, bool spares_writes, Outbox& out);

  bool done() const;
  CallsDone take();

  CallGate& gate() { return gate_; }
  const CallGate& gate() const { return gate_; }
  CallScope& scope() { return scope_; }
  const CallScope& scope() const { return scope_; }
  const std::vector<std::string>& tasks() const { return tasks_; }
  bool has_written() const { return has_written_; }

 private:
  enum class State { validating, waiting, asking, running, done };

  struct Slot {
    ToolCall call;
    AdmittedCall admitted;
    State state = State::waiting;
    std::optional<EffectId> approval;
    bool was_edited = false;
    std::optional<EffectId> run;
    Message result;
    std::optional<EffectId> validation;
  };

  /// The reply in hand.
  struct Reply {
    Message message;
    bool is_models = true;
    std::vector<Slot> slots;
    std::vector<Value> demands;
    Slot* dispatch = nullptr;
    Slot* last_word = nullptr;
    CallsDone outcome;
  };

  std::span<Slot> slots() const { return reply_ ? reply_->slots : std::span<Slot>(); }
  void admit(Slot& slot, std::size_t position, Outbox& out);
  static void validate(Slot& slot, Outbox& out);
  void turn_down(Slot& slot, const Error& error);
  void start_waiting(Outbox& out);
  void ask_for_approvals(Outbox& out);

  void hold_back_after_refusal();
  void start(Slot& slot, Outbox& out);
  void start_tool(Slot& slot, Outbox& out);
  void add_demands(Slot& slot);
  void add_draft(Slot& slot);
  void share_with_reads(const Message& stored);
  Slot* first(ToolKind kind, State state);
  void refuse(Slot& slot, const Error& error, std::string_view limit = "");

  const Rulebook& rulebook_;
  CallGate gate_;
  CallScope scope_;
  std::vector<std::string> tasks_;
  std::map<std::string, EarlierRead> reads_;  ///< By tool and arguments.
  bool has_written_ = false;

  std::set<std::string> told_refusals_;
  std::unique_ptr<Reply> reply_;  ///< Null between replies, which is most of an agent's life.
};

}  // namespace tine
