#include "apps/python/models.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "apps/python/bridge.hpp"
#include "apps/python/functions.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "protocols/provider.hpp"

namespace tine::python {
namespace {

void send_reply(const Json& json, const ModelReply& reply) {
  Message message{.content = text_member(json, "content"), .opaque = text_member(json, "opaque")};
  for (const Json& call : member(json, "calls")) {
    message.calls.push_back({text_member(call, "id"), text_member(call, "name"),
                             text_member(call, "arguments"), text_member(call, "opaque")});
  }
  std::optional<Usage> usage;
  if (const Json& counts = member(json, "usage"); counts.is_object()) {
    const auto count = [&](std::string_view name) {
      const Json& number = member(counts, name);
      return number.is_number_unsigned() ? number.get<std::int64_t>() : 0;
    };
    usage = {.input_tokens = count("input_tokens"),
             .cached_tokens = count("cached_tokens"),
             .output_tokens = count("output_tokens"),
             .cache_write_tokens = count("cache_write_tokens")};
    if (const Json& cost = member(counts, "cost"); cost.is_number())
      usage->cost = cost.get<double>();
  }
  reply.send(std::move(message), usage);
}

/// Asks a Python thread through a socket, so that no thread of the runtime takes the GIL.
std::function<std::string()> key_source_at(int given) {
  const std::shared_ptr<int> socket(new int(fcntl(given, F_DUPFD_CLOEXEC, 0)),
                                    [](const int* number) {
                                      close(*number);
                                      delete number;
                                    });
  const timeval patience{.tv_sec = 60};
  setsockopt(*socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return [socket] {
    std::string reply(std::size_t{64} * 1024, '\0');
    // An answer that came too late for the last question.
    while (recv(*socket, reply.data(), reply.size(), MSG_DONTWAIT) > 0) continue;
    const bool has_asked = send(*socket, "?", 1, MSG_NOSIGNAL) == 1;
    reply.resize(
        std::max<ssize_t>(has_asked ? recv(*socket, reply.data(), reply.size(), 0) : 0, 0));
    if (reply.starts_with('+')) return reply.substr(1);
    throw Exception(ErrorCode::unauthorized,
                    reply.empty() ? "api_key gave no answer" : reply.substr(1));
  };
}

}  // namespace

std::shared_ptr<const Provider> python_provider(Mailbox& mailbox, const std::string& kind) {
  auto call = [&mailbox, kind](const ModelRequest& request, const ModelReply& reply) {
    Json content = *request.prefix;
    Json& messages = content["messages"] = Json::array();
    for (const Message* message : request.history.messages())
      messages.push_back(schema::write(*message));
    content["files"] = request.files;
    content["shape"] = *request.shape;
    mailbox.ask(kind, content, request.stop,
                ToolReply([reply](const Json& json) { send_reply(json, reply); },
                          [reply](Error error) { reply.fail(std::move(error)); }),
                {.stream = [reply](std::string text) { reply.stream(std::move(text)); }});
  };
  return custom_provider(std::move(call), "python");
}

Model Model::http(const std::string& options_json, int key_socket) {
  auto options = data_reader.as<ProviderOptions>(parsed(options_json));
  if (key_socket >= 0) options.key_source = key_source_at(key_socket);
  llm::take_keys_from_environment(options);
  llm::require_keys(options, "pass api_key, or set " + llm::profile_for(options).key_variable);
  return {http_provider(std::move(options))};
}

bool Model::has_prices() const {
  return provider->has_prices();
}

}  // namespace tine::python
