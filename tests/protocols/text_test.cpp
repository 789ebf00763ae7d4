#include "protocols/text.hpp"

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "tine/json_text.hpp"
#include "tine/parts.hpp"

namespace tine {

TEST_CASE("clipping never splits a character") {
  CHECK(std::string(clip("a€b", 3)) == "a");
  CHECK(std::string(clip("a€b", 4)) == "a€");
}

TEST_CASE("malformed bytes become replacement characters") {
  CHECK_FALSE(is_utf8("caf\xe9"));
  CHECK(to_utf8("caf\xe9 中") == "caf\uFFFD 中");
}

TEST_CASE("outside text cannot steer a terminal or break a line") {
  CHECK(one_line(" a\x1b[2J\nb\u009b ") == "a [2J b ");
  CHECK(one_line("abcdef", 3) == "abc…");
}

TEST_CASE("every ASCII byte survives being written as a JSON string") {
  std::string text = "中";
  for (int byte = 0; byte < 128; ++byte) text += static_cast<char>(byte);
  std::string quoted;
  append_json_string(quoted, text);
  CHECK(Json::parse(quoted).get<std::string>() == text);
}

TEST_CASE("JSON that nests too deeply is refused, but brackets in strings do not count") {
  CHECK_FALSE(parse_json(std::string(65, '[') + std::string(65, ']')));
  CHECK(parse_json("\"\\\"" + std::string(100, '[') + "\""));
}

TEST_CASE("a word is a run of letters and digits, or one character of a script without spaces") {
  const auto words = [](std::string_view text, bool parts_digits = false) {
    std::string list;
    for (TextWord word; !(word = first_word(text, parts_digits)).text.empty();
         text = text_after(word, text))
      list.append(word.text) += '|';
    return list;
  };
  CHECK(words("  WH-1000XM5, café’s «grün»") == "WH|1000XM5|café|s|grün|");
  CHECK(words("WH-1000XM5", true) == "WH|1000|XM|5|");
  CHECK(words("索尼XM5耳机，ｶﾞ") == "索|尼|XM5|耳|机|ｶﾞ|");
  CHECK(words("무선 हिन्दी") == "무선|हिन्दी|");
  CHECK(words("a\xff\xe4z") == "a|z|");
  CHECK(words("…!").empty());
}

TEST_CASE("a long result and its part share one text, which outlives their history") {
  const std::string text = dump_json({{"text", std::string(1000, 'x')}});
  Value data;
  {
    const History history = History().with({.role = Role::tool, .content = text});
    data = data_of(history.back());
    CHECK(&data.text() == &history.back().content);
  }
  CHECK(data.text() == text);
  CHECK(text_member(*data, "text").size() == 1000);
}

}  // namespace tine
