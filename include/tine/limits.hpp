#pragma once

namespace tine {

/// Guards that hold whatever the model does.
struct Limits {
  int depth = 1;                   ///< Levels of executors below the main agent.
  int fork_rounds = 1;             ///< Dispatches by one agent in one turn.
  int fork_width = 16;             ///< Executors of one dispatch that run at once; the rest queue.
  int demands = 256;               ///< Demands in one dispatch.
  int executor_steps = 6;          ///< Model calls by one executor.
  double executor_timeout_s = 90;  ///< Time in a queue does not count.
  int executor_searches = 2;       ///< Calls by one executor to each tool that is a search.
  int turn_steps = 8;              ///< Model calls by the main agent and the merge in one turn.
  double turn_timeout_s = 300;
  int turn_tokens = 0;   ///< Input and output of all a turn's agents. 0: no limit.
  double turn_cost = 0;  ///< Likewise, at the provider's prices.
  int calls_per_reply = 32;
  bool reuse_repeated_calls = true;        ///< Answer a repeated read-only call without running it.
  int request_bytes = 32 * 1024;           ///< The user's text.
  int result_bytes = 32 * 1024;            ///< One tool's or executor's result.
  int dispatch_result_bytes = 256 * 1024;  ///< All that the model is shown of one dispatch.
  int turns_in_flight = 4096;
  int queued_tools = 16384;  ///< Blocking calls that wait for a thread.
  int reply_retries =
      2;  ///< Replies of one agent that are sent back: empty, early or off the schema.
  int turn_executors = 0;  ///< In all of a turn's forks, at any depth, twins too. 0: no limit.
  int file_bytes = 20 * 1024 * 1024;  ///< One picture or PDF.
};

}  // namespace tine
