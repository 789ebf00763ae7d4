// The loops' actor systems take messages from their own thread alone, so a connection has a system
// of its own, with one actor that passes batches on.

#include "actors/remote/wire.hpp"

#include <condition_variable>
#include <future>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>
#include <caf/others.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <fmt/format.h>

#include "actors/remote/address.hpp"
#include "actors/remote/tls_errors.hpp"
#include "protocols/errors.hpp"
#include "protocols/limits.hpp"

namespace tine::remote {
namespace {

using Notes = std::vector<std::string>;

constexpr int heartbeats_per_silence = 5;
constexpr std::chrono::milliseconds longest_rejoin_pause{1000};

struct NodeConfig : caf::actor_system_config {
  explicit NodeConfig(const ClusterOptions& options) {
    const caf::timespan silence = to_duration(options.silence_s);
    load<caf::io::middleman>();
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 1);
    set("middleman.workers", 0);
    set("middleman.heartbeat-interval", silence / heartbeats_per_silence);
    set("middleman.connection-timeout", silence);
    if (options.certificate.empty()) return;
    openssl_certificate = options.certificate;
    openssl_key = options.key;
    openssl_cafile = options.ca_file;
    load<caf::openssl::manager>();
  }
};

/// It lives on one thread.
struct Node {
  explicit Node(const ClusterOptions& options) : config(options) {}

  caf::actor handle() const { return caf::actor_cast<caf::actor>(self); }

  /// Until the stop, or until a handler calls `leave`.
  template <class... Handlers>
  void serve(const std::stop_token& stop, Handlers... handlers) {
    const std::stop_callback on_stop(
        stop, [actor = handle()] { caf::anon_send(actor, caf::close_atom::value); });
    self->receive_while(is_serving)(
        handlers..., [this](caf::close_atom) { leave(); }, [](const caf::error&) {},
        caf::others >> [](caf::message_view&) -> caf::result<caf::message> {
          return caf::sec::unexpected_message;
        });
  }
  void leave() { is_serving = false; }

  NodeConfig config;
  caf::actor_system system{config};
  caf::scoped_actor self{system};
  bool is_serving = true;
};

/// Others may hold it longer than the actor system lasts, so `close` lets go of the actors.
class ActorLine final : public Line {
 public:
  ActorLine(caf::actor self, caf::actor other) : self_(std::move(self)), other_(std::move(other)) {}

  void send(Batch batch) override {
    const std::scoped_lock lock(mutex_);
    if (self_) caf::send_as(self_, other_, batch.lane, std::move(batch.notes));
  }

  void hang_up() override {
    const std::scoped_lock lock(mutex_);
    if (self_) caf::anon_send(self_, caf::close_atom::value);
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    self_ = other_ = nullptr;
  }

 private:
  std::mutex mutex_;
  caf::actor self_, other_;
};

struct OpenLine {
  OpenLine(Node& node, const caf::actor& other)
      : line(std::make_shared<ActorLine>(node.handle(), other)) {
    node.self->monitor(other);
  }
  OpenLine(const OpenLine&) = delete;
  OpenLine& operator=(const OpenLine&) = delete;
  ~OpenLine() {
    line->close();
    if (peer.on_gone) peer.on_gone();
  }

