// An MCP server on standard input and output that misbehaves on request. It answers one message at
// a time. Arguments: its kind (see `handshake`), then names of further tools.

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <unistd.h>

#include "protocols/json.hpp"

namespace tine {
namespace {

void send(Json message) {
  message["jsonrpc"] = "2.0";
  std::cout << message.dump() << '\n' << std::flush;
}

Json text(const std::string& words) {
  return {{"content", Json::array({{{"type", "text"}, {"text", words}}})}};
}

[[noreturn]] void hang() {
  for (;;) pause();
}

Json own_state() {
  Json state{{"pid", getpid()}, {"directory", std::filesystem::current_path().string()}};
  for (char** entry = environ; *entry != nullptr; ++entry) state["env"].push_back(*entry);
  constexpr int descriptors_to_try = 256;
  for (int descriptor = 0; descriptor < descriptors_to_try; ++descriptor) {
    if (std::filesystem::is_symlink("/proc/self/fd/" + std::to_string(descriptor)))
      state["descriptors"].push_back(descriptor);
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  state["blocks_signals"] = sigismember(&blocked, SIGINT) + sigismember(&blocked, SIGTERM) > 0;
  state["ignores_sigpipe"] = std::signal(SIGPIPE, SIG_DFL) == SIG_IGN;
  return state;
}

class FakeServer {
 public:
  FakeServer(std::string kind, std::vector<std::string> more_tools)
      : kind_(std::move(kind)), tools_(std::move(more_tools)) {
    tools_.insert(tools_.end(), {"state", "echo", "search", "write", "act"});
  }

  void serve() {
    for (std::string line; std::getline(std::cin, line);) {
      const Json message = Json::parse(line);
      const std::string method = text_member(message, "method");
      heard_.push_back(method);
      id_ = member(message, "id");
      const Json& params = member(message, "params");
      if (id_.is_null()) continue;
      if (method == "tools/list") {
        reply(page(text_member(params, "cursor")));
      } else if (method == "tools/call") {
        call(text_member(params, "name"), params);
      } else {
        handshake(method);
      }
    }
  }

 private:
  void reply(const Json& result) const { send({{"id", id_}, {"result", result}}); }
  void refuse(int code, const Json& data = {}) const {
    send({{"id", id_}, {"error", {{"code", code}, {"message", "no"}, {"data", data}}}});
  }

  void handshake(const std::string& method) {
    const Json current{{"supportedVersions", Json::array({"2026-07-28"})}};
    if (kind_ == "mute" || method == "ping")
      return kind_ == "mute" ? void() : reply(Json::object());
    if (kind_ == "future") return refuse(-32022, {{"supported", Json::array({"2099-01-01"})}});
    if (kind_ == "current") return reply(current);
    if (kind_ == "late") {  // Its answer to the first probe is lost.
      if (method == "initialize")
        return refuse(-32022, {{"supported", Json::array({"2026-07-28"})}});
      return heard_.size() == 1 ? void() : reply(current);
    }
    if (method == "initialize") return reply({{"protocolVersion", "2025-06-18"}});
    if (kind_ == "brittle") _exit(1);
    if (kind_ != "quiet") refuse(-32601);
  }

  /// One tool a page.
  Json page(const std::string& cursor) const {
    const std::size_t at = cursor.empty() ? 0 : std::stoul(cursor);
    const Json tool{{"name", tools_[at]},
                    {"description", "Does " + tools_[at] + '.'},
                    {"inputSchema", {{"type", "object"}}},
                    {"annotations", {{"readOnlyHint", tools_[at] == "search"}}}};
    Json result{{"tools", Json::array({tool})}};
    if (at + 1 < tools_.size()) result["nextCursor"] = std::to_string(at + 1);
    if (kind_ == "endless") result["nextCursor"] = "0";
    return result;
  }

  void call(const std::string& tool, const Json& params) {
    const Json& arguments = params["arguments"];
    if (tool == "state") {
      Json state = own_state();
      state["heard"] = heard_;
      state["meta"] = member(params, "_meta");
      return reply({{"structuredContent", state}});
    }
    if (tool == "echo") return reply(arguments);
    if (tool == "act") return act(text_member(arguments, "do"), params);
    if (tool == "write") std::ofstream("written", std::ios::app) << arguments.dump() << '\n';
    reply(text(tool + " got " + arguments.dump()));
  }

  void act(const std::string& deed, const Json& params) {
    std::cerr << "about to " << deed << '\n';
    if (deed == "die") _exit(3);
    if (deed == "ignore") return;
    if (deed == "hang") hang();
    if (deed == "leak") {
      const std::string state = own_state().dump();
      std::cerr << state << '\n';
      std::cout << state << '\n';
      Json result = text(state);
      result["isError"] = true;
      return reply(result);
    }
    if (deed == "ask back") return ask_back();
    if (deed == "linger") return linger();
    if (deed == "defer" && !params.contains("requestState"))
      return reply({{"resultType", "input_required"}, {"requestState", "again"}});
    if (deed == "babble")
      std::cout << "Loading\xff...\n{\"half\n[]\n{\"jsonrpc\":\"2.0\",\"id\":{}}\n";
    if (deed == "flood") std::cout << std::string(std::size_t{1} << 20, 'x') << std::flush;
    if (deed == "change") send({{"method", "notifications/tools/list_changed"}});
    if (deed == "go deaf") close(STDIN_FILENO);
    reply(text("done" + text_member(params, "requestState")));
    if (deed == "go deaf") hang();
  }

  void ask_back() const {
    Json answers;
    for (const std::string method : {"ping", "sampling/createMessage"}) {
      send({{"id", method}, {"method", method}});
      std::string line;
      std::getline(std::cin, line);
      answers[method] = Json::parse(line);
    }
    reply({{"structuredContent", answers}});
  }

  /// Starts a process that nothing but SIGKILL ends. It holds the named pipe "alive" open.
  void linger() const {
    std::ofstream alive("alive");
    if (fork() == 0) {
      std::ignore = std::signal(SIGTERM, SIG_IGN);
      hang();
    }
    alive << "started\n" << std::flush;
    reply(text("done"));
  }

  std::string kind_;
  std::vector<std::string> tools_;
  std::vector<std::string> heard_;
  Json id_;
};

}  // namespace
}  // namespace tine

int main(int argc, char** argv) {
  tine::FakeServer(argv[1], {argv + 2, argv + argc}).serve();
}
