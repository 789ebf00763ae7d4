#include "tools/mcp/channel.hpp"

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::mcp {
namespace {

constexpr int method_not_found_code = -32601;
constexpr int max_junk_warnings = 3;

/// The top level of a message that nests too deeply to be read, so that its call can fail at once.
Json envelope_of(const std::string& text) {
  const auto is_shallow = [](int depth, Json::parse_event_t event, const Json&) {
    using Event = Json::parse_event_t;
    return depth == 0 ||
           (depth == 1 && event != Event::object_start && event != Event::array_start);
  };
  return text.starts_with('{') ? Json::parse(text, is_shallow, /*allow_exceptions=*/false) : Json();
}

Json notification(std::string_view method, Json params = Json::object()) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

/// This client declares no capabilities, so a ping is all that a server may ask of it.
Json response_to(const Json& id, const std::string& method) {
  if (method == "ping") return {{"jsonrpc", "2.0"}, {"id", id}, {"result", Json::object()}};
  const Json error{{"code", method_not_found_code}, {"message", "This client only calls tools."}};
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", error}};
}

}  // namespace

Json client_info() {
  return {{"name", "tine"}, {"version", TINE_VERSION}};
}

Reply failed_reply(Json rpc_error) {
  const std::string text = text_member(rpc_error, "message");
  const bool turned_away = member(rpc_error, "code") == unsupported_version_code;
  return {.error = Error{ErrorCode::tool_failed, text.empty() ? dump_json(rpc_error) : text},
          .rpc_error = std::move(rpc_error),
          .turned_away = turned_away};
}

Channel::Id Channel::request(Request request, OnReply on_reply) {
  if (version_for(request.method) == current_version) {
    request.params["_meta"] = {{"io.modelcontextprotocol/protocolVersion", current_version},
                               {"io.modelcontextprotocol/clientInfo", client_info()},
                               {"io.modelcontextprotocol/clientCapabilities", Json::object()}};
  }
  const Id id = ++last_id_;
  Json message = notification(request.method, std::move(request.params));
  message["id"] = id;
  open_[id] = {std::move(on_reply)};
  send_request(id, message, request);
  return id;
}

void Channel::forget(Id id) {
  if (open_.erase(id) > 0) drop(id);
}

void Channel::cancel(Id id) {
  // In the current revision, closing an HTTP response says it all.
  if (awaits(id) && (setup_.is_process() || !is_current()))
    send_one_way(notification("notifications/cancelled", {{"requestId", id}}), {});
  forget(id);
}

void Channel::adopt(std::string version, net::Task on_ready) {
  version_ = std::move(version);
  if (is_current()) return later(std::move(on_ready));
  send_one_way(notification("notifications/initialized"), std::move(on_ready));
}

std::string_view Channel::version_for(std::string_view method) const {
  if (method == discover_method) return current_version;
  return method == initialize_method ? std::string_view() : version_;
}

bool Channel::awaits(Id id) const {
  const auto found = open_.find(id);
  return found != open_.end() && !found->second.settled;
}

void Channel::settle(Id id, Reply reply) {
  if (!awaits(id)) return;
  open_[id].settled = true;
  later([this, id, reply = std::make_shared<Reply>(std::move(reply))] {
    if (const auto open = open_.extract(id)) open.mapped().on_reply(std::move(*reply));
  });
}

void Channel::receive(std::string text) {
  if (trim(text).empty()) return;
  text = to_utf8(std::move(text));
  std::optional<Json> parsed = parse_json(text);
  Json message = parsed ? std::move(*parsed) : envelope_of(text);
  if (message.contains("jsonrpc")) return take_message(std::move(message));
  // Revision 2025-03-26 allows batches.
  if (message.is_array() && !message.empty() && message.front().contains("jsonrpc")) {
    for (Json& part : message) take_message(std::move(part));
  } else if (junk_messages_ < max_junk_warnings) {
    ++junk_messages_;
    setup_.log(LogLevel::warning, "skipped output that is no MCP message: " + text);
  }
}

void Channel::take_message(Json message) {
  const std::string method = text_member(message, "method");
  const Json id = member(message, "id");
  if (method.empty()) {
    if (id.is_number_integer()) take_response(id.get<Id>(), std::move(message));
  } else if (id.is_null()) {
    take_notification(method, member(message, "params"));
  } else {
    send_one_way(response_to(id, method), {});
  }
}

void Channel::take_response(Id id, Json message) {
  if (member(message, "error").is_object()) return settle(id, failed_reply(message["error"]));
  if (member(message, "result").is_object())
    return settle(id, {.result = std::move(message["result"])});
  settle(id, {.error = Error{ErrorCode::bad_reply, "its reply is malformed or nests too deeply"}});
}

void Channel::take_notification(const std::string& method, const Json& params) const {
  if (method == "notifications/tools/list_changed") {
    setup_.log(LogLevel::info, "its tools have changed; the agent keeps those that it began with");
  } else if (method == "notifications/message") {
    const Json& data = member(params, "data");
    setup_.log(LogLevel::info, data.is_string() ? data.get<std::string>() : dump_json(data));
  }
}

}  // namespace tine::mcp
