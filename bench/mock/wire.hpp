#pragma once

// The server's side of the three formats.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bench/mock/body.hpp"
#include "bench/mock/server.hpp"
#include "tine/json.hpp"

namespace tine::bench {

/// Builds a request from its messages, and throws for what a real server refuses: an unpaired call,
/// a repeated id, arguments that are no JSON, more than four cache markers.
class RequestBuilder {
 public:
  explicit RequestBuilder(const RequestBody& body);

  /// `content` is a string or a list of parts.
  void add_system(const Json& content);
  void add_text(Role role, const Json& content);
  /// Takes apart again what Chat Completions had to join, or fill in, for its roles to alternate.
  void add_chat_user(const Json& content);
  /// True if `part` is a picture or a PDF.
  bool add_file(const Json& part);
  /// Joins the assistant's message, or starts one.
  void add_call(ToolCall call);
  void add_result(const std::string& call_id, const Json& content, bool is_error = false);
  /// Notes a marker on the latest message, if `part` has one.
  void look_for_marker(const Json& part);

  MockRequest finish();

 private:
  std::string read_content(const Json& content);
  void require_results() const;

  MockRequest request_;
  std::vector<Message> messages_;
  std::map<std::string, std::string> open_calls_;
  std::set<std::string> used_ids_;
};

struct MockFormat {
  void (*read)(const Json& body, RequestBuilder& request);
  /// Server-sent events. The first half holds the first token.
  std::vector<std::string> (*stream)(const Message& reply, const Usage& usage);
  Json (*whole)(const Message& reply, const Usage& usage);
};

extern const MockFormat chat_format;
extern const MockFormat responses_format;
extern const MockFormat anthropic_format;

/// The text as 17 JSON strings, some of them empty.
std::vector<std::string> cut_up(std::string_view text);

/// An event that is named after its `type`.
std::string named_event(const Json& event);

}  // namespace tine::bench
