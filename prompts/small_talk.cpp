#include "prompts/small_talk.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace tine::prompts {
namespace {

/// Without spaces, each before any that it starts with.
constexpr auto pleasantries = std::to_array<std::string_view>(
    {"hello",       "hi",          "hey",       "there",        "goodmorning",  "goodafternoon",
     "goodevening", "goodnight",   "goodbye",   "bye",          "seeyou",       "thankyou",
     "thanks",      "thx",         "cheers",    "verymuch",     "somuch",       "alot",
     "again",       "foryourhelp", "howareyou", "haveaniceday", "haveagoodday", "haha",
     "lol",         "你好",        "您好",      "嗨",           "早上好",       "下午好",
     "晚上好",      "晚安",        "再见",      "拜拜",         "谢谢你",       "谢谢您",
     "谢谢",        "多谢",        "非常感谢",  "感谢",         "辛苦了",       "哈",
     "啊",          "呀",          "啦"});

/// These count only beside one of the above.
constexpr auto fillers = std::to_array<std::string_view>(
    {"okay", "ok", "great", "perfect", "cool", "好的", "嗯", "，", "。", "！", "？", "～", "、"});

}  // namespace

bool is_small_talk(std::string_view words) {
  constexpr std::size_t longest_bytes = 120;
  if (words.size() > longest_bytes) return false;
  std::string letters;
  for (const unsigned char byte : words) {
    if (byte >= 0x80 || std::isalnum(byte) != 0) letters += static_cast<char>(std::tolower(byte));
  }
  std::string_view rest = letters;
  const auto take = [&rest](std::string_view part) {
    const bool is_next = rest.starts_with(part);
    if (is_next) rest.remove_prefix(part.size());
    return is_next;
  };
  bool has_any = false;
  while (!rest.empty()) {
    if (std::ranges::any_of(fillers, take)) continue;
    if (std::ranges::none_of(pleasantries, take)) return false;
    has_any = true;
  }
  return has_any;
}

}  // namespace tine::prompts
