#pragma once

// What the terminal shows. Results go to standard output, all else to standard error.

#include "protocols/result_json.hpp"
#include "tine/runtime.hpp"

namespace tine::cli {

/// Writes and flushes one line. Throws if standard output takes no more.
void print_line(std::string_view text);

/// Returns the exit status for success.
int print_json(const Json& json);

/// Shows each executor's steps as they happen, one line each, under the executor's number.
Listener show_progress(std::string heading);

/// The answer, and its error on standard error.
void print_result(const TurnResult& result, const std::string& provider, bool as_json);

/// Tokens, cached share and cost; "" if no tokens were counted.
std::string describe_usage(const Usage& usage);

/// Puts a question on standard error. While it is open, progress and notices wait, so that they
/// neither push it off the screen nor pass for a part of it.
class OpenQuestion {
 public:
  explicit OpenQuestion(const std::string& text);
  OpenQuestion(const OpenQuestion&) = delete;
  OpenQuestion& operator=(const OpenQuestion&) = delete;
  ~OpenQuestion();
};

/// Redraws the last line of a terminal's standard error. "" clears it, and so does any other line.
void show_status(const std::string& line);

/// One whole line on standard error.
void print_to_stderr(const std::string& text);

void print_notice(const std::string& line);
void print_error(const Error& error);

}  // namespace tine::cli
