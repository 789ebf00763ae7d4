// The source names its patterns and its Chinese by text, which the compiler cannot check.

#include "shop/wordings.hpp"

#include <doctest/doctest.h>

#include "shop/answer/summary.hpp"
#include "tine/file.hpp"

namespace tine::shop {
namespace {

/// The first group of each match in the shop's source, with neighbouring literals joined.
std::set<std::string> found_in_source(const Pattern& pattern) {
  const Pattern joint(R"("\n *")");
  std::set<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(TINE_ROOT "/shop")) {
    if (entry.path().extension() != ".cpp") continue;
    std::string source = File::read(entry).bytes;
    for (const auto joints = joint.find_all(source); const Match& one : reversed(joints))
      source.erase(one.begin, one.end - one.begin);
    for (const Match& match : pattern.find_all(source)) found.insert(match.groups[1]);
  }
  return found;
}

}  // namespace

TEST_CASE("the wordings are those that the source asks for, and each compiles") {
  std::set<std::string> listed;
  for (const auto& [name, words] : wordings().items()) {
    if (!words.is_string()) continue;
    listed.insert(name);
    CHECK_NOTHROW(wording(name));
  }
  CHECK(listed == found_in_source(Pattern(R"x(\bwording\("(\w+)"\))x")));
}

TEST_CASE("all that is said to the user has its Chinese") {
  const auto said = found_in_source(Pattern(R"x(\bsay_?\(\s*("(?:[^"\\]|\\.)+"))x"));
  REQUIRE(said.size() > 50);
  for (const std::string& literal : said) {
    CAPTURE(literal);
    CHECK(Voice::translations().contains(Json::parse(literal).get<std::string>()));
  }
}

}  // namespace tine::shop
