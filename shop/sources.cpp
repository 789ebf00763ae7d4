#include <atomic>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "shop/constraints/constraints.hpp"
#include "shop/tools.hpp"

namespace tine::shop {
namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

constexpr int max_queued_searches = 16'384;
constexpr int max_queued_per_source = 4096;
constexpr std::size_t max_query_bytes = 1000;

/// Of the time that the caller has left. It needs the rest to report what the other shops had.
constexpr double share_of_time_left = 0.8;

/// A shop's search wants every word, so the category is added only where the name alone would find
/// another thing: the printer in place of its toner.
std::string keywords_of(const SearchQuery& query, const Lexicon& lexicon) {
  if (query.target_name.empty())
    return trim(query.query).empty() ? query.expected_category : query.query;
  const Kind* kind = kind_named(query.expected_category, lexicon);
  const bool adds_kind =
      kind != nullptr && kind->is_accessory && kind != kind_named(query.target_name, lexicon);
  return adds_kind ? query.target_name + ' ' + query.expected_category : query.target_name;
}

ProductQuery product_query(const SearchQuery& query, const ToolContext& context,
                           const ProductSource& source, const Lexicon& lexicon) {
  const double left_s = std::chrono::duration<double>(context.deadline - Clock::now()).count();
  const double wait_s = std::clamp(left_s * share_of_time_left, 0.0, source.timeout_s);
  ProductQuery asked{
      .text = one_line(keywords_of(query, lexicon), max_query_bytes),
      .category = one_line(query.expected_category, max_query_bytes),
      .brand = one_line(query.brand, max_query_bytes),
      .limit = max_source_offers,
      .session = context.session,
      .user = context.user,
      .credentials = context.credentials,
      .deadline = Clock::now() + std::chrono::milliseconds(std::llround(wait_s * 1000))};
  if (asked.text.empty()) fail(bad_input, "the query must not be empty");
  // A named product is fetched at any price, to tell "too dear" from "not there".
  if (!query.target_name.empty()) return asked;
  const auto figure = [&](const std::optional<Price>& price) -> std::optional<double> {
    const auto converted = price ? query.pricing->convert(*price, source.currency) : std::nullopt;
    return converted ? std::optional(to_double(converted->amount)) : std::nullopt;
  };
  asked.cheapest_first = query.cheapest_first;
  asked.min_price = figure(query.min_price);
  asked.max_price = figure(query.max_price);
  if (const Constraints held = Constraints::from_json(*context.state); held.budget) {
    if (const auto budget = figure(Price{*held.budget, held.currency}))
      asked.max_price = std::min(*budget, asked.max_price.value_or(*budget));
  }
  return asked;
}

/// Destroying it waits for all tasks.
class BoundedPool {
 public:
  BoundedPool(int threads, int max_queued) : room_(max_queued), pool_(threads) {}
  ~BoundedPool() { pool_.join(); }

  bool is_full() const { return room_ <= 0; }

  /// Fails `reply` with what `task` throws, uncut, so that a credential can still be found in it.
  void post(const ToolReply& reply, Task task) {
    --room_;
    asio::post(pool_, [this, reply, task = std::move(task)] {
      ++room_;
      try {
        task();
      } catch (const Exception& cause) {
        reply.fail(cause.error());
      } catch (const std::exception& cause) {
        reply.fail({ErrorCode::tool_failed, cause.what()});
      } catch (...) {
        reply.fail({ErrorCode::tool_failed, "an exception of unknown type"});
      }
    });
  }

 private:
  std::atomic<int> room_;
  asio::thread_pool pool_;
};

/// One source's part in a search.
struct Question {
  std::size_t source = 0;
  ProductQuery query;
  std::stop_source stop;
  std::unique_ptr<asio::steady_timer> timer;  ///< Set while the answer is awaited.
  SourceAnswer answer;
};

/// It passes from the pool to the loop and back, so one thread at a time uses it.
struct LiveSearch {
  const Json& arguments;
  const ToolContext& context;
  ToolReply reply;  ///< Keeps the two above alive.
  std::shared_ptr<const Market> market;
  std::vector<Question> questions;
  std::optional<std::stop_callback<Task>> on_stop;
};

/// No thread waits for a source: one loop keeps the searches and their timers, and a pool matches.
class Sources {
 public:
  explicit Sources(SharedMarkets markets) : markets_(std::move(markets)) {
    for (const ProductSource& source : options_.sources)
      callers_.emplace_back(source.threads, max_queued_per_source);
    // Opens the loop's descriptors now, and not at its first timer, when there may be none left.
    const asio::steady_timer first(*loop_);
    thread_ = std::thread([this, work = asio::make_work_guard(*loop_)] { loop_->run(); });
  }

  ~Sources() {
    post_([this] {
      while (!waiting_.empty()) abandon(waiting_.begin()->first);
      loop_->stop();
    });
    thread_.join();
  }

