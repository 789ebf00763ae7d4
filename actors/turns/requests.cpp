#include "actors/turns/requests.hpp"

#include <set>

#include <fmt/format.h>

#include "protocols/base64.hpp"
#include "protocols/json.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"

namespace tine::turns {
namespace {

void check_text(std::string_view what, const std::string& text, const Limits& limits) {
  if (std::ssize(text) > limits.request_bytes) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("{} has {} bytes, and limits.request_bytes allows {}", what,
                                text.size(), limits.request_bytes));
  }
  if (!is_utf8(text)) throw Exception(ErrorCode::bad_input, fmt::format("{} is not UTF-8", what));
}

}  // namespace

void check_id(std::string_view kind, const std::string& id) {
  constexpr std::size_t max_id_bytes = 256;
  if (one_line(id, max_id_bytes) == id) return;
  throw Exception(ErrorCode::bad_input,
                  fmt::format("a {} id must be one line of UTF-8, of at most {} bytes and with no "
                              "space at either end",
                              kind, max_id_bytes));
}

void check_earlier(const std::vector<Message>& earlier) {
  for (const Message& message : earlier) {
    if (message.role == Role::tool || !message.calls.empty())
      throw Exception(ErrorCode::bad_input, "only words can be imported, not calls or results");
  }
}

void check_request(const TurnRequest& request, const Limits& limits) {
  if (trim(request.text).empty()) throw Exception(ErrorCode::bad_input, "the request is empty");
  check_text("the request", request.text, limits);
  check_id("session", request.session);
  check_id("user", request.user);
  check_id("request", request.id);
  check_earlier(request.earlier);
}

void require_taken(const FileRef& file, const Provider& provider) {
  if (provider.takes(file)) return;
  const std::string model = one_line(provider.identity().model);
  throw Exception(ErrorCode::bad_input,
                  fmt::format("{} cannot be sent: the model {}takes no {} at this provider",
                              file.name, model.empty() ? "" : model + ' ', file.kind()));
}

Value take_files(TurnRequest& request, const RuntimeOptions& options, FileData& data) {
  Json attached;
  std::set<std::string> names;
  for (const File& file : std::exchange(request.files, {})) {
    FileRef described = describe_file(file, options.limits.file_bytes);
    require_taken(described, *options.provider);
    if (const int window = options.context.window_tokens; window > 0 && described.tokens > window) {
      throw Exception(ErrorCode::bad_input,
                      fmt::format("{} takes about {} tokens, and context.window_tokens is {}",
                                  described.name, described.tokens, window));
    }
    if (!names.insert(described.name).second)
      described.name.insert(0, fmt::format("{}-", attached.size() + 1));
    data[described.id] = to_base64(file.bytes);
    attached.push_back(described.to_json());
  }
  if (!attached.is_null() && trim(request.text).empty()) request.text = "See the attached files.";
  if (!request.fork) return Value(std::move(attached));
  for (Json& demand : request.fork->demands) {
    lift_files(demand, options.limits.file_bytes, data);
    for (const FileRef& file : files_in(dump_json(demand)))
      require_taken(file,
                    *(options.executor_provider ? options.executor_provider : options.provider));
  }
  return Value(std::move(attached));
}

void check_decision(const Decision& decision, const Limits& limits) {
  check_text("the reason", decision.reason, limits);
  if (decision.arguments->is_null()) return;
  if (!decision.approved) throw Exception(ErrorCode::bad_input, "a denial takes no arguments");
  check_text("the JSON of the arguments", decision.arguments.text(), limits);
  if (!parse_json(decision.arguments.text()).value_or(nullptr).is_object())
    throw Exception(ErrorCode::bad_input, "the arguments must be a JSON object");
}

}  // namespace tine::turns
