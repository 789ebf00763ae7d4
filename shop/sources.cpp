#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "shop/catalog/kinds.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/source_reply.hpp"
#include "shop/tools.hpp"
#include "tine/text.hpp"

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

/// Runs `work`, and fails `reply` with what it throws. The message stays whole, since a part of a
/// credential could no longer be found in it.
template <class Work>
void guarded(const ToolReply& reply, const Work& work) {
  try {
    work();
  } catch (const Exception& cause) {
    reply.fail(cause.error());
  } catch (const std::exception& cause) {
    reply.fail({ErrorCode::tool_failed, cause.what()});
  } catch (...) {
    reply.fail({ErrorCode::tool_failed, "an exception of unknown type"});
  }
}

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
                           const std::string& currency, const Lexicon& lexicon) {
  ProductQuery asked{.text = one_line(keywords_of(query, lexicon), max_query_bytes),
                     .category = one_line(query.expected_category, max_query_bytes),
                     .brand = one_line(query.brand, max_query_bytes),
                     .session = context.session,
                     .user = context.user,
                     .credentials = context.credentials};
  asked.limit = max_source_offers;
  // A named product is fetched at any price, so that an answer can tell "too dear" from "not
  // there".
  if (!query.target_name.empty()) return asked;
  const auto figure = [&](const std::optional<Price>& price) -> std::optional<double> {
    const auto converted = price ? query.pricing->convert(*price, currency) : std::nullopt;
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

Clock::time_point deadline_for(const ProductSource& source, const ToolContext& context) {
  const Clock::time_point now = Clock::now();
  const double left_s = std::chrono::duration<double>(context.deadline - now).count();
  const std::chrono::duration<double> time(
      std::clamp(left_s * share_of_time_left, 0.0, source.timeout_s));
  return now + std::chrono::round<std::chrono::milliseconds>(time);
}

/// Destroying it waits for all tasks.
class BoundedPool {
 public:
  BoundedPool(int threads, int max_queued) : room_(max_queued), pool_(threads) {}
  ~BoundedPool() { pool_.join(); }

  bool is_full() const { return room_ <= 0; }
  void post(Task task) {
    --room_;
    asio::post(pool_, [this, task = std::move(task)] {
      ++room_;
      task();
    });
  }

 private:
  std::atomic<int> room_;
  asio::thread_pool pool_;
};

/// No thread waits for a source: one loop keeps the searches under way and their timers, and a pool
/// does the matching.
class Sources {
 public:
  explicit Sources(std::shared_ptr<const Markets> markets);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;
  ~Sources();

  void search(const Json& arguments, const ToolContext& context, ToolReply reply);

 private:
  struct Question;
  struct Search;
  /// What a source holds on to names its search by this, so a late reply finds nothing.
  using SearchId = std::uint64_t;

  // On the pool.
  void prepare(const std::shared_ptr<Search>& search);
  void conclude(const Search& search) const;

  // On the loop.
  void ask_all(const std::shared_ptr<Search>& search);
  void ask(SearchId id, std::size_t position, Question& question);
  void settle(SearchId id, std::size_t position, std::shared_ptr<const Json> offers, Error error);
  void abandon(SearchId id);

  std::shared_ptr<const Markets> markets_;
  std::shared_ptr<asio::io_context> loop_ = std::make_shared<asio::io_context>(1);
  /// Any thread may call a copy, at any time. Once the loop has stopped, tasks are dropped.
  std::function<void(Task)> post_ = [weak = std::weak_ptr(loop_)](Task task) {
    if (const auto loop = weak.lock()) asio::post(*loop, std::move(task));
  };
  std::map<SearchId, std::shared_ptr<Search>> waiting_;
  SearchId last_id_ = 0;
  std::deque<BoundedPool> callers_;  ///< One for each source.
  BoundedPool matchers_;
  std::thread thread_;
};

/// One source's part in a search.
struct Sources::Question {
  std::size_t source = 0;
  ProductQuery query;
  std::stop_source stop;
  std::unique_ptr<asio::steady_timer> timer;  ///< Set while the answer is awaited.
  std::shared_ptr<const Json> offers;         ///< Null if the source failed.
  Error error;
};

/// It passes from the pool to the loop and back, so one thread at a time uses it.
struct Sources::Search {
  Search(const Json& own_arguments, const ToolContext& own_context, ToolReply own_reply)
      : arguments(own_arguments), context(own_context), reply(std::move(own_reply)) {}

  const Json& arguments;
  const ToolContext& context;
  ToolReply reply;  ///< Keeps the two above alive.
  std::shared_ptr<const Market> market;
  std::vector<Question> questions;
  std::optional<std::stop_callback<Task>> on_stop;
};

Sources::Sources(std::shared_ptr<const Markets> markets) try
    : markets_(std::move(markets)),
      matchers_(markets_->options().matching_threads, max_queued_searches) {
  for (const ProductSource& source : markets_->options().sources)
    callers_.emplace_back(source.threads, max_queued_per_source);
  // Opens the loop's descriptors now, and not at its first timer, when there may be none left.
  const asio::steady_timer first(*loop_);
  thread_ = std::thread([this, work = asio::make_work_guard(*loop_)] { loop_->run(); });
} catch (const boost::system::system_error& cause) {
  throw Exception(ErrorCode::overloaded, "cannot make an event loop: " + cause.code().message());
}

Sources::~Sources() {
  post_([this] {
    while (!waiting_.empty()) abandon(waiting_.begin()->first);
    loop_->stop();
  });
  thread_.join();
}

void Sources::search(const Json& arguments, const ToolContext& context, ToolReply reply) {
  if (matchers_.is_full())
    return reply.fail({ErrorCode::overloaded, "too many searches are waiting for a thread"});
  const auto search = std::make_shared<Search>(arguments, context, std::move(reply));
  matchers_.post([this, search] { guarded(search->reply, [&] { prepare(search); }); });
}

void Sources::prepare(const std::shared_ptr<Search>& search) {
  const ToolContext& context = search->context;
  if (context.stop.stop_requested()) return;
  search->market = markets_->current();
  const SearchQuery query = make_query(search->arguments, *context.demand, search->market->pricing);
  search->market->require_platform(query.platform);
  const std::vector<ProductSource>& sources = markets_->options().sources;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    if (!query.platform.empty() && fold(query.platform) != fold(sources[at].platform)) continue;
    Question& question = search->questions.emplace_back();
    question.source = at;
    question.query = product_query(query, context, sources[at].currency, *markets_->lexicon());
    question.query.deadline = deadline_for(sources[at], context);
    question.query.stop = question.stop.get_token();
    if (question.query.text.empty())
      throw Exception(ErrorCode::bad_input, "the query must not be empty");
  }
  if (search->questions.empty()) return conclude(*search);
  post_([this, search] { ask_all(search); });
}

void Sources::ask_all(const std::shared_ptr<Search>& search) {
  const SearchId id = ++last_id_;
  waiting_[id] = search;
  search->on_stop.emplace(search->context.stop,
                          [this, id, post = post_] { post([this, id] { abandon(id); }); });
  for (std::size_t at = 0; at < search->questions.size(); ++at) ask(id, at, search->questions[at]);
}

void Sources::ask(SearchId id, std::size_t position, Question& question) {
  const auto answer = [this, id, position, post = post_](const std::shared_ptr<const Json>& offers,
                                                         const Error& error) {
    post([this, id, position, offers, error] { settle(id, position, offers, error); });
  };
  question.timer = std::make_unique<asio::steady_timer>(*loop_, question.query.deadline);
  question.timer->async_wait([answer](const boost::system::error_code& is_cancelled) {
    if (!is_cancelled) answer(nullptr, {ErrorCode::timed_out, "the source gave no answer in time"});
  });
  const ToolReply reply(
      [answer](Json offers) { answer(std::make_shared<const Json>(std::move(offers)), {}); },
      [answer](const Error& error) { answer(nullptr, error); });
  const ProductSource& source = markets_->options().sources[question.source];
  BoundedPool& caller = callers_[question.source];
  if (caller.is_full())
    return reply.fail({ErrorCode::overloaded, "too many searches wait for this source"});
  caller.post([&source, query = question.query, reply] {
    if (!query.stop.stop_requested()) guarded(reply, [&] { source.search(query, reply); });
  });
}

void Sources::settle(SearchId id, std::size_t position, std::shared_ptr<const Json> offers,
                     Error error) {
  const auto found = waiting_.find(id);
  if (found == waiting_.end()) return;
  const std::shared_ptr<Search> search = found->second;
  Question& question = search->questions[position];
  if (!std::exchange(question.timer, nullptr)) return;
  question.offers = std::move(offers);
  question.error = std::move(error);
  question.stop.request_stop();
  const auto is_open = [](const Question& other) { return other.timer != nullptr; };
  if (std::ranges::any_of(search->questions, is_open)) return;
  search->on_stop.reset();
  waiting_.erase(found);
  matchers_.post([this, search] { guarded(search->reply, [&] { conclude(*search); }); });
}

void Sources::abandon(SearchId id) {
  const auto entry = waiting_.extract(id);
  if (entry.empty()) return;
  Search& search = *entry.mapped();
  search.on_stop.reset();
  for (Question& question : search.questions) {
    question.timer.reset();
    question.stop.request_stop();
  }
  search.reply.fail({ErrorCode::cancelled, "the search was cancelled"});
}

void Sources::conclude(const Search& search) const {
  if (search.context.stop.stop_requested()) return;
  const Options& options = markets_->options();
  LiveOffers live;
  for (const Question& question : search.questions) {
    const ProductSource& source = options.sources[question.source];
    if (question.offers) {
      live.add_reply(source, *question.offers, search.context.credentials, options.log,
                     markets_->lexicon());
    } else {
      live.add_failure(source, question.error, search.context.credentials, options.log);
    }
  }
  search.reply.send(
      item_search(*search.market, search.arguments, search.context, traced_removals, &live));
}

}  // namespace

decltype(Tool::run_async) search_with_sources(std::shared_ptr<const Markets> markets) {
  return std::bind_front(&Sources::search, std::make_shared<Sources>(std::move(markets)));
}

}  // namespace tine::shop
