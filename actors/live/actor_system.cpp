// With loop_scheduler.hpp and remote/wire.cpp, all the code that knows CAF.

#include "actors/live/actor_system.hpp"

#include <caf/actor_registry.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/live/driver.hpp"
#include "actors/live/loop_scheduler.hpp"
#include "actors/machines/curator.hpp"
#include "actors/machines/executor.hpp"
#include "actors/machines/main_agent.hpp"
#include "actors/machines/merge.hpp"
#include "protocols/errors.hpp"

/// Within a process, events travel by reference; the trace's encoder is their serialised form.
template <class T>
  requires requires { T::tag; }
struct caf::allowed_unsafe_message_type<T> : std::true_type {};

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tine::SessionRow)

namespace tine::live {
namespace {

template <class... Events>
struct Interface {
  using Handle = caf::typed_actor<caf::reacts_to<Events>...>;

  /// Holding an address keeps the actor alive until it quits.
  static Address address_of(Handle actor) {
    return [actor = std::move(actor)](Event event) {
      if (!(send_if<Events>(actor, event) || ...)) throw std::logic_error("not this actor's event");
    };
  }

  template <class Handler>
  static typename Handle::behavior_type behaviour(Handler handle) {
    return {[handle](Events& event) { handle(std::move(event)); }...};
  }

 private:
  template <class Accepted>
  static bool send_if(const Handle& actor, Event& event) {
    auto* accepted = std::get_if<Accepted>(&event);
    if (accepted != nullptr) caf::anon_send(actor, std::move(*accepted));
    return accepted != nullptr;
  }
};

template <class Machine>
using InterfaceOf = typename Machine::template WithEvents<Interface>;

struct Birth {
  std::shared_ptr<LiveTurn> turn;
  AgentId id;
  Address parent;
  std::shared_ptr<replay::Suspended> suspended;  ///< Null for a new agent.
};

/// Hosts one machine. Its type accepts exactly the events that the machine handles.
template <class Machine>
class AgentActor final : public InterfaceOf<Machine>::Handle::base {
 public:
  using Handle = typename InterfaceOf<Machine>::Handle;

  AgentActor(caf::actor_config& config, Birth birth)
      : Handle::base(config), birth_(std::move(birth)) {
    birth_.turn->hold();
  }

  void on_exit() override {
    driver_.reset();
    birth_.turn->release();
    birth_ = {};
  }

 protected:
  typename Handle::behavior_type make_behavior() override {
    this->set_exception_handler([](std::exception_ptr& exception) {
      return caf::make_error(caf::sec::runtime_error,
                             to_error(exception, ErrorCode::internal).message);
    });
    this->set_down_handler([this](const caf::down_msg& down) { on_down(down); });
    ActorLinks links{address(), std::move(birth_.parent),
                     std::bind_front(&AgentActor::spawn_child, this)};
    const auto suspended = std::move(birth_.suspended);
    std::unique_ptr<Agent> machine =
        suspended ? std::move(suspended->machine)
                  : std::make_unique<Machine>(birth_.id, birth_.turn->services().rulebook);
    driver_ = std::make_shared<Driver>(birth_.turn, std::move(machine), std::move(links));
    if (suspended) driver_->resume(*suspended);
    return InterfaceOf<Machine>::behaviour([this](const Event& event) { deliver(event); });
  }

 private:
  Address address() { return InterfaceOf<Machine>::address_of(caf::actor_cast<Handle>(this)); }

  void deliver(const Event& event) {
    driver_->deliver(event);
    if (driver_->finished()) this->quit();
  }

  Address spawn_child(const AgentId& id, std::shared_ptr<replay::Suspended> suspended) {
    Birth birth{birth_.turn, id, address(), std::move(suspended)};
    return id.kind() == AgentId::Kind::merge ? spawn_as<Merge>(id, std::move(birth))
                                             : spawn_as<Executor>(id, std::move(birth));
  }

  template <class Child>
  Address spawn_as(const AgentId& id, Birth birth) {
    auto child = this->template spawn<AgentActor<Child>, caf::monitored>(std::move(birth));
    children_.emplace(child.id(), id);
    return InterfaceOf<Child>::address_of(std::move(child));
  }

  void on_down(const caf::down_msg& down) {
    const auto child = children_.extract(down.source.id());
    if (child.empty() || !down.reason) return;
    const caf::message& context = down.reason.context();
    const std::string cause =
        context.match_elements<std::string>() ? context.get_as<std::string>(0) : "unknown cause";
    deliver(ChildCrashed{child.mapped(), {ErrorCode::internal, "its actor crashed: " + cause}});
  }

  Birth birth_;
  std::shared_ptr<Driver> driver_;
  std::unordered_map<caf::actor_id, AgentId> children_;
};

/// Takes the row of a session that has ended.
using SessionEndActor = caf::typed_actor<caf::reacts_to<SessionRow>>;

SessionEndActor::behavior_type handle_with(const Subscriber& subscriber) {
  return {[subscriber](const SessionRow& ended) { subscriber(ended); }};
}

struct LoopConfig : caf::actor_system_config {
  explicit LoopConfig(net::Loop& loop) {
    module_factories.emplace_back(
        [&loop](caf::actor_system& system) { return new LoopScheduler(system, loop); });
  }
};

}  // namespace

struct ActorSystem::Impl {
  explicit Impl(net::Loop& loop) : config(loop), system(config) {}

  LoopConfig config;
  caf::actor_system system;
};

ActorSystem::ActorSystem(net::Loop& loop) : impl_(std::make_unique<Impl>(loop)) {}

ActorSystem::~ActorSystem() = default;

Address ActorSystem::spawn_main_agent(const std::shared_ptr<LiveTurn>& turn) {
  return InterfaceOf<MainAgent>::address_of(impl_->system.spawn<AgentActor<MainAgent>>(Birth{
      turn, turn->main_agent_id(), {}, turn->resumed() ? turn->resumed()->main_agent : nullptr}));
}

Address ActorSystem::spawn_curator(const std::shared_ptr<LiveTurn>& run) {
  return InterfaceOf<Curator>::address_of(
      impl_->system.spawn<AgentActor<Curator>>(Birth{run, run->main_agent_id(), {}}));
}

Publish ActorSystem::spawn_publisher(const std::vector<Subscriber>& subscribers) {
  const auto spawn = [this](const Subscriber& handler) -> SessionEndActor {
    return impl_->system.spawn<caf::hidden>(handle_with, handler);
  };
  std::vector<SessionEndActor> actors;
  std::ranges::transform(subscribers, std::back_inserter(actors), spawn);
  const SessionEndActor publisher = spawn([actors](const SessionRow& ended) {
    for (const SessionEndActor& actor : actors) caf::anon_send(actor, ended);
  });
  return [publisher, count = static_cast<int>(actors.size())](const SessionRow& ended) {
    caf::anon_send(publisher, ended);
    return count;
  };
}

std::size_t ActorSystem::live_actors() const {
  return impl_->system.registry().running();
}

}  // namespace tine::live
