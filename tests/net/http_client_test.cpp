#include "net/http_client.hpp"

#include <atomic>
#include <semaphore>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/raw_server.hpp"
#include "tests/support/scratch_folder.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hello = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";
constexpr std::string_view chunked_head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

/// Sends `count` requests one after the other, and keeps each one's body or error.
class Client final : net::HttpReceiver {
 public:
  explicit Client(const std::string& url, const net::HttpOptions& options = {})
      : http_(loop_, net::Url::parse(url), options) {}

  std::vector<std::string> post(std::size_t count = 1) {
    count_ = count;
    send();
    loop_.run();
    return outcomes_;
  }

  std::function<bool(std::string_view)> on_piece = [](std::string_view) { return true; };
  bool waits = false;
  std::string body_end = "c";

 private:
  void send() {
    outcomes_.emplace_back();
    const net::HttpRequest request{http_.make_head("/", {}),
                                   std::make_shared<const std::string>("ab"), body_end};
    exchange_ = http_.send(std::make_shared<const net::HttpRequest>(request), *this);
  }

  void on_head(net::HttpHead /*head*/) override {}
  bool on_body(std::string_view bytes) override {
    outcomes_.back() += bytes;
    return on_piece(bytes);
  }
  bool can_wait() const override { return waits; }
  void on_end(std::optional<Error> error) override {
    if (error) outcomes_.back() = fmt::format("{}: {}", to_string(error->code), error->message);
    if (outcomes_.size() == count_) return loop_.stop();
    send();
  }

  net::Loop loop_;
  net::HttpClient http_;
  std::unique_ptr<Pending> exchange_;
  std::vector<std::string> outcomes_;
  std::size_t count_ = 0;
};

std::string url_of(const RawServer& server, std::string_view origin = "http://127.0.0.1") {
  return fmt::format("{}:{}", origin, server.port());
}

void serve_hello(Peer& peer) {
  while (peer.read_request().ends_with("\r\n\r\nabc")) peer.write(hello);
}

/// Replies with `bytes`, then holds the connection until the client hangs up.
std::function<void(Peer&)> serve_then_wait(std::string bytes) {
  return [bytes = std::move(bytes)](Peer& peer) {
    peer.read_request();
    peer.write(bytes);
    peer.read_request();
  };
}

}  // namespace

TEST_CASE("each chunk is delivered before the server sends the next") {
  std::counting_semaphore<> delivered(0);
  const RawServer server([&](Peer& peer) {
    peer.read_request();
    peer.write(chunked_head);
    for (int i = 0; i < 20; ++i) {
      peer.write("1\r\nx\r\n");
      delivered.acquire();
    }
    peer.write("0\r\n\r\n");
  });
  Client client(url_of(server));
  client.on_piece = [&](std::string_view) {
    delivered.release();
    return true;
  };
  CHECK(client.post().front() == std::string(20, 'x'));
}

TEST_CASE("a receiver that can wait gets later chunks in batches, and all of them") {
  std::counting_semaphore<> delivered(0);
  const RawServer server([&](Peer& peer) {
    while (!peer.read_request().empty()) {
      peer.write(std::string(chunked_head) + "1\r\na\r\n");
      delivered.acquire();
      for (int i = 0; i < 200; ++i) peer.write("1\r\nx\r\n");
      peer.write("0\r\n\r\n");
    }
  });
  Client client(url_of(server), {.read_period = 50ms});
  client.waits = true;
  int reads = 0;
  client.on_piece = [&](std::string_view piece) {
    if (piece == "a") delivered.release();
    ++reads;
    return true;
  };
  CHECK(client.post(2) == std::vector<std::string>(2, 'a' + std::string(200, 'x')));
  CHECK(reads < 200);
}

TEST_CASE("a connection is kept for the next request") {
  std::atomic<int> connections = 0;
  const RawServer server([&](Peer& peer) {
    ++connections;
    serve_hello(peer);
  });
  CHECK(Client(url_of(server)).post(3) == std::vector<std::string>(3, "hello"));
  CHECK(connections == 1);
}

