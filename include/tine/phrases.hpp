#pragma once

// Finding words in what users wrote, in languages with and without spaces.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tine {

/// True for text with Chinese characters and no kana, which would make it Japanese.
bool is_chinese(std::string_view text);

/// Full-width letters, digits and punctuation become their plain forms (NFKC). Case is kept.
std::string to_plain_width(std::string_view text);

/// Without differences of case and width.
std::string normalised(std::string_view text);

/// Where `word` next occurs in `text`, both normalised; npos if nowhere. A Latin word must stand
/// whole, but may have a plural s.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0);

/// Whether `text`, as written, has one of these normalised words.
bool mentions(std::string_view text, std::span<const std::string> keywords);

/// Cut after each comma and sentence end. Joined, they give the text again.
std::vector<std::string_view> clauses_of(std::string_view text);

// How long a statement holds, in English and Chinese, as long-term memory judges it. Their lists of
// words may grow.

/// Whether `quote`, or the clause of `message` in which it has the `keywords`, is marked as holding
/// only for now, with words such as "today" or 这次. Cutting the quote short does not hide them.
bool is_for_now(std::string_view message, std::string_view quote,
                std::span<const std::string> keywords);

/// Whether the text says that something lasts, with words such as "always" or 一直.
bool sounds_lasting(std::string_view text);

/// With words such as "now" or "no longer".
bool tells_of_a_change(std::string_view text);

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
  /// Throws if the expression is not valid.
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

}  // namespace tine
