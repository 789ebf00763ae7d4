#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tine {

struct Match {
  std::size_t begin = 0;  ///< In bytes.
  std::size_t end = 0;
  std::vector<std::string> groups;  ///< The whole match first; "" for one that took no part.
};

/// An ICU regular expression over UTF-8 that ignores case. Any thread may use it.
///
/// `\<` and `\>` mark the ends of a Latin word. Unlike `\b` they also hold next to Chinese, which
/// is written without spaces.
class Pattern {
 public:
  explicit Pattern(std::string_view expression);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  std::optional<Match> find(std::string_view text) const;
  std::vector<Match> find_all(std::string_view text, std::size_t most = std::string::npos) const;
  bool occurs_in(std::string_view text) const { return find(text).has_value(); }

  /// Replaces every match in `text` with a space. True if there was one.
  bool remove_from(std::string& text) const;

  /// The pieces between the matches, trimmed, without the empty ones.
  std::vector<std::string> split(std::string_view text) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

/// True for text with Chinese characters and no kana, which would make it Japanese.
bool is_chinese(std::string_view text);

/// Full-width letters, digits and punctuation become their plain forms (NFKC). Case is kept.
std::string to_plain_width(std::string_view text);

}  // namespace tine
