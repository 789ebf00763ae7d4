#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tine/error.hpp"
#include "tine/file.hpp"
#include "tine/fork.hpp"
#include "tine/json.hpp"
#include "tine/message.hpp"

namespace tine {

enum class ForkStatus { found, not_found, failed, timed_out, cancelled };
enum class TurnStatus { answered, partial, not_found, needs_input, failed, needs_approval };

std::string_view to_string(ForkStatus status);
std::string_view to_string(TurnStatus status);

struct Fork;

/// What an executor came back with.
struct Finding {
  ForkStatus status = ForkStatus::found;
  Value result;                ///< Shown to the model.
  Value data;                  ///< For the application and its listeners only.
  std::optional<Error> error;  ///< Set unless the status is found or not_found.
  Value partial;               ///< What it had gathered, if a limit stopped it.
  std::vector<Fork> forks;     ///< Its own executors.
  /// The join set it aside: it was cancelled, not good or not the best. Neither its result nor its
  /// error counts.
  bool lost = false;
  std::optional<double> score;  ///< Its votes or its number, in a join for the best.
};

struct Fork {
  int index = 0;
  Value demand;
  Finding finding;
};

struct Answer {
  TurnStatus status = TurnStatus::answered;
  std::string text;
  Value items;  ///< An array of cards to show in order, or null.
  /// The passages that `text` cites, as {"n", "source", "version", "valid_from", …}; or null.
  Value sources;
  Value output;  ///< Meets `Application::output_schema`; or null.
};

/// A limit that changed what an agent of the turn did.
struct LimitReached {
  /// A member of `Limits`, "budget" for tokens and cost, "window_tokens" or "demand_schema".
  std::string limit;
  std::string message;
};

/// Secrets for one turn's tools, by name. They are never traced or shown to the model: a value of 8
/// bytes or more that a tool returns or throws becomes "[redacted]".
using Credentials = std::map<std::string, std::string>;

struct TurnRequest {
  std::string text;
  std::string session;  ///< Continues or opens this session. Empty: a new one with a random id.
  std::string user;
  std::string id;  ///< The caller's own, to find the turn in the traces by.
  Credentials credentials;
  bool pinned = false;  ///< The turn is never evicted or compacted.

  /// The user's own name for this request. For a day, a repeat gets the same turn, in any process.
  std::string key;
  /// What a repeat must have in common, or else it is refused. Empty: its session and its text.
  std::string fingerprint;
  /// What the user and the assistant have said elsewhere. Only a new session takes it.
  std::vector<Message> earlier;
  /// The turn starts with this fork, and no model plans it. `text` may then be empty.
  std::optional<ForkRequest> fork;
  std::vector<File> files;  ///< An executor gets those that its demand names.
  /// The caller's W3C trace context. The turn's spans go under it; one that is not valid is
  /// ignored.
  std::string traceparent;
};

/// A call that waits for its approval.
struct PendingCall {
  std::string id;  ///< Unique in its session.
  std::string tool;
  Value arguments;
};

struct Decision {
  std::string call;  ///< The id of a `PendingCall`.
  bool approved = false;
  Value arguments;     ///< If set, an approved call runs with these in place of its own.
  std::string reason;  ///< For a denial. The model reads it.
};

struct TurnResult {
  Answer answer;
  std::optional<Error> error;  ///< Set if the status is failed.
  std::vector<Fork> forks;
  Usage usage;
  std::string session;
  std::string trace;  ///< The trace's file or its place in a store; empty with neither.
  /// The turn that a crash had cut short and that was finished first. The user has yet to see it.
  std::shared_ptr<const TurnResult> resumed;
  std::vector<LimitReached> limits;  ///< Each once.
  std::vector<PendingCall> pending;  ///< Set if the status is needs_approval.
  /// Set beside an error if the turn was interrupted, not ended: it may yet be resumed, here or in
  /// another process. Repeat its key to learn how it ends.
  bool may_go_on = false;
};

/// Something that happened during a turn. More kinds may be added.
struct Progress {
  enum class Kind {
    fork_started,   ///< `fork` holds the index and the demand.
    fork_finished,  ///< `fork` is complete.
    tool_called,    ///< `text` is the tool's name.
    merging,
    text,    ///< The next piece of the answer's text.
    notice,  ///< `text` says why the model's answer was replaced.
    limit,   ///< `text` says which limit was reached.

    // The rest come only with `RuntimeOptions::detailed_events`.
    agent_text,      ///< The next piece of what any agent's model writes, unchecked.
    model_called,    ///< `text` is the model's name.
    model_retried,   ///< `error` says why. The agent's text starts again.
    model_finished,  ///< `result` is {"text", "calls"}, or `error` is set.
    tool_finished,   ///< `text` is the tool's name; `result` or `error` is set.
    agent_failed,    ///< `error` says why.
  };

  Kind kind = Kind::text;
  std::string agent;  ///< Within the session: "1" is a turn's main agent, "1/1/0" an executor.
  std::string text;
  std::optional<Fork> fork;
  Value arguments;  ///< Of the tool that was called.
  std::string session;
  std::string call;  ///< The same in all events of one call of a model or a tool, within its agent.
  Value result;
  std::optional<Error> error;
  std::optional<Usage> usage;  ///< Of a model call that has finished.
  double seconds = 0;          ///< That a finished call took.
};

/// {"kind", "session", "agent"}, and those of its other members that are set.
Json event_json(const Progress& event);

}  // namespace tine
