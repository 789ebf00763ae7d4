#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "tine/error.hpp"
#include "tine/file.hpp"
#include "tine/json.hpp"
#include "tine/message.hpp"

namespace tine {

/// A source of model replies.
class Provider;

struct HttpSettings {
  std::string ca_file;          ///< Trusted in place of the system's certificates.
  bool proxy_variables = true;  ///< Obey HTTPS_PROXY and its kin, except for loopback.
  double connect_timeout_s = 10;
  double idle_timeout_s = 60;    ///< The longest silence within a reply.
  double total_timeout_s = 600;  ///< Of one attempt.
  int retries = 2;
  double retry_delay_s = 0.5;     ///< Doubles with each retry, up to 16 times, less some jitter.
  double max_retry_after_s = 60;  ///< A server that asks for a longer wait fails the call.
  int reply_bytes = 32 * 1024 * 1024;  ///< Of one streamed reply, framing included.
  /// After its first tokens, a reply is read this often and not at each chunk, which saves most of
  /// the CPU that streaming takes. Its text and its end are seen at most this late. 0: at once.
  int read_every_ms = 20;
};

struct RequestSettings {
  int max_output_tokens = 0;   ///< 0: the provider's default.
  std::string extra;           ///< A JSON object of further fields; null takes one out.
  std::string fallback_model;  ///< Asked when the model fails for good.
  bool send_reasoning = true;  ///< False for a model that refuses its own reasoning.
  bool thinks_inline = false;  ///< Its text up to </think> is reasoning.
  bool calls_in_text = false;  ///< A reply of nothing but <tool_call> tags is taken as calls.
  /// How a reply of a known shape is asked for: schema, tool_choice or none. Empty: as the
  /// provider's profile says.
  std::string constrain;
  std::string headers;           ///< A JSON object of further HTTP headers. Its values are secrets.
  std::string reasoning_effort;  ///< In the provider's words, such as none, low or high.
  std::string profiles;          ///< A YAML file that goes over what Tine knows of models.
};

struct CacheSettings {
  std::string key;  ///< Sent to providers that route by one.
  /// The longest that a call waits for another to write their cold prefix. 0: none waits.
  double wait_s = 20;
};

/// Shared by all runtimes and sessions that use the provider.
struct AdmissionSettings {
  int concurrency = 256;
  double requests_per_minute = 0;  ///< 0: no limit.
  double tokens_per_minute = 0;
  bool counts_cached_tokens = true;  ///< False if the provider's limit leaves cache reads out.
  /// How far calls may run ahead of those rates. Some servers enforce a minute's limit by the
  /// second.
  double burst_s = 0.25;
  int queued_calls = 8192;  ///< More are refused at once.
};

/// For a million tokens, in any one currency. With none, a known model at its provider's own URL
/// has its list prices in US dollars, and no cost is reported for any other.
struct Prices {
  double input = 0;
  double output = 0;
  double cached = -1;       ///< Negative: as `input`.
  double cache_write = -1;  ///< Negative: as `input`.
};

/// Another provider, which is asked when the first fails for good.
struct Fallback {
  std::string provider;  ///< Empty: none.
  std::string base_url;
  std::string model;
  std::string api_key;
  Prices prices;
};

struct ProviderOptions {
  /// openai, openai-responses, anthropic, dashscope, deepseek, gemini, openrouter, azure, bedrock,
  /// vertex, vllm, llama.cpp, ollama, or one from `RequestSettings::profiles`.
  std::string provider = "openai";
  std::string base_url;  ///< Empty: the provider's own.
  std::string model;     ///< Empty: a usual one of the provider's.
  std::string api_key;   ///< May be empty for a server that needs none.
  HttpSettings http;
  RequestSettings request;
  CacheSettings cache;
  AdmissionSettings admission;
  Prices prices;
  Fallback fallback;
  /// In place of `api_key`, for a key that expires. It is asked before the first call, when its key
  /// is five minutes old and when the server refuses that. It has a thread, so it may block.
  std::function<std::string()> key_source;
};

/// Streams replies from a model server. Throws on a bad option.
std::shared_ptr<const Provider> http_provider(ProviderOptions options);

/// Answers each call with `script`, on the event loop. An exception fails that call.
std::shared_ptr<const Provider> scripted_provider(
    std::function<Message(const History& history)> script, std::string name = "scripted");

struct ModelRequest {
  Value prefix;  ///< {"system", "tools": [{"name", "description", "parameters"}]}: always the same.
  History history;
  std::stop_token stop;  ///< Set once nobody waits for the reply.
  /// Null, or what the reply should be: {"tools": of which it calls one, or none if that is empty;
  /// "schema": for the whole reply, as text}. Either may be missing, and a client may ignore both.
  Value shape;
  std::vector<File> files;  ///< Those that the history names, in order.
};

/// Takes a model's reply. It may be copied, used from any thread and outlive the runtime. The first
/// `send` or `fail` counts, and dropping the last copy before one fails the call.
class ModelReply {
 public:
  struct State;
  explicit ModelReply(std::shared_ptr<State> state) : state_(std::move(state)) {}

  /// Shows the next piece of the message's text to listeners.
  void stream(std::string text) const;
  /// `message` is whole, streamed text included.
  void send(Message message, std::optional<Usage> usage = {}) const;
  void fail(Error error) const;

 private:
  std::shared_ptr<State> state_;
};

/// Your own model client. `call` starts on an event loop, so it must not block; retries and rate
/// limits are its own affair. An exception fails that call.
std::shared_ptr<const Provider> custom_provider(
    std::function<void(ModelRequest request, ModelReply reply)> call, std::string name = "custom");

}  // namespace tine