TEST_CASE("a pooled connection that the server closed costs no error") {
  const RawServer server([](Peer& peer) {
    peer.read_request();
    peer.write(hello);
  });
  CHECK(Client(url_of(server)).post(3) == std::vector<std::string>(3, "hello"));
}

TEST_CASE("interim responses and a body that ends with the connection are understood") {
  const RawServer server([](Peer& peer) {
    peer.read_request();
    peer.write("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 200 OK\r\n\r\nhello");
  });
  CHECK(Client(url_of(server)).post().front() == "hello");
}

TEST_CASE("a receiver that has enough need not wait for the end of the body") {
  const RawServer server(serve_then_wait(std::string(chunked_head) + "1\r\nx\r\n"));
  Client client(url_of(server));
  client.on_piece = [](std::string_view) { return false; };
  CHECK(client.post().front() == "x");
}

TEST_CASE("each way in which a server lets us down has its own error") {
  const std::string started = std::string(chunked_head) + "5\r\nhello\r\n";
  const auto outcome = [](const std::string& bytes, const net::HttpOptions& options) {
    const RawServer server(serve_then_wait(bytes));
    return Client(url_of(server), options).post().front();
  };
  CHECK(outcome(started, {.idle_timeout = 20ms}).ends_with("silent for 0.02 s"));
  CHECK(outcome(started, {.total_timeout = 20ms}).ends_with("unfinished for 0.02 s"));
  CHECK(outcome(started, {.max_body_bytes = 4}).starts_with("limit: "));
  CHECK(outcome("SSH-2.0-OpenSSH\r\n\r\n", {}).starts_with("bad_reply: "));

  const std::string gone = url_of(RawServer(serve_hello));
  CHECK(Client(gone).post().front().starts_with("unreachable: 127.0.0.1:"));
}

TEST_CASE("HTTPS needs a trusted certificate for the right host") {
  const ScratchFolder folder;
  const std::string ca_file = folder.path() / "ca.pem";
  const RawServer server(serve_hello, "DNS:localhost", ca_file);
  const std::string by_name = url_of(server, "https://localhost");
  const auto trusted = Client(by_name, {.ca_file = ca_file}).post(2);
  CHECK(trusted == std::vector<std::string>(2, "hello"));
  const auto untrusted = Client(by_name).post().front();
  CHECK(untrusted.starts_with("tls: "));
  const auto wrong_host =
      Client(url_of(server, "https://127.0.0.1"), {.ca_file = ca_file}).post().front();
  CHECK(contains(wrong_host, "mismatch"));
}

