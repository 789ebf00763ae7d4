#include <doctest/doctest.h>

#include "tests/support/checks.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tools/documents/passages.hpp"
#include "tools/documents/retrieval.hpp"

namespace tine::test {

TEST_CASE("passages follow the headings, and carry the front matter") {
  const ScratchFolder folder;
  std::string long_text;
  for (int i = 0; i < 100; ++i) long_text += "Rule " + std::to_string(i) + " holds. ";
  folder.write("a.md",
               "\xEF\xBB\xBF---\r\nversion: 2.10\r\nvalid_from: '2026-01-31'\r\n---\r\n"
               "# Title\r\n## One\r\nFirst.\r\n## Two\r\n" +
                   long_text);
  const std::vector<Passage> passages = tools::read_passages({folder.path()});
  REQUIRE(passages.size() == 3);
  CHECK(passages[0].text == "Title\nOne\nFirst.");
  CHECK(passages[1].text.substr(10) + ' ' + passages[2].text.substr(10) + ' ' == long_text);
  CHECK(passages[2].text.starts_with("Title\nTwo\n"));
  CHECK(passages[2].number == 3);
  CHECK(passages[2].source + passages[2].version + passages[2].valid_from == "a.md2.102026-01-31");
}

TEST_CASE("a document that cannot be used is named") {
  const ScratchFolder folder;
  const auto mistake = [&](const std::string& bytes) {
    return thrown_by([&] { load_documents({folder.write("a.md", bytes)}); });
  };
  CHECK(contains(mistake("---\nvalid_until: soon\n---\nText."),
                 "a.md:2: valid_until must be a date"));
  CHECK(contains(mistake("\n---\n valid-until : 2025-31-12\n...\nText."),
                 "a.md:3: valid-until must"));
  CHECK(contains(mistake("---\nexpires: 2025-01-01\n---\nText."), "name it valid_from or"));
  CHECK(contains(mistake("caf\xE9"), "a.md is not UTF-8"));
  CHECK(contains(mistake(" \n"), "holds no text"));
  CHECK(contains(thrown_by([&] { load_documents({folder.path() / "b.md"}); }), "cannot read"));
}

TEST_CASE("a search finds English and Chinese, and nothing below the floor") {
  Documents documents = load_documents({TINE_ROOT "/examples/refunds/policies"});
  documents.search_tokens = 1000;
  const auto best = [&](const std::string& query) {
    const Json found = tools::retrieve(documents, query, 100'000);
    return found.empty() ? "" : found[0]["text"].get<std::string>();
  };
  CHECK(contains(best("Is cancelling my order free?"), "free of charge"));
  CHECK(contains(best("退款多久到账？"), "5 个工作日"));
  CHECK(best("Which airline flies to Lisbon?").empty());
  CHECK(best("\" OR * NEAR(").empty());
}

TEST_CASE("the number of passages follows from the budget") {
  Documents documents{.search = [](const std::string&, std::size_t limit) {
    return std::vector<Passage>(limit, {.number = 1, .text = std::string(360, 'a'), .score = 1});
  }};
  const auto count = [&](int tokens, std::size_t bytes) {
    documents.search_tokens = tokens;
    return tools::retrieve(documents, "", bytes).size();
  };
  CHECK(count(300, 100'000) == 3);
  CHECK(count(1000, 100'000) == 10);
  CHECK(count(1000, 900) == 2);
}

}  // namespace tine::test
