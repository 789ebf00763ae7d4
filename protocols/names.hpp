#pragma once

// The names of the public enumerations and of a join's parts, as they appear in traces and JSON.

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include "tine/application.hpp"
#include "tine/error.hpp"
#include "tine/turn.hpp"

namespace tine {

BOOST_DESCRIBE_ENUM(ErrorCode, bad_input, bad_setting, unreachable, tls, unauthorized, rate_limited,
                    provider, bad_reply, timed_out, cancelled, limit, refused, unknown_tool,
                    tool_failed, rejected, overloaded, session_busy, storage, internal, no_credit,
                    unknown_model, context_too_long, budget, invalid_result, key_reused)
BOOST_DESCRIBE_ENUM(Role, user, assistant, tool)
BOOST_DESCRIBE_ENUM(Part::Kind, text, fact, result, note)
BOOST_DESCRIBE_ENUM(Required, nothing, search, fork)
BOOST_DESCRIBE_ENUM(ForkMode, fresh, inherit)
BOOST_DESCRIBE_ENUM(Join::Best, none, vote, highest, lowest)
BOOST_DESCRIBE_ENUM(Callers, everyone, main_agent, executors)
BOOST_DESCRIBE_ENUM(ForkStatus, found, not_found, failed, timed_out, cancelled)
BOOST_DESCRIBE_ENUM(TurnStatus, answered, partial, not_found, needs_input, failed, needs_approval)
BOOST_DESCRIBE_ENUM(Progress::Kind, fork_started, fork_finished, tool_called, merging, text, notice,
                    limit, agent_text, model_called, model_retried, model_finished, tool_finished,
                    agent_failed)

BOOST_DESCRIBE_STRUCT(Join, (), (first, deadline_s, stop_on_failure, schema, good, best, by))
BOOST_DESCRIBE_STRUCT(ForkRequest, (), (demands, join, mode, hedge, width, summarise))

}  // namespace tine
