#include "protocols/secrets.hpp"

#include <doctest/doctest.h>

namespace tine::test {

TEST_CASE("a secret is found in the forms that errors and results give it") {
  const Secrets secrets({{"header", "Bearer sk-12345678"},
                         {"odd", R"(a\b "c"/defg)"},
                         {"pin", "87654321"},
                         {"region", "eu"}});
  for (const char* form : {"sk-12345678", "Bearer sk-12345678", R"(a\\b "c"/defg)",
                           R"(a\\b \"c\"/defg)", "a%5Cb%20%22c%22%2Fdefg"})
    CHECK(secrets.in_text(std::string("in eu: ") + form) == "in eu: [redacted]");
  CHECK(secrets.in_json({87654321, 5}) == Json{"[redacted]", 5});
}

}  // namespace tine::test
