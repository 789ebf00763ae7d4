#pragma once

#include <mutex>
#include <optional>

#include "server/http.hpp"
#include "tine/turn.hpp"

namespace tine::server {

struct TurnEvent {
  std::string_view type;
  std::string data;  ///< A JSON object.
};

inline constexpr std::string_view started_event = "started";
inline constexpr std::string_view text_event = "text";
inline constexpr std::string_view final_event = "finished";

/// The error of a turn that goes on at the server's next start, or on another replica.
inline constexpr std::string_view restarting_code = "restarting";

/// A turn's result as a client gets it.
Json served_result(const std::string& turn, const TurnResult& result);

/// The events of one turn, kept once for all its readers. Any thread may use it.
class EventLog {
 public:
  EventLog(std::string turn, std::string session);

  const std::string& turn() const { return turn_; }
  const std::string& session() const { return session_; }
  /// Another log of the same turn, as after a restart, has another.
  const std::string& stamp() const { return stamp_; }

  void add(const Progress& progress);
  /// Only the first counts, and nothing follows it.
  void finish(const TurnResult& result);
  bool ends_with(const TurnResult& result) const;
  std::size_t bytes() const;

  /// Some of those from that position on.
  std::vector<TurnEvent> read(std::size_t position) const;
  /// Null until it has finished.
  Json result() const;

  /// Calls `wake` once there is an event at `position`. Null takes a reader's call back.
  void wait(const void* reader, std::size_t position, net::Task wake);

 private:
  void push(std::string_view type, const Json& data);

  const std::string turn_, session_, stamp_;
  mutable std::mutex mutex_;
  std::vector<TurnEvent> events_;
  std::size_t bytes_ = 0;
  bool has_text_ = false;
  std::map<const void*, net::Task> waiting_;
};

/// The frames that an event becomes, each as its lines without an id. It sees every event in order.
using Renderer = std::function<std::vector<std::string>(const TurnEvent& event)>;

/// Server-sent events, from after the request's Last-Event-ID. `held` lasts as long as the reader.
Response stream_of(const std::shared_ptr<EventLog>& log, const Request& request, Renderer render,
                   std::shared_ptr<void> held = {});

/// Waits for the turn's end, without a thread.
Response response_at_end(const std::shared_ptr<EventLog>& log,
                         std::function<Response(const Json& result)> respond,
                         std::shared_ptr<void> held = {});

}  // namespace tine::server
