#include "actors/simulation/lives.hpp"

#include <atomic>

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "actors/simulation/faulty_storage.hpp"
#include "actors/simulation/invariants.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tine/journal.hpp"

namespace tine::simulation {
namespace {

constexpr int steps_of_a_life = 12;
constexpr std::string_view paid_once = "a key pays once";
constexpr std::string_view whole_erasure = "erasure is whole";

enum class Fault { none, full_disk, crash, erasure };

struct Invoice {
  TurnRequest request;  ///< Its text and its key are the invoice's name.
  bool needs_approval = false;
  bool is_approved = false;
  bool is_answered = false;
  bool was_reported_failed = false;
  int payments = 0;
};

Message pay_what_is_asked(const History& history) {
  if (history.back().role == Role::tool) return {.content = "Done."};
  const std::string text = user_words(history.back());
  return {.calls = {{.name = text.ends_with('?') ? "pay_if_allowed" : "pay",
                     .arguments = dump_json({{"what", text}})}}};
}

class Lives {
 public:
  Lives(Dice dice, Tally& tally) : dice_(dice), tally_(tally) {}

  void run() {
    for (int step = 0; step < steps_of_a_life; ++step) {
      user_ = dice_.chance(500) ? "ann" : "bob";
      fault_ = dice_.pick<Fault>(
          {Fault::none, Fault::none, Fault::full_disk, Fault::crash, Fault::erasure});
      writes_left_ = 1 + dice_.local_turns(5);
      in_hand_ = nullptr;
      take_step(step);
      if (!broken_.empty()) violated(paid_once, broken_);
      if (fault_ == Fault::erasure) check_erasure();
    }
  }

 private:
  Application application() {
    const auto pay = [this](const Json& arguments, const ToolContext&) {
      const std::string name = arguments.at("what");
      Invoice& invoice = invoices_.at(name);
      if (++invoice.payments > 1) broken_ = name + " is paid twice";
      if (invoice.needs_approval && !invoice.is_approved)
        broken_ = name + " is paid without approval";
      if (invoice.was_reported_failed && &invoice != in_hand_)
        broken_ = name + " had failed, and is paid unseen";
      return Json("paid");
    };
    Application application{.prompt = "Pay.",
                            .tools = {{.name = "pay", .run = pay, .blocking = false}}};
    application.tools.push_back(
        {.name = "pay_if_allowed", .run = pay, .blocking = false, .needs_approval = true});
    application.memory.emplace();
    return application;
  }

  RuntimeOptions options(Storage storage) const {
    return {.provider = model_,
            .tool_threads = 1,
            .memory = {.curate = false},
            .storage = std::move(storage),
            .defer_approvals = true};
  }

  bool has_struck() const { return fault_ != Fault::none && writes_left_ <= 0; }

  void before_write() {
    // As a runtime does once it has waited in vain for the turn to end.
    if (--writes_left_ == 0 && fault_ == Fault::erasure)
      live::Archive(options(storage_), storage_, application()).forget_user(user_);
    if (has_struck() && fault_ != Fault::erasure)
      throw Exception(ErrorCode::storage, "injected by the simulation");
  }

  void take_step(int step) {
    std::vector<Turn> taken_over;
    RuntimeOptions own =
        options(with_faults(storage_, {[this] { before_write(); },
                                       [this] { return has_struck() && fault_ == Fault::crash; }}));
    // Several turns at once would meet the faults in an order that no seed decides.
    own.take_over = fault_ == Fault::none && dice_.chance(400);
    own.on_turn = [&](const Turn& turn, bool) { taken_over.push_back(turn); };
    Runtime runtime(application(), std::move(own));
    for (const Turn& turn : std::vector(taken_over)) {
      ++tally_["take_overs"];
      turn.wait();
    }
    const int choice = dice_.local_turns(10);
    Invoice* earlier = pick_invoice();
    try {
      if (choice < 4 || earlier == nullptr) return submit(runtime, new_invoice(step));
      if (choice < 7) return submit(runtime, *earlier);
      if (choice < 9) return decide(runtime, *earlier);
      if (const auto turn = runtime.cancel(earlier->request.session)) turn->wait();
    } catch (const Exception& refusal) {
      if (!has_struck() || refusal.error().code == ErrorCode::internal) throw;
    }
  }

