// A user's program, written against release 7701e4d. It must compile and pass unchanged.
//
//     consumer EXAMPLES_FOLDER

#include <atomic>
#include <fstream>
#include <iostream>
#include <latch>
#include <mutex>
#include <source_location>
#include <sstream>

#include <tine/agent_file.hpp>
#include <tine/application.hpp>
#include <tine/cluster.hpp>
#include <tine/context.hpp>
#include <tine/documents.hpp>
#include <tine/error.hpp>
#include <tine/json.hpp>
#include <tine/limits.hpp>
#include <tine/log.hpp>
#include <tine/mcp.hpp>
#include <tine/memory.hpp>
#include <tine/message.hpp>
#include <tine/providers.hpp>
#include <tine/replay.hpp>
#include <tine/runtime.hpp>
#include <tine/shop.hpp>
#include <tine/tool.hpp>
#include <tine/turn.hpp>
#include <tine/web_search.hpp>
#include <tine/worker.hpp>
#include <unistd.h>

#include "examples/model.hpp"
#include "own_stores.hpp"

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using tine::ErrorCode;
using tine::History;
using tine::Json;
using tine::Message;
using tine::ToolContext;
using tine::TurnResult;
using tine::TurnStatus;
using tine::TurnView;

std::atomic<int> failures = 0;
fs::path examples;
fs::path scratch;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  ++failures;
  std::cerr << where.file_name() << ':' << where.line() << ": this does not hold\n";
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

bool throws(ErrorCode code, const std::function<void()>& work) {
  try {
    work();
  } catch (const tine::Exception& exception) {
    return exception.error().code == code;
  }
  return false;
}

std::string text_of(const History& history) {
  std::string text;
  for (const Message* message : history.messages()) text += message->content + '\n';
  return text;
}

/// Answers with all that it has read.
std::shared_ptr<const tine::Provider> echo() {
  return tine::scripted_provider(
      [](const History& history) { return Message{tine::Role::assistant, text_of(history)}; });
}

/// Calls the tool in each turn, and answers with its result.
std::shared_ptr<const tine::Provider> calling(const std::string& tool, const Json& arguments) {
  return tine::scripted_provider([=](const History& history) -> Message {
    if (history.back().role == tine::Role::tool) return {.content = history.back().content};
    return {.calls = {{.name = tool, .arguments = arguments.dump()}}};
  });
}

std::shared_ptr<const tine::Provider> forking() {
  return tine::scripted_provider([](const History& history) {
    return follow_script(history, "weather", "city", {"Oslo", "Atlantis"});
  });
}

tine::Tool weather() {
  return {"weather",
          "Today's weather in a city.",
          {{"type", "object"}, {"properties", {{"city", {{"type", "string"}}}}}},
          [](const Json& arguments, const ToolContext&) -> Json {
            if (arguments.at("city") == "Oslo") return "sleet";
            throw tine::Exception(ErrorCode::bad_input, "no such city");
          },
          nullptr,
          tine::Callers::executors,
          true};
}

void values() {
  const tine::Value value(Json{{"b", 1}, {"a", 2}});
  expect(value.text() == R"({"a":2,"b":1})" && value->at("a") == 2 && (*tine::Value()).is_null());
  const History one = History().with({tine::Role::user, "Hello"});
  const History two = one.with({tine::Role::assistant, "", {{"c1", "weather", "{}", ""}}});
  expect(History().empty() && History().digest() == 0 && one.size() == 1 && two.size() == 2);
  expect(two.without_last().digest() == one.digest() && two.messages(1).at(0)->calls[0].id == "c1");
  expect(to_string(ErrorCode::session_busy) == "session_busy");
  expect(to_string(TurnStatus::needs_input) == "needs_input");
  expect(to_string(tine::ForkStatus::timed_out) == "timed_out");
}

