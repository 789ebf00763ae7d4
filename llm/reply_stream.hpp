#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "llm/event_frame.hpp"
#include "llm/failure.hpp"
#include "llm/profile.hpp"
#include "net/sse.hpp"
#include "tine/message.hpp"

namespace tine::llm {

/// simdjson's buffers, which the streams of one loop share.
class ChunkParser {
 public:
  ChunkParser();
  ChunkParser(const ChunkParser&) = delete;
  ChunkParser& operator=(const ChunkParser&) = delete;
  ~ChunkParser();

 private:
  friend class ReplyStream;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

class Assembly;

/// Assembles the body of a reply in the profile's format, streamed or whole, into a message.
class ReplyStream {
 public:
  /// The references must outlive it.
  ReplyStream(ChunkParser& parser, const Profile& profile, const RequestSettings& settings,
              bool is_event_stream);
  ReplyStream(const ReplyStream&) = delete;
  ReplyStream& operator=(const ReplyStream&) = delete;
  ~ReplyStream();

  /// Returns the text of the answer that these bytes added, valid until the next call.
  std::string_view feed(std::string_view bytes);

  /// The reply was asked to run into its cap, so that is no failure.
  void expect_cut() { expects_cut_ = true; }

  /// True after the stream's last event or an error.
  bool ended() const;

  /// True from the first token on. A status of 200 alone does not say that a model is at work.
  bool has_output() const;

  /// True once the model has stopped, though its counts may be still to come.
  bool has_stopped() const;

  /// Call at the end of the body. A reply that was cut off is a failure, so its calls never run.
  std::variant<Message, Failure> finish(const Prefix& prefix);

  Usage usage() const;

  /// On something odd that `finish` found, or "".
  const std::string& note() const { return note_; }

 private:
  void take(std::string& data);
  std::optional<Failure> check_ending();

  ChunkParser& parser_;
  const Profile& profile_;
  const RequestSettings& settings_;
  std::unique_ptr<Assembly> assembly_;
  std::optional<net::SseParser> events_;
  EventFrame frame_;
  std::string whole_body_;
  std::optional<Failure> failure_;
  std::size_t given_ = 0;
  bool expects_cut_ = false;
  std::string note_;
};

}  // namespace tine::llm
