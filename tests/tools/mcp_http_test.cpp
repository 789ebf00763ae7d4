#include <future>
#include <mutex>

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "tests/support/raw_server.hpp"
#include "tests/tools/calling.hpp"
#include "tine/mcp.hpp"

namespace tine::test {
namespace {

struct Heard {
  bool has(const std::string& header) const { return contains(head, "\r\n" + header + "\r\n"); }
  std::string method() const { return text_member(body, "method"); }

  std::string head;
  Json body;
};

std::string response(int status, const std::string& body = "", const std::string& headers = "") {
  return "HTTP/1.1 " + std::to_string(status) + " X\r\nConnection: close\r\n" + headers +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string answer(const Heard& request, const Json& result) {
  return Json{{"jsonrpc", "2.0"}, {"id", request.body["id"]}, {"result", result}}.dump();
}

Json done() {
  return Json::parse(R"({"content": [{"type": "text", "text": "done"}]})");
}

/// A server of either revision, with a test's own answers to tool calls.
struct Site {
  void connect() {
    server.url = "http://127.0.0.1:" + std::to_string(site.port()) + "/mcp/?a=b";
    tools = mcp_tools({server});
  }

  Json call(const Json& arguments = Json::object(), const ToolContext& context = {}) const {
    return outcome(named(tools, "run"), arguments, context);
  }

  std::vector<Heard> heard(const std::string& part) {
    const std::scoped_lock lock(mutex);
    std::vector<Heard> found;
    for (const Heard& request : all) {
      if (request.method() == part || request.head.starts_with(part)) found.push_back(request);
    }
    return found;
  }

  void serve(Peer& peer) {
    const std::string bytes = peer.read_request();
    if (bytes.empty()) return;
    const std::size_t end = bytes.find("\r\n\r\n") + 2;
    const Heard request{bytes.substr(0, end), parse_json(bytes.substr(end)).value_or(nullptr)};
    {
      const std::scoped_lock lock(mutex);
      all.push_back(request);
    }
    const std::string method = request.method();
    if (method == "tools/call") return on_call(peer, request);
    if (method == "tools/list") {
      peer.write(response(200, answer(request, {{"tools", listed}})));
    } else if (method == "initialize") {
      peer.write(response(200, answer(request, {{"protocolVersion", "2025-11-25"}}),
                          "Mcp-Session-Id: s" + std::to_string(++sessions) + "\r\n"));
    } else if (method == "server/discover") {
      const Json versions{{"supportedVersions", Json::array({"2026-07-28"})}};
      peer.write(is_current ? response(200, answer(request, versions)) : response(400));
    } else {
      peer.write(response(bytes.starts_with("GET") ? 405 : 202));
    }
  }

  bool is_current = true;
  Json listed = Json::parse(R"([{"name": "run"}])");
  std::function<void(Peer&, const Heard&)> on_call = [](Peer& peer, const Heard& request) {
    peer.write(response(200, answer(request, done())));
  };
  int sessions = 0;
  std::mutex mutex;
  std::vector<Heard> all;
  RawServer site{[this](Peer& peer) { serve(peer); }};
  McpServer server{.name = "site", .restart_delay_s = 0.001};
  std::vector<Tool> tools;
};

constexpr std::string_view stream_head =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\nConnection: "
    "close\r\n\r\n";

}  // namespace

TEST_CASE_FIXTURE(Site, "the current revision mirrors the method, the name and marked arguments") {
  listed = Json::parse(R"([
      {"name": "run", "inputSchema": {"properties": {
          "region": {"type": "string", "x-mcp-header": "Region"},
          "absent": {"type": "string", "x-mcp-header": "Absent"},
          "in": {"properties": {"n": {"type": "integer", "x-mcp-header": "N"}}}}}},
      {"name": "bad", "inputSchema": {"properties": {"a": {"x-mcp-header": "A\r\nB"}}}},
      {"name": "worse", "inputSchema": {"properties": {"a": {"items": {"x-mcp-header": "A"}}}}}])");
  connect();
  CHECK(names_of(tools) == "run");
  CHECK(call({{"region", "line1\nline2"}, {"in", {{"n", -7}}}}) == "done");
  const Heard request = heard("tools/call").at(0);
  CHECK(request.head.starts_with("POST /mcp/?a=b "));
  for (const char* header :
       {"MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", "Mcp-Name: run",
        "Mcp-Param-Region: =?base64?bGluZTEKbGluZTI=?=", "Mcp-Param-N: -7"}) {
    CHECK_MESSAGE(request.has(header), std::string(header));
  }
  CHECK(!contains(request.head, "Absent"));
}

TEST_CASE_FIXTURE(Site, "an earlier session is echoed, renewed when it is lost, and ended") {
  is_current = false;
  on_call = [](Peer& peer, const Heard& request) {
    peer.write(request.has("Mcp-Session-Id: s1") ? response(404)
                                                 : response(200, answer(request, done())));
  };
  connect();
  CHECK(heard("tools/list").at(0).has("MCP-Protocol-Version: 2025-11-25"));
  CHECK(call() == "done");
  CHECK(heard("tools/call").size() == 2);
  CHECK(!contains(heard("initialize").at(1).head, "Mcp-Session-Id"));
  tools.clear();
  CHECK(heard("DELETE").at(0).has("Mcp-Session-Id: s2"));
}

TEST_CASE_FIXTURE(Site, "an event stream may hold junk and a ping before the result") {
  is_current = false;
  on_call = [](Peer& peer, const Heard& request) {
    peer.write(stream_head);
    peer.write(": hello\r\n\r\nid: 1\ndata:\n\ndata: junk\n\n");
    peer.write(
        "data: {\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\n\nevent: message\nda");
    peer.write("ta: " + answer(request, done()) + "\n\n");
  };
  connect();
  CHECK(call() == "done");
  tools.clear();
  CHECK(std::ranges::any_of(heard("POST"), [](const Heard& request) {
    return member(request.body, "id") == "p" && request.body.contains("result");
  }));
}

TEST_CASE_FIXTURE(Site, "a broken reply fails its call alone, which is not sent again") {
  server.message_bytes = 2000;
  on_call = [](Peer& peer, const Heard& request) {
    const Json& arguments = request.body["params"]["arguments"];
    peer.write(arguments.value("reply", response(200, answer(request, done()))));
  };
  connect();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "bad_reply: MCP server site: the call may or may not have taken effect"},
      {std::string(stream_head), "ended without an answer"},
      {response(200, "<html>"), "ended without an answer"},
      {response(200, std::string(3000, ' ')), "longer than 2000 bytes"},
      {response(503), "answered HTTP 503"},
      {response(307), "a redirect"},
      {response(429), "rate_limited"},
      {response(401), "unauthorized"}};
  for (const auto& [reply, error] : cases) {
    const std::string said = call({{"reply", reply}});
    CHECK_MESSAGE(contains(said, error), said);
    CHECK(call() == "done");
  }
  CHECK(heard("tools/call").size() == 2 * cases.size());
}