  std::shared_ptr<ActorLine> line;
  Peer peer;
};

void admit_workers(Node& node, const WorkerListener::OnHello& on_hello,
                   const std::stop_token& stop) {
  std::map<caf::actor_addr, OpenLine> workers;
  const auto sender = [&] { return caf::actor_cast<caf::actor>(node.self->current_sender()); };
  node.serve(
      stop,
      [&](std::uint32_t lane, Notes& notes) {
        const auto worker = workers.find(sender().address());
        if (worker != workers.end()) worker->second.peer.on_batch({lane, std::move(notes)});
      },
      [&](const std::string& hello) {
        const caf::actor worker = sender();
        if (!worker) return;
        workers.erase(worker.address());
        OpenLine& open = workers.try_emplace(worker.address(), node, worker).first->second;
        std::string refusal;
        try {
          open.peer = on_hello(hello, open.line);
        } catch (...) {
          refusal = to_error(std::current_exception(), ErrorCode::bad_setting).message;
          workers.erase(worker.address());
        }
        node.self->send(worker, refusal);
      },
      [&](const caf::down_msg& down) { workers.erase(down.source); });
}

/// Returns why it ended.
Error stay_joined(const NodeAddress& address, const ClusterOptions& options,
                  const Uplink::Handlers& handlers, const std::stop_token& stop) {
  const std::string hello = handlers.hello();
  // A new system has a new node id, which the runtime cannot take for the one that it has lost.
  Node node(options);
  caf::actor runtime;
  Error ending{ErrorCode::unreachable,
               "no runtime answers there, or the two do not accept each other's certificates"};
  node.self
      ->request(options.certificate.empty() ? node.system.middleman().actor_handle()
                                            : node.system.openssl_manager().actor_handle(),
                to_duration(options.silence_s), caf::connect_atom::value, address.host,
                address.port)
      .receive([&](const caf::node_id&, const caf::strong_actor_ptr& actor,
                   const std::set<std::string>&) { runtime = caf::actor_cast<caf::actor>(actor); },
               [&](const caf::error& error) {
                 if (error == caf::sec::cannot_connect_to_node) ending.message = "cannot connect";
               });
  if (!runtime) return ending;

  ending.message = "the connection was lost";
  OpenLine open(node, runtime);
  open.peer = handlers.on_connected(open.line);
  node.self->send(runtime, hello);
  node.serve(
      stop, [&](std::uint32_t lane, Notes& notes) { open.peer.on_batch({lane, std::move(notes)}); },
      [&](const std::string& refusal) {
        if (refusal.empty()) return handlers.on_change(std::nullopt);
        ending = in_one_line({ErrorCode::bad_setting, "refused: " + refusal});
        node.leave();
      },
      [&](const caf::down_msg&) { node.leave(); });
  return ending;
}

}  // namespace

WorkerListener::WorkerListener(const ClusterOptions& options, OnHello on_hello) {
  std::promise<int> listening;
  std::future<int> port = listening.get_future();
  thread_ = std::jthread([address = checked_address(options.listen, options), options,
                          on_hello = std::move(on_hello),
                          listening = std::move(listening)](const std::stop_token& stop) mutable {
    Node node(options);
    if (!options.certificate.empty())
      node.system.middleman().run_later([] { keep_tls_errors_apart(); });
    const char* host = address.host.c_str();
    const caf::expected<std::uint16_t> bound =
        options.certificate.empty()
            ? node.system.middleman().publish(node.handle(), address.port, host, true)
            : caf::openssl::publish(node.handle(), address.port, host, true);
    listening.set_value(bound ? *bound : 0);
    if (bound) admit_workers(node, on_hello, stop);
  });
  port_ = port.get();
  if (port_ != 0) return;
  throw Exception(ErrorCode::bad_setting,
                  fmt::format("cannot listen for workers on {}: it is taken, or not this machine's",
                              options.listen));
}

Uplink::Uplink(const std::string& address, const ClusterOptions& options, Handlers handlers)
    : thread_([address = checked_address(address, options), options,
               handlers = std::move(handlers)](const std::stop_token& stop) {
        const auto pause = std::min(to_duration(options.silence_s) / 2, longest_rejoin_pause);
        std::mutex mutex;
        std::condition_variable_any never;
        for (std::unique_lock lock(mutex); !stop.stop_requested();) {
          Error ending;
          try {
            ending = stay_joined(address, options, handlers, stop);
          } catch (...) {
            ending = to_error(std::current_exception(), ErrorCode::internal);
          }
          if (!stop.stop_requested()) handlers.on_change(ending);
          never.wait_for(lock, stop, pause, [] { return false; });
        }
      }) {}

}  // namespace tine::remote