  void search(const Json& arguments, const ToolContext& context, ToolReply reply) {
    if (matchers_.is_full())
      return reply.fail({ErrorCode::overloaded, "too many searches are waiting for a thread"});
    const auto search = std::make_shared<LiveSearch>(arguments, context, std::move(reply));
    matchers_.post(search->reply, [this, search] { prepare(search); });
  }

 private:
  /// What a source holds on to names its search by this, so a late reply finds nothing.
  using SearchId = std::uint64_t;

  /// On the pool, as `conclude` is. The others run on the loop.
  void prepare(const std::shared_ptr<LiveSearch>& search) {
    const ToolContext& context = search->context;
    if (context.stop.stop_requested()) return;
    const Market& market = *(search->market = markets_->current());
    const SearchQuery query = make_query(search->arguments, *context.demand, market.pricing);
    market.require_platform(query.platform);
    for (const ProductSource& source : options_.sources) {
      if (!query.platform.empty() && fold(query.platform) != fold(source.platform)) continue;
      Question& question = search->questions.emplace_back(
          &source - options_.sources.data(),
          product_query(query, context, source, market.catalog.lexicon()));
      question.query.stop = question.stop.get_token();
    }
    if (search->questions.empty()) return conclude(*search);
    post_([this, search] {
      const SearchId id = ++last_id_;
      waiting_[id] = search;
      search->on_stop.emplace(search->context.stop,
                              [this, id, post = post_] { post([this, id] { abandon(id); }); });
      for (Question& question : search->questions) ask(id, question);
    });
  }

  void ask(SearchId id, Question& question) {
    const auto answer = [this, id, asked = &question, post = post_](SourceAnswer given) {
      post(std::bind_front(&Sources::settle, this, id, asked, std::move(given)));
    };
    question.timer = std::make_unique<asio::steady_timer>(*loop_, question.query.deadline);
    question.timer->async_wait([answer](const boost::system::error_code& is_cancelled) {
      if (!is_cancelled) answer({{}, {ErrorCode::timed_out, "the source gave no answer in time"}});
    });
    const ToolReply reply(
        [answer](Json offers) { answer({std::make_shared<const Json>(std::move(offers))}); },
        [answer](const Error& error) { answer({nullptr, error}); });
    BoundedPool& caller = callers_[question.source];
    if (caller.is_full())
      return reply.fail({ErrorCode::overloaded, "too many searches wait for this source"});
    caller.post(reply, [&shop = options_.sources[question.source], query = question.query, reply] {
      if (!query.stop.stop_requested()) shop.search(query, reply);
    });
  }

  /// `question` is valid only while its search waits.
  void settle(SearchId id, Question* question, const SourceAnswer& answer) {
    if (!waiting_.contains(id) || !std::exchange(question->timer, nullptr)) return;
    question->answer = answer;
    question->stop.request_stop();
    if (any_of(waiting_[id]->questions, [](auto& one) { return one.timer != nullptr; })) return;
    const std::shared_ptr<LiveSearch> search = waiting_.extract(id).mapped();
    search->on_stop.reset();
    matchers_.post(search->reply, [this, search] { conclude(*search); });
  }

  void abandon(SearchId id) {
    if (!waiting_.contains(id)) return;
    const std::shared_ptr<LiveSearch> search = waiting_.extract(id).mapped();
    search->on_stop.reset();
    for (Question& question : search->questions) {
      question.timer.reset();
      question.stop.request_stop();
    }
    search->reply.fail({ErrorCode::cancelled, "the search was cancelled"});
  }

  void conclude(const LiveSearch& search) const {
    const ToolContext& context = search.context;
    if (context.stop.stop_requested()) return;
    LiveOffers live;
    for (const Question& one : search.questions)
      live.add(options_.sources[one.source], one.answer, context.credentials, *markets_);
    const Market& market = *search.market;
    search.reply.send(item_search(market, search.arguments, context, traced_removals, &live));
  }

  SharedMarkets markets_;
  const Options& options_ = markets_->options();
  std::shared_ptr<asio::io_context> loop_ = std::make_shared<asio::io_context>(1);
  /// Any thread may call a copy, at any time. Once the loop has stopped, tasks are dropped.
  std::function<void(Task)> post_ = [weak = std::weak_ptr(loop_)](Task task) {
    if (const auto loop = weak.lock()) asio::post(*loop, std::move(task));
  };
  std::map<SearchId, std::shared_ptr<LiveSearch>> waiting_;
  SearchId last_id_ = 0;
  std::deque<BoundedPool> callers_;  ///< One for each source.
  BoundedPool matchers_{options_.matching_threads, max_queued_searches};
  std::thread thread_;
};

}  // namespace

decltype(Tool::run_async) search_with_sources(SharedMarkets markets) try {
  return std::bind_front(&Sources::search, std::make_shared<Sources>(std::move(markets)));
} catch (const boost::system::system_error& cause) {
  fail(ErrorCode::overloaded, "cannot make an event loop: {}", cause.code().message());
}

}  // namespace tine::shop
