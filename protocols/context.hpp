#pragma once

// What a trace records of the window.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include "tine/context.hpp"
#include "tine/message.hpp"

namespace tine {

inline constexpr std::string_view fetch_tool = "fetch_original";
inline constexpr std::string_view documents_tool = "search_documents";

BOOST_DESCRIBE_ENUM(Evictable, passages, finished_work, small_talk, refetchable)
BOOST_DESCRIBE_STRUCT(Shares, (), (instructions, tools, memory, history, material, slack, output))
BOOST_DESCRIBE_STRUCT(ContextOptions, (),
                      (window_tokens, shares, evict_at_percent, evict_order, keep_turns))

struct ContextPolicy {
  ContextOptions options;
  std::string compaction_prompt;
  std::vector<std::string> pinned_tools;
  bool has_documents = false;
  std::string no_basis;
};

/// Why a request does not extend the one before.
struct Rewrite {
  History before;  ///< Through this, the trace keeps every original.
  /// Estimated tokens, by `Evictable`, "compacted" and "cut".
  std::map<std::string, std::int64_t> removed;
};

/// Estimated tokens.
struct PartSizes {
  std::int64_t instructions = 0;
  std::int64_t tools = 0;
  std::int64_t memory = 0;
  std::int64_t history = 0;
  std::int64_t material = 0;
};

/// What the host notes of a model call, and no machine reads.
struct RequestFacts {
  std::string version;  ///< Of the prompt, the assembler, the memory and the documents.
  PartSizes tokens;
  std::vector<int> cited;  ///< By the reply.
};

}  // namespace tine
