#include "protocols/errors.hpp"

#include <boost/describe/enum_from_string.hpp>

#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/text.hpp"

namespace tine {

Error to_error(const std::exception_ptr& exception, ErrorCode otherwise) {
  try {
    std::rethrow_exception(exception);
  } catch (const Exception& ours) {
    return in_one_line(ours.error());
  } catch (const std::exception& other) {
    return in_one_line({otherwise, other.what()});
  } catch (...) {
    return {otherwise, "an exception of unknown type"};
  }
}

Error in_one_line(const Error& error) {
  constexpr std::size_t max_message_bytes = 1000;
  return {error.code, one_line(error.message, max_message_bytes)};
}

Error error_in(const Json& json) {
  const Json& inner = member(json, "error");
  Error error{ErrorCode::tool_failed, text_member(inner, "message")};
  boost::describe::enum_from_string(text_member(inner, "code").c_str(), error.code);
  return error;
}

Json error_json(const Error& error) {
  return {{"error", {{"code", to_string(error.code)}, {"message", error.message}}}};
}

}  // namespace tine
