#include <doctest/doctest.h>

#include "server/chat.hpp"

namespace tine::server {

TEST_CASE("a chat shows cards in the application's words, which cannot become Markdown") {
  const Json result{{"text", "One."}, {"items", Json::array({{{"city", "*Oslo*"}}})}};
  const Cards cards{.in_chat = [](const Json& card) { return text_member(card, "city"); }};
  CHECK(whole_content(result, cards) == "One.\n\n1. \\*Oslo\\*");
  CHECK(whole_content(result, {}) == "One.\n\n1. {\"city\":\"\\*Oslo\\*\"}");
}

}  // namespace tine::server