TEST_CASE("a request and a reply that outgrow the socket's buffers arrive whole") {
  const ScratchFolder folder;
  const std::string ca_file = folder.path() / "ca.pem";
  std::string text;
  while (text.size() < 7'000'000) text += std::to_string(text.size());
  const auto echo = [](Peer& peer) {
    for (std::string request; !(request = peer.read_request()).empty();) {
      const std::string body = request.substr(request.find("\r\n\r\n") + 4);
      peer.write(fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
    }
  };
  const RawServer plain(echo);
  const RawServer secure(echo, "DNS:localhost", ca_file);
  for (const std::string& url : {url_of(plain), url_of(secure, "https://localhost")}) {
    Client client(url, {.read_period = 1ms, .ca_file = ca_file});
    client.waits = true;
    client.body_end = text;
    CHECK((client.post(2) == std::vector<std::string>(2, "ab" + text)));
  }
}

TEST_CASE("over TLS, a reply may come byte by byte, and a closed connection costs no error") {
  const ScratchFolder folder;
  const std::string ca_file = folder.path() / "ca.pem";
  const RawServer server(
      [](Peer& peer) {
        peer.read_request();
        for (const char c : std::string(chunked_head) + "5\r\nhello\r\n0\r\n\r\n")
          peer.write(std::string(1, c));
      },
      "DNS:localhost", ca_file);
  Client client(url_of(server, "https://localhost"), {.read_period = 1ms, .ca_file = ca_file});
  client.waits = true;
  CHECK(client.post(3) == std::vector<std::string>(3, "hello"));
}

TEST_CASE(
    "a proxy is asked for the whole URL, or for a tunnel in which the origin's name is checked") {
  const ScratchFolder folder;
  const std::string ca_file = folder.path() / "ca.pem";
  const RawServer server(
      [](Peer& peer) {
        const std::string first = peer.read_request();
        const bool is_tunnel = first.starts_with("CONNECT localhost:1 ");
        if (!contains(first, "Proxy-Authorization: x"))
          return peer.write("HTTP/1.1 407 No\r\n\r\n");
        if (first.starts_with("CONNECT")) {
          peer.write("HTTP/1.1 200 OK\r\n\r\n");
          peer.start_tls();
        }
        const std::string request = first.starts_with("CONNECT") ? peer.read_request() : first;
        if (is_tunnel ? request.starts_with("POST / ") && !contains(request, "Proxy-")
                      : request.starts_with("POST http://localhost:1/ "))
          peer.write(hello);
      },
      "DNS:localhost", ca_file, RawServer::Tls::on_request);
  net::HttpOptions options{
      .ca_file = ca_file,
      .proxy = net::Proxy{"127.0.0.1", static_cast<std::uint16_t>(server.port()),
                          "Proxy-Authorization: x\r\n"}};
  CHECK(Client("http://localhost:1", options).post().front() == "hello");
  CHECK(Client("https://localhost:1", options).post().front() == "hello");
  CHECK(Client("https://127.0.0.1:1", options).post().front().starts_with("tls: "));
  options.proxy->authorization.clear();
  const std::string refusal = Client("https://localhost:1", options).post().front();
  CHECK(contains(refusal, "407"));
}

TEST_CASE("a header's value cannot add a header") {
  net::Loop loop;
  const net::HttpClient http(loop, net::Url::parse("http://127.0.0.1:1"), {});
  const std::string error =
      thrown_by([&] { http.make_head("/", {{"Authorization", "secret\r\nX: y"}}); });
  CHECK(error.starts_with("bad_setting"));
  CHECK_FALSE(contains(error, "secret"));
}

TEST_CASE("URLs are taken apart, and bad ones are refused without being repeated") {
  const auto url = net::Url::parse("https://[::1]:8443/v1/?api-version=1");
  CHECK(std::tuple(url.host, url.port, url.path, url.query) ==
        std::tuple("::1", 8443, "/v1", "?api-version=1"));
  CHECK(url.is_loopback());
  CHECK(url.authority == "[::1]:8443");
  CHECK(net::Url::parse("HTTPS://a").port == 443);
  CHECK(net::Url::parse("http://127.8.0.1").is_loopback());
  for (const char* far : {"http://localhost.example", "http://127.0.0.1.example", "http://[::2]"})
    CHECK_FALSE(net::Url::parse(far).is_loopback());
  for (const char* bad : {"localhost:80", "ftp://a", "http://me:secret@a", "http://a:99999",
                          "http://a:0", "http://a:", "http://a b", "http:///v1", "//a", ""}) {
    const std::string error = thrown_by([&] { net::Url::parse(bad); });
    CHECK(error.starts_with("bad_setting"));
    CHECK_FALSE(contains(error, "secret"));
  }
}

TEST_CASE("a request's target is split before it is decoded") {
  using Path = std::vector<std::string>;
  CHECK(net::path_of_target("/?a=b") == Path{});
  CHECK(net::path_of_target("/a%2Fb/c+%20d/?e") == Path{"a/b", "c+ d", ""});
  CHECK(net::path_of_target("//a/../b") == Path{"", "a", "..", "b"});
  const std::string bytes("a\0\xff /~", 6);
  CHECK(net::encode_value(bytes) == "a%00%FF%20%2F~");
  CHECK(net::path_of_target('/' + net::encode_value(bytes)) == Path{bytes});
  for (const char* bad : {"", "a", "http://a/", "/a b", "/%zz", "/a#b"})
    CHECK_FALSE(net::path_of_target(bad));
}

}  // namespace tine::test
