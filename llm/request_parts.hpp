#pragma once

// What the writers of the three formats share.

#include "llm/request.hpp"

namespace tine::llm {

/// Says which messages of a request carry a cache marker.
class Markers {
 public:
  Markers(const Wire& wire, const History& history);

  /// The marker as further members of an object, with a comma before them; or "".
  std::string_view at(std::size_t position) const;

 private:
  std::string members_;
  std::size_t inherited_ = 0;
  std::size_t last_ = 0;
};

/// The members of a JSON object with a comma before them, or "".
std::string members_of(std::string_view object);

/// `{"model":…,"stream":true,…,"tools":[…]`
std::string open_request(const Wire& wire, const Json& tools);

/// Appends `{"type":type,"text":text marker}`.
void append_text_part(std::string& out, std::string_view type, std::string_view text,
                      std::string_view marker);

using AppendFile = void (*)(std::string& out, const FileRef& file, std::string_view base64);

/// Appends a part for each file of the message, and a comma after it.
void append_files(std::string& out, const Message& message, const Extras& extras,
                  std::string_view text_type, AppendFile append);

void append_data_url(std::string& out, const FileRef& file, std::string_view base64);

/// Appends each element of `opaque`'s array `name`, and a comma after it.
void append_kept(std::string& out, const std::string& opaque, std::string_view name);

std::string chat_prefix(const Wire& wire, const Prefix& prefix);
std::string chat_rest(const Wire& wire, const History& history, const Extras& extras);
std::string responses_prefix(const Wire& wire, const Prefix& prefix);
std::string responses_rest(const Wire& wire, const History& history, const Extras& extras);
std::string anthropic_prefix(const Wire& wire, const Prefix& prefix);
std::string anthropic_rest(const Wire& wire, const History& history, const Extras& extras);

}  // namespace tine::llm