  Invoice& new_invoice(int step) {
    const bool asks = dice_.chance(400);
    const std::string name = fmt::format("invoice {:02} of {}{}", step, user_, asks ? "?" : ".");
    return invoices_[name] = {{.text = name,
                               .session = user_ + std::to_string(dice_.local_turns(2)),
                               .user = user_,
                               .key = name},
                              asks};
  }

  Invoice* pick_invoice() {
    std::vector<Invoice*> own;
    for (auto& [name, invoice] : invoices_) {
      if (invoice.request.user == user_) own.push_back(&invoice);
    }
    return own.empty() ? nullptr : dice_.pick(own);
  }

  void submit(Runtime& runtime, Invoice& invoice) {
    ++tally_["submits"];
    in_hand_ = &invoice;
    take_result(invoice, runtime.submit(invoice.request).wait());
  }

  void decide(Runtime& runtime, Invoice& invoice) {
    const std::optional<Turn> turn = runtime.find_turn(turn_id(user_, invoice.request.key));
    const std::vector<PendingCall> pending =
        turn ? turn->wait().pending : std::vector<PendingCall>();
    if (pending.empty()) return;
    in_hand_ = &invoice;
    invoice.is_approved = dice_.chance(700);
    take_result(
        invoice,
        runtime.decide(invoice.request.session, {{pending[0].id, invoice.is_approved}}).wait());
  }

  void take_result(Invoice& invoice, const TurnResult& result) {
    const std::string& name = invoice.request.text;
    // A repeat has taken it up again, and its caller was not told that it failed.
    if (result.may_go_on) invoice.was_reported_failed = false;
    // A process that has died reports nothing.
    if (has_struck() && fault_ != Fault::full_disk) return;
    const bool is_answered = result.answer.status == TurnStatus::answered;
    if (invoice.is_answered && !is_answered && !has_struck())
      violated(paid_once, "a repeat of " + name + " gets another result");
    if (result.may_go_on && !has_struck())
      violated(paid_once, "a repeat of " + name + " neither runs nor returns it");
    invoice.is_answered = invoice.is_answered || is_answered;
    invoice.was_reported_failed = result.error && !result.may_go_on && result.usage.model_calls > 0;
  }

  void check_erasure() {
    ++tally_["erasures"];
    // What a request stores after the erasure is new, and the next erasure has to find it.
    if (has_struck()) require_erased(in_hand_);
    eraser_.forget_user(user_);
    require_erased(nullptr);
    std::erase_if(invoices_,
                  [this](const auto& entry) { return entry.second.request.user == user_; });
  }

  void require_erased(const Invoice* but) const {
    std::string stored = dump_json(eraser_.export_memory(user_));
    for (const std::string& session :
         storage_.traces->idle_since(std::numeric_limits<std::int32_t>::max() * 1000LL)) {
      const auto journal = storage_.traces->peek(session);
      stored += journal->read(0, journal->size());
    }
    for (const auto& [name, invoice] : invoices_) {
      if (invoice.request.user == user_ && &invoice != but &&
          stored.find(name) != std::string::npos)
        violated(whole_erasure, name + " is still stored");
    }
    if (but == nullptr && !eraser_.open_turns(user_)["turns"].empty())
      violated(whole_erasure, "a turn is still open");
  }

  Dice dice_;
  Tally& tally_;
  const Storage storage_ = open_storage({});
  const std::shared_ptr<const Provider> model_ = scripted_provider(pay_what_is_asked);
  std::map<std::string, Invoice> invoices_;
  std::string broken_;

  // Of the step in hand.
  std::string user_;
  Fault fault_ = Fault::none;
  std::atomic<int> writes_left_ = 0;
  const Invoice* in_hand_ = nullptr;

  Runtime eraser_{application(), options(storage_)};
};

}  // namespace

void run_lives(Dice dice, Tally& tally) {
  Lives(dice, tally).run();
}

}  // namespace tine::simulation