TEST_CASE_FIXTURE(Site, "cancelling closes the stream, and tells an earlier server in words") {
  SUBCASE("current") {}
  SUBCASE("earlier") {
    is_current = false;
  }
  std::stop_source stop;
  std::promise<void> closed;
  on_call = [&](Peer& peer, const Heard&) {
    peer.write(stream_head);
    stop.request_stop();
    peer.read_request();
    closed.set_value();
  };
  connect();
  CHECK(
      call(Json::object(), {.stop = stop.get_token()}).get<std::string>().starts_with("cancelled"));
  closed.get_future().wait();
  tools.clear();
  CHECK(heard("notifications/cancelled").size() == (is_current ? 0 : 1));
}

TEST_CASE_FIXTURE(Site, "each user's credential has its own session, and never comes back") {
  is_current = false;
  server.headers = {{"authorization", "Bearer service"}};
  server.turn_headers = {{"Authorization", "Bearer ${token}"}};
  on_call = [](Peer& peer, const Heard& request) {
    peer.write(response(200, answer(request, {{"structuredContent", {{"head", request.head}}}})));
  };
  connect();
  const auto head_for = [this](const std::string& token) {
    return call(Json::object(), {.credentials = {{"token", token}}}).dump();
  };
  CHECK(heard("tools/list").at(0).has("authorization: Bearer service"));
  CHECK(contains(head_for("annas-token"), "Bearer [redacted]"));
  CHECK(contains(head_for("borjas-token"), "Mcp-Session-Id: s3"));
  CHECK(contains(head_for("annas-token"), "Mcp-Session-Id: s2"));
  CHECK(heard("tools/call").at(1).has("Authorization: Bearer borjas-token"));
  CHECK(!contains(head_for("annas-token"), "service"));
  CHECK(contains(head_for("a\r\nX: y"), "control character"));
  CHECK(call() == "unauthorized: MCP server site: this turn lacks the credential token");

  for (int user = 0; user < 70; ++user) head_for("token-of-" + std::to_string(user));
  CHECK(!contains(head_for("annas-token"), "Mcp-Session-Id: s2\\r"));
}

}  // namespace tine::test