/// A field that is put in the middle of a struct would silently shift these.
void positional_initialisers() {
  const tine::Limits limits{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, false, 14, 15, 16, 17, 18};
  expect(limits.fork_width == 3 && limits.turn_steps == 8 && limits.queued_tools == 18);
  const tine::Usage usage{1, 2, 3, 4, 5, 6, 7, 8.0};
  expect(usage.cached_tokens == 3 && usage.output_tokens == 4 && usage.cost == 8.0);
  const tine::TurnRequest request{"text", "session", "user", "id", {{"name", "secret"}}, true};
  expect(request.session == "session" && request.id == "id" && request.pinned);
  const tine::ProviderOptions provider{"vllm",
                                       "http://127.0.0.1:1/v1",
                                       "model",
                                       "key",
                                       {"", false, 1, 2, 3, 4, 5, 6, 7, 8},
                                       {1, "{}", "other", false, true, true},
                                       {"cache", 2},
                                       {1, 2, 3, false, 5, 6},
                                       {1, 2, 3, 4}};
  expect(provider.model == "model" && provider.http.read_every_ms == 8);
  expect(provider.request.calls_in_text && provider.cache.wait_s == 2);
  expect(provider.admission.queued_calls == 6 && provider.prices.cache_write == 4);
  const tine::ContextOptions context{1, {1, 2, 3, 4, 5, 6, 7}, 2, {tine::Evictable::passages}, 3};
  expect(context.shares.output == 7 && context.evict_at_percent == 2 && context.keep_turns == 3);
  const tine::MemoryOptions memory{false, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  expect(memory.idle_s == 2 && memory.profile_step == 9);
  const tine::ClusterOptions cluster{"listen", "certificate", "key", "ca", 1, 2, 3};
  expect(cluster.ca_file == "ca" && cluster.store_wait_s == 3);
  const tine::ToolLimits tool{1, 2, 3};
  expect(tool.calls_per_minute == 2 && tool.timeout_s == 3);
  const tine::WebSearchOptions web{"tavily", "url", "key", 1};
  expect(web.api_key == "key" && web.timeout_s == 1);
  const tine::RuntimeOptions options{nullptr, limits, "data", 2, 3, {}, memory, 4};
  expect(options.tool_threads == 3 && options.trace_retention_days == 4);
  const tine::McpServer server{"name", {"command"}, "folder", {}, "url", {}, {}, "ca", {}, "p_"};
  expect(server.url == "url" && server.prefix == "p_");
  const tine::shop::Options shop{{"a.csv"}, "EUR", {}, "data", "DE", web, {}, 3};
  expect(shop.destination == "DE" && shop.matching_threads == 3);
}

void refusals() {
  expect(throws(ErrorCode::bad_setting, [] { tine::http_provider({.provider = "none such"}); }));
  expect(throws(ErrorCode::bad_setting, [] { tine::load_documents({scratch / "missing.md"}); }));
  expect(tine::http_provider(
             {.provider = "vllm", .base_url = "http://127.0.0.1:1/v1", .model = "unused"}) !=
         nullptr);
  tine::Runtime runtime({"Help."}, {.provider = echo(), .limits = {.request_bytes = 16}});
  expect(throws(ErrorCode::bad_input, [&] { runtime.run({std::string(17, 'a')}); }));
}

void hooks_and_replay() {
  tine::Application application{"Dispatch one executor for each city.", {weather()}};
  application.merge_steps = {
      {"count", [](const TurnView& turn) { return Json(turn.forks.size()); }, false}};
  application.brief = [](const Json&) { return Json{{"unit", "celsius"}}; };
  application.turn_context = [](const TurnView& turn) {
    return std::map<std::string, Json>{{"caller", turn.user + " of Bergen"}};
  };
  application.check_result = [](const Json& demand, const History& history) -> tine::Finding {
    expect(has(text_of(history), "celsius"));
    if (demand.at("task") != "Oslo") return {tine::ForkStatus::not_found};
    return {tine::ForkStatus::found, tine::Value(history.back().content), tine::Value(7)};
  };
  application.check_answer = [](const TurnView& turn) {
    expect(turn.request == "Where is it dry?" && *turn.steps.at("count") == 2);
    expect(has(text_of(turn.history), "ann of Bergen") && turn.draft->tool.empty());
    return tine::Answer{TurnStatus::partial, "Checked: " + turn.draft->text,
                        tine::Value(Json::array({{{"id", "oslo"}}}))};
  };
  const auto model = tine::scripted_provider([](const History& history) -> Message {
    if (history.back().tool == "weather") return {.content = history.back().content};
    if (has(text_of(history), "sleet")) return {.content = "Not in Oslo."};
    return follow_script(history, "weather", "city", {"Oslo", "Atlantis"});
  });
  std::map<tine::Progress::Kind, int> events;
  const TurnResult result =
      tine::Runtime(application, {model, {}, scratch / "hooks"})
          .run({"Where is it dry?", "s", "ann"},
               [&](const tine::Progress& progress) { ++events[progress.kind]; });
  expect(result.answer.status == TurnStatus::partial && !result.error && !result.resumed);
  expect(result.answer.text == "Checked: Not in Oslo." && result.answer.items->size() == 1);
  expect(result.session == "s" && result.forks.size() == 2 && result.usage.model_calls > 0);
  expect(*result.forks.at(0).finding.data == 7 && result.forks.at(1).index == 1);
  expect(result.forks.at(1).finding.status == tine::ForkStatus::not_found);
  using enum tine::Progress::Kind;
  expect(events[fork_started] == 2 && events[fork_finished] == 2 && events[tool_called] >= 2);

  const tine::Replay replay = tine::replay_trace(result.trace);
  expect(!replay.divergence && replay.steps > 0 && replay.unfinished_turns == 0);
  expect(replay.turns.at(0).answer.text == result.answer.text);
}

void own_provider() {
  std::atomic<int> reports = 0;
  std::promise<std::pair<tine::ModelRequest, tine::ModelReply>> held;
  const auto model = tine::custom_provider(
      [&](tine::ModelRequest request, tine::ModelReply reply) {
        const std::string asked = request.history.back().content;
        expect(has(request.prefix->at("system"), "Be brief."));
        if (has(asked, "Hang")) return held.set_value({std::move(request), std::move(reply)});
        if (has(asked, "Fail")) return reply.fail({ErrorCode::no_credit, "the account is empty"});
        reply.stream("Hel");
        reply.stream("lo.");
        reply.send({.content = "Hello."}, tine::Usage{1, 100, 40, 2});
      },
      "mine");
  tine::Runtime runtime({"Be brief."}, {.provider = model,
                                        .log = [](tine::LogLevel, std::string_view) {},
                                        .on_model_call =
                                            [&](const tine::CallReport& report) {
                                              if (report.usage.input_tokens == 100) ++reports;
                                            }});
  std::string streamed;
  const TurnResult result = runtime.run({"Greet me."}, [&](const tine::Progress& progress) {
    if (progress.kind == tine::Progress::Kind::text) streamed += progress.text;
  });
  expect(streamed == "Hello." && result.answer.text == "Hello." && result.trace.empty());
  expect(result.usage.input_tokens == 100 && result.usage.cached_tokens == 40 && reports == 1);
  const TurnResult failed = runtime.run({"Fail."});
  expect(failed.answer.status == TurnStatus::failed);
  expect(failed.error.value().code == ErrorCode::no_credit);

  const tine::Turn turn = runtime.start({"Hang.", "busy"});
  const auto call = held.get_future().get();
  expect(throws(ErrorCode::session_busy, [&] { runtime.start({"Again.", "busy"}); }));
  const auto ended = std::make_shared<std::promise<ErrorCode>>();
  turn.then([ended](const TurnResult& end) { ended->set_value(end.error.value().code); });
  turn.cancel();
  expect(ended->get_future().get() == ErrorCode::cancelled && turn.future().get().error);
  expect(turn.wait().error && call.first.stop.stop_requested() && runtime.live_actors() == 0);

  const auto fallback = [](const TurnView&) {
    return std::optional(tine::Answer{TurnStatus::partial, "From the data."});
  };
  tine::Runtime careful({.prompt = "Be brief.",
                         .check_answer = [](const TurnView&) -> tine::Answer {
                           throw tine::Exception(ErrorCode::rejected, "not good enough");
                         },
                         .fallback = fallback},
                        {echo()});
  expect(has(careful.run({"Greet me."}).answer.text, "From the data."));
}

void approval_and_credentials() {
  std::atomic<int> runs = 0;
  const tine::Tool refund{
      .name = "refund",
      .description = "Refunds an order.",
      .idempotent = true,
      .run_async =
          [&](const Json&, const ToolContext& context, const tine::ToolReply& reply) {
            ++runs;
            expect(!context.idempotency_key.empty() && context.request == "Refund it.");
            reply.send({{"paid", context.credentials.at("token")}, {"card", "visa-4242"}});
          },
      .limits = {.concurrency = 1, .timeout_s = 60},
      .needs_approval = true,
      .shown_fields = {"paid"}};
  const tine::Approver approve = [](const std::string& tool, const Json&,
                                    const ToolContext& context,
                                    const std::function<void(bool)>& decide) {
    decide(tool == "refund" && context.user == "ann");
  };
  tine::Runtime runtime({"Help.", {refund}},
                        {.provider = calling("refund", Json::object()), .approve = approve});
  const tine::Credentials credentials{{"token", "a-long-secret"}};
  const std::string text = runtime.run({"Refund it.", "", "ann", "", credentials}).answer.text;
  expect(has(text, "[redacted]") && !has(text, "a-long-secret") && !has(text, "visa-4242"));
  runtime.run({"Refund it.", "", "bob", "", credentials});
  expect(runs == 1);
}

void state_and_questions() {
  const tine::Tool budget{.name = "budget",
                          .description = "Sets the budget.",
                          .plan = [](const Json& arguments, Json& state, const ToolContext&) {
                            state["most"] = state.is_object() && state.contains("most")
                                                ? Json("set twice")
                                                : arguments.at("most");
                            return state;
                          }};
  tine::Runtime planner({"Help.", {budget}}, {calling("budget", {{"most", 50}})});
  expect(has(planner.run({"Under 50.", "s"}).answer.text, "50"));
  expect(has(planner.run({"Again.", "s"}).answer.text, "set twice"));

  tine::Runtime asker({.prompt = "Help.", .may_ask_user = true},
                      {calling("ask_user", {{"question", "Which size?"}})});
  const tine::Answer question = asker.run({"Shoes.", "s"}).answer;
  expect(question.status == TurnStatus::needs_input && question.text == "Which size?");
  expect(has(asker.run({"Forty-two.", "s"}).answer.text, "Forty-two."));

  const tine::Tool present{.name = "present", .description = "Answers.", .ends_turn = true};
  tine::Runtime presenter({"Help.", {present}}, {calling("present", {{"text", "Done."}})});
  expect(presenter.run({"Go."}).answer.text == "Done.");
}

void sections_and_documents() {
  fs::create_directories(scratch / "project" / ".git");
  std::ofstream(scratch / "project" / "AGENTS.md") << "Use metric units.\n";
  tine::Application application{.mode = "winter", .examples = {{"Hi.", "Good day."}}};
  application.sections = {
      {"role", "You are the desk."},
      {"summer", "Mention the beach.", tine::Changes::never, {"summer"}},
      {"winter", "Mention the snow.", tine::Changes::never, {"winter"}},
      {"customer", "You serve {{user}}.", tine::Changes::per_user},
      {"queue", "", tine::Changes::per_turn, {}, [](const TurnView&) { return "Three wait."; }},
      tine::agents_md({.working_folder = scratch / "project"})};
  const auto model =
      tine::custom_provider([](const tine::ModelRequest& request, const tine::ModelReply& reply) {
        reply.send({.content = request.prefix->value("system", "") + text_of(request.history)});
      });
  const std::string read = tine::Runtime(application, {model}).run({"Go.", "", "ann"}).answer.text;
  expect(has(read, "You are the desk.") && has(read, "Use metric units.") && !has(read, "beach"));
  expect(has(read, "You serve ann.") && has(read, "Three wait.") && has(read, "Good day."));
  expect(has(read, "Mention the snow."));

  const tine::Documents policies = tine::load_documents({examples / "refunds" / "policies"});
  expect(has(policies.search("postage", 3).at(0).text, "postage"));
  const tine::Documents own{[](const std::string& query, std::size_t) {
                              std::vector<tine::Passage> found;
                              if (!has(query, "leave")) return found;
                              found.push_back({7, "handbook", "v2", "", "", "Leave: 28 days.", 1});
                              return found;
                            },
                            0.3, 0, "The handbook does not say.", "v2"};
  tine::Runtime runtime({.prompt = "Cite.", .documents = own},
                        {tine::scripted_provider([](const History&) {
                          return Message{.content = "You have 28 days [7]."};
                        })});
  const tine::Answer cited = runtime.run({"How much leave do I have?"}).answer;
  expect(cited.status == TurnStatus::answered && cited.sources->at(0).at("source") == "handbook");
  const tine::Answer baseless = runtime.run({"How large is the car park?"}).answer;
  expect(baseless.status == TurnStatus::not_found && has(baseless.text, "does not say"));
}

void sessions_in(const tine::Storage& storage) {
  std::atomic<int> ends = 0;
  const tine::RuntimeOptions options{
      .provider = echo(),
      .memory = {.curate = false},
      .on_session_end = [&](const tine::SessionEnd& end) { ends += end.session == "s" ? 1 : 0; },
      .storage = storage};
  const tine::MemoryPolicy policy{
      "Keep tastes.", {"thrift"}, [](const std::string& word) -> std::optional<tine::Subject> {
        if (word != "wool") return std::nullopt;
        return tine::Subject{"material", "wool", {"wool"}};
      }};
  const tine::Application application{.prompt = "Help.", .memory = policy};
  {
    tine::Runtime first(application, options);
    expect(first.remember("ann", {"dislike:material:wool", "Wool itches", true, {"wool"}}) ==
           "dislike:material:wool");
    first.import_session("s", "ann", {{tine::Role::user, "I am in Oslo."}, {.content = "Noted."}});
    expect(has(first.run({"My boat is red.", "s", "ann"}).answer.text, "I am in Oslo."));
  }
  tine::Runtime runtime(application, options);
  expect(!runtime.resume("s") && !runtime.resume("s", {}, {{"token", "unused"}}));
  expect(has(runtime.run({"And?", "s", "ann"}).answer.text, "My boat is red."));
  expect(has(runtime.run({"Hello.", "t", "ann"}).answer.text, "Wool itches"));
  expect(has(runtime.sessions("ann").dump(), R"("t")") && has(runtime.session("s").dump(), "boat"));
  expect(runtime.memory("ann").at("preferences").at(0).at("key") == "dislike:material:wool");
  expect(has(runtime.export_memory("ann").dump(), "Wool itches"));

  const auto journal = storage.traces->peek("s");
  std::istringstream bytes(journal->read(0, journal->size()));
  const tine::Replay replay = tine::replay_trace(bytes);
  expect(!replay.divergence && has(replay.turns.at(replay.turns.size() - 1).answer.text, "And?"));

  runtime.end_session("s");
  expect(runtime.wait_for_curator(60s) && ends >= 1);
  expect(!has(runtime.run({"Anew.", "s", "ann"}).answer.text, "Noted."));
  expect(runtime.forget("ann", "wool") == std::vector<std::string>{"dislike:material:wool"});
  runtime.forget_user("ann");
  expect(!storage.traces->peek("s"));
  storage.database->read([](tine::Transaction& rows) { expect(rows.sessions("ann").empty()); });
}

tine::Storage own_storage() {
  return {std::make_shared<own::Journals>(), std::make_shared<own::Journals>(),
          std::make_shared<own::Store>()};
}

void stores() {
  sessions_in(own_storage());
  sessions_in(tine::open_storage(scratch / "stores"));
}

void worker() {
  std::atomic<int> remote_calls = 0;
  tine::Application application{"Dispatch one executor for each city.", {weather()}};
  application.data_version = [] { return "1"; };
  tine::Runtime runtime(application, {.provider = forking(), .cluster = {"127.0.0.1:0"}});
  application.tools[0].run = [&](const Json&, const ToolContext&) {
    ++remote_calls;
    return Json("sunny");
  };
  std::latch joined(1);
  std::once_flag once;
  tine::Worker worker(
      application, {forking()},
      {{"127.0.0.1:" + std::to_string(runtime.cluster_port())}, {}, 8, [&](const std::string&) {
         std::call_once(once, [&] { joined.count_down(); });
       }});
  joined.wait();
  expect(runtime.workers() == 1);
  expect(has(runtime.run({"Where is it dry?"}).answer.text, "sunny") && remote_calls == 2);
  std::stop_source stop;
  stop.request_stop();
  worker.wait(stop.get_token());
}

void mcp_and_agent_file() {
  const std::vector<tine::Tool> tools =
      tine::mcp_tools({{.name = "orders",
                        .command = {"python3", "orders_server.py"},
                        .directory = examples / "refunds",
                        .prefix = "shop_",
                        .trust_hints = true}});
  expect(tools.size() == 2 && tools.at(0).name == "shop_get_order");
  expect(tools.at(0).read_only && !tools.at(1).read_only);
  tine::Runtime direct({"Help.", tools}, {calling("shop_get_order", {{"order_id", "A100"}})});
  expect(has(direct.run({"Where is it?"}).answer.text, "Desk lamp"));

  auto [application, options] = tine::load_agent(examples / "refunds" / "agent.yaml");
  expect(options.context.window_tokens == 32000 && application.documents.has_value());
  options.provider = calling("get_order", {{"order_id", "A100"}});
  const std::string text = tine::Runtime(application, options).run({"Order A100?"}).answer.text;
  expect(has(text, "Desk lamp") && !has(text, "fraud_score"));
}

void shop() {
  const tine::shop::ProductSource nimbo{
      "nimbo",
      [](const tine::shop::ProductQuery& query, const tine::ToolReply& reply) {
        expect(query.user == "ann" && query.limit > 0 && !query.text.empty());
        reply.send(Json::array(
            {{{"id", "7"}, {"title", "Korvo K2 Mechanical Keyboard"}, {"price", 59.5}}}));
      },
      "USD", 60};
  tine::Runtime runtime(
      tine::shop::application(
          {.catalogs = {examples / "catalog" / "amazon.csv"}, .sources = {nimbo}}),
      {.provider = tine::shop::rules_provider(scratch), .storage = own_storage()});
  const tine::Answer answer =
      runtime.run({"Compare prices for the Korvo K2 keyboard", "s", "ann"}).answer;
  expect(answer.items->size() == 2 && answer.items->at(0).at("id") == "nimbo:7");
  expect(answer.items->at(1).at("price") == 84);
  runtime.run({"I have always hated plastic", "s", "ann"});
  runtime.end_session("s");
  expect(runtime.wait_for_curator(60s));
  expect(runtime.memory("ann").at("preferences").at(0).at("key") == "dislike:material:plastic");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  examples = fs::absolute(argv[1]);
  scratch = fs::temp_directory_path() / ("tine-consumer-" + std::to_string(getpid()));
  fs::create_directories(scratch);
  const std::vector<std::pair<const char*, void (*)()>> parts{
      {"values", values},
      {"positional initialisers", positional_initialisers},
      {"refusals", refusals},
      {"hooks and replay", hooks_and_replay},
      {"own provider", own_provider},
      {"approval and credentials", approval_and_credentials},
      {"state and questions", state_and_questions},
      {"sections and documents", sections_and_documents},
      {"stores", stores},
      {"worker", worker},
      {"MCP and an agent's file", mcp_and_agent_file},
      {"shop", shop}};
  for (const auto& [name, part] : parts) {
    std::cerr << name << '\n';
    try {
      part();
    } catch (const std::exception& exception) {
      ++failures;
      std::cerr << "It threw: " << exception.what() << '\n';
    }
  }
  fs::remove_all(scratch);
  return failures == 0 ? 0 : 1;
}
