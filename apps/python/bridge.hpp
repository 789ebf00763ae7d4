#pragma once

// A runtime behind a queue of JSON messages. Python takes them out on a thread of its own, so no
// thread of the runtime ever needs the GIL or holds a Python object.

#include <cstdint>
#include <memory>
#include <string>

namespace tine {
class Provider;
}

namespace tine::python {

struct Model {
  /// `key_socket` is -1, or leads to the function that gives keys.
  static Model http(const std::string& options, int key_socket);
  static Model shop_rules();
  bool has_prices() const;

  std::shared_ptr<const Provider> provider;
};

std::string replay(const std::string& file);

/// A load test's report as a "table" or as "html". With `before`, what changed since that one.
std::string show_report(const std::string& report, const std::string& before,
                        const std::string& form);

/// The schema's structs by name, each with its members and their types.
std::string describe_schema();

/// Whether a JSON Schema's `pattern` is one that the runtime enforces.
bool can_check(const std::string& pattern);

/// Any thread may use it. In a forked child, which has none of its threads, it refuses to work.
class Bridge {
 public:
  Bridge();
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  /// Makes the runtime, which may send messages at once. For a model that the definition has and
  /// that is null here, calls go to Python too.
  void open(const std::string& definition, const Model* model, const Model* executor_model);

  /// Runs the function of `Runtime` with that name.
  std::string command(const std::string& name, const std::string& arguments);
  /// False if no such turn is in flight.
  bool cancel(std::int64_t turn);

  /// Waits for an array of [kind, id, content]. It is empty once all is closed and delivered.
  std::string receive();

  /// These answer the message with that id, and never wait.
  void reply(std::int64_t call, const std::string& result);
  void fail(std::int64_t call, const std::string& error);
  void stream(std::int64_t call, const std::string& text);

  /// Cancels the turns in flight and waits for their end, but for no Python code.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tine::python
