#include "tests/support/rig.hpp"

#include "actors/live/archive.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "tine/journal.hpp"

namespace tine::test {

Rig::Rig(Script script, bench::MockOptions server)
    : server_([&] {
        server.script = [this, script = std::move(script)](const MockRequest& request) {
          const std::scoped_lock lock(mutex_);
          requests_.push_back(request);
          return script(request);
        };
        return std::move(server);
      }()) {
  provider = {.base_url = server_.base_url(),
              .model = "mock",
              .http = {.proxy_variables = false, .retries = 0, .retry_delay_s = 0.001}};
}

RuntimeOptions Rig::options() const {
  return {.provider = http_provider(provider),
          .limits = limits,
          .data_dir = folder_.path(),
          .threads = threads,
          .context = context,
          .store = store};
}

Runtime& Rig::runtime(Application application) {
  return runtime_.emplace(std::move(application), options());
}

std::string Rig::trace(const std::string& session, bool curators) const {
  const Storage storage = live::storage_for(options());
  const auto journal = (curators ? storage.curator_traces : storage.traces)->peek(session);
  return journal ? journal->read(0, journal->size()) : "";
}

std::vector<MockRequest> Rig::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

Application librarian() {
  return {.prompt = "You look things up.",
          .tools = {{.name = "lookup",
                     .description = "Finds a page.",
                     .parameters = Json::parse(R"({"type": "object", "required": ["query"],
                         "properties": {"query": {"type": "string"}, "page": {"type": "integer"}}})"),
                     .run = [](const Json& arguments,
                               const ToolContext&) { return Json{{"about", arguments["query"]}}; },
                     .read_only = true,
                     .is_search = true}}};
}

MergeStep count_step() {
  return {"count", [](const TurnView& turn) { return Json(turn.forks.size()); }};
}

MockReply says(std::string text) {
  return {{.content = std::move(text)}};
}

MockReply calls(const std::string& tool, const Json& arguments) {
  return calls({{.name = tool, .arguments = dump_json(arguments)}});
}

MockReply calls(std::vector<ToolCall> list) {
  return {{.calls = std::move(list)}};
}

MockReply dispatches(const std::vector<std::string>& tasks) {
  Json demands = Json::array();
  for (const std::string& task : tasks) demands.push_back({{"task", task}});
  return calls("parallel_dispatch", {{"demands", demands}});
}

MockReply stalls() {
  return {.message = {.content = "This reply will never be finished."},
          .fault = MockReply::Fault::stall};
}

MockReply fails(int status, std::string message) {
  return {.message = {.content = std::move(message)}, .status = status};
}

std::string task_of(const MockRequest& request) {
  const auto demand = read_tag(
      request.history.messages(last_request_at(request.history)).front()->content, demand_tag);
  return demand ? text_member(*demand, "task") : "";
}

Script forking(std::vector<std::string> tasks, Script executor) {
  return [tasks = std::move(tasks), executor = std::move(executor)](const MockRequest& request) {
    if (!task_of(request).empty()) return executor(request);
    return request.history.back().role == Role::user ? dispatches(tasks) : says("done");
  };
}

MockReply diligent_executor(const MockRequest& request) {
  if (request.history.back().role == Role::user)
    return calls("lookup", {{"query", task_of(request)}});
  return says("read about " + task_of(request));
}

std::vector<Json> results_in(const History& history) {
  std::vector<Json> results;
  for (const Message* message : history.messages()) {
    if (message->role == Role::tool) results.push_back(Json::parse(message->content));
  }
  return results;
}

}  // namespace tine::test
