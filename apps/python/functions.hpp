#pragma once

#include <tuple>

#include "actors/live/turn_mark.hpp"
#include "apps/python/mailbox.hpp"
#include "apps/schema/reader.hpp"
#include "apps/schema/writer.hpp"
#include "protocols/findings.hpp"

namespace tine::python {

/// For what holds no function.
inline constexpr schema::Reader<> data_reader{};

/// Makes the members that are code call Python, which names each of its functions by a number.
struct Functions {
  /// A call waits for Python, unless the function is given as {"tell": number}.
  template <class Result, class... Arguments>
  void bind(const Json& name, std::function<Result(Arguments...)>& function,
            const std::string& place) const {
    if constexpr (std::is_void_v<Result>) {
      if (name.is_object()) {
        function = [*this, number = name.at("tell")](Arguments... arguments) {
          mailbox->post("tell", 0, order(number, arguments...));
        };
        return;
      }
    } else if constexpr (std::is_same_v<Result(Arguments...), std::string()>) {
      function = [text = data_reader.as<std::string>(name, place)] { return text; };
      return;
    }
    function = [*this, name, place](Arguments... arguments) -> Result {
      const Json reply = mailbox->ask_and_wait("hook", order(name, arguments...), closing);
      if constexpr (std::is_void_v<Result>) {
        (take_back(reply, arguments), ...);
      } else {
        return result_of<Result>(reply, place, arguments...);
      }
    };
  }

  Mailbox* mailbox;
  std::stop_token closing;

 private:
  template <class... Arguments>
  static Json order(const Json& number, const Arguments&... arguments) {
    Json written = Json::array();
    (written.push_back(schema::write(arguments)), ...);
    return {{"function", number}, {"arguments", std::move(written)}, {"mark", live::callers_mark}};
  }

  /// A function that may change its argument replies with it.
  template <class Argument>
  static void take_back(const Json& reply, Argument& argument) {
    if constexpr (std::is_same_v<Argument, Json>) argument = reply;
  }

  template <class Result, class... Arguments>
  static Result result_of(const Json& reply, const std::string& place,
                          const Arguments&... arguments) try {
    Result result{};
    if constexpr (std::is_same_v<Result, Answer> || std::is_same_v<Result, std::optional<Answer>>)
      result = Answer{status_of(std::get<0>(std::tie(arguments...)).forks)};
    data_reader.read(reply, result, place + "()");
    return result;
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::tool_failed, cause.what());
  }
};

}  // namespace tine::python
