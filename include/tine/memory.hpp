#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// What a memory is about, under one name in every language.
struct Subject {
  std::string category;               ///< Such as "material".
  std::string slug;                   ///< Such as "plastic".
  std::vector<std::string> keywords;  ///< How users say it.
};

/// An application's part in long-term memory. Its functions run on several threads.
struct MemoryPolicy {
  std::string guidance;                 ///< Tells the curator's model what is worth keeping.
  std::vector<std::string> dimensions;  ///< Of the user's profile, such as "price_sensitivity".
  /// Knows some subjects by any of their words, and then overrules the model's key and keywords.
  std::function<std::optional<Subject>(const std::string& word)> subject_of;
  /// One name for each scope, such as "shoes" for 鞋.
  std::function<std::string(const std::string& scope)> scope_of;
  /// Takes what the user had forgotten out of an open session's state.
  std::function<void(Json& state, const std::vector<std::string>& keywords)> forget_in_state;
};

struct MemoryOptions {
  bool curate = true;  ///< False leaves the curator's work queued for another runtime.
  double session_ttl_s = 24 * 3600;  ///< A session that is idle for this long expires.
  double idle_s = 600;               ///< An open session that is idle for this long is curated.
  double retry_s = 30;               ///< After the curator failed; it doubles with each failure.
  double lock_wait_s = 5;            ///< For a database that another program holds.
  double half_life_days = 90;        ///< Of an entry's weight.
  int recall_tokens = 3800;
  int entries = 500;      ///< For one user. Beyond it the lightest soft entry gives way.
  int layer_batch = 20;   ///< Topics, or themes, that are clustered together.
  int profile_step = 10;  ///< The most that a score from 0 to 100 moves at once.
  double waiting_ttl_s = 30 * 24 * 3600;  ///< Of a session that waits for an answer or approval.
};

/// What a user states outright, as opposed to what the curator learns.
struct Statement {
  std::string key;  ///< like, dislike, fact or agreement, then :category:english_slug.
  std::string text;
  bool hard = true;
  std::vector<std::string> keywords;
  std::vector<std::string> scope;  ///< Empty: it holds for everything.
};

struct SessionEnd {
  std::string session;
  std::string user;
  bool expired = false;
};

}  // namespace tine
