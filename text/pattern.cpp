#include <ranges>

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/regex.h>

#include "protocols/text.hpp"
#include "tine/error.hpp"
#include "tine/phrases.hpp"

namespace tine {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status)) {
    throw Exception(ErrorCode::internal,
                    fmt::format("text matching failed: {}", u_errorName(status)));
  }
}

icu::UnicodeString to_unicode(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
}

}  // namespace

struct Pattern::Compiled {
  std::unique_ptr<icu::RegexPattern> pattern;
};

Pattern::Pattern(std::string_view expression) : compiled_(std::make_unique<Compiled>()) {
  const std::string plain =
      replace_all(replace_all(expression, R"(\<)", R"((?<![a-z0-9]))"), R"(\>)", R"((?![a-z0-9]))");
  UErrorCode status = U_ZERO_ERROR;
  compiled_->pattern.reset(
      icu::RegexPattern::compile(to_unicode(plain), UREGEX_CASE_INSENSITIVE, status));
  check(status);
}

Pattern::~Pattern() = default;

std::optional<Match> Pattern::find(std::string_view text) const {
  std::vector<Match> first = find_all(text, 1);
  return first.empty() ? std::nullopt : std::optional(std::move(first.front()));
}

std::vector<Match> Pattern::find_all(std::string_view text, std::size_t most) const {
  // In ICU's steps of about 10,000 operations: no text may hold up an event loop for long.
  constexpr std::int32_t max_steps = 2000;
  UErrorCode status = U_ZERO_ERROR;

  const char* bytes = text.data();
  const icu::LocalUTextPointer input(utext_openUTF8(nullptr, bytes, std::ssize(text), &status));
  const std::unique_ptr<icu::RegexMatcher> matcher(compiled_->pattern->matcher(status));
  check(status);
  matcher->reset(input.getAlias()).setTimeLimit(max_steps, status);

  std::vector<Match> matches;
  while (matches.size() < most && matcher->find(status) != 0) {
    Match& match = matches.emplace_back();
    match.begin = matcher->start64(status);
    match.end = matcher->end64(status);
    for (std::int32_t group = 0; group <= matcher->groupCount(); ++group) {
      const std::int64_t begin = matcher->start64(group, status);
      match.groups.emplace_back(
          begin < 0 ? "" : text.substr(begin, matcher->end64(group, status) - begin));
    }
  }
  check(status);
  return matches;
}

bool Pattern::remove_from(std::string& text) const {
  const std::vector<Match> matches = find_all(text);
  for (const Match& match : std::views::reverse(matches)) {
    text.replace(match.begin, match.end - match.begin, 1, ' ');
  }
  return !matches.empty();
}

std::vector<std::string> Pattern::split(std::string_view text) const {
  std::vector<std::string> pieces;
  std::size_t start = 0;
  const auto add_up_to = [&](std::size_t end) {
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) {
      pieces.emplace_back(piece);
    }
  };
  for (const Match& match : find_all(text)) {
    add_up_to(match.begin);
    start = match.end;
  }
  add_up_to(text.size());
  return pieces;
}

bool is_chinese(std::string_view text) {
  static const Pattern han(R"(\p{Han})");
  static const Pattern kana(R"([\p{Hiragana}\p{Katakana}])");
  return han.occurs_in(text) && !kana.occurs_in(text);
}

std::string to_plain_width(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfkc = icu::Normalizer2::getNFKCInstance(status);
  check(status);
  std::string plain;
  nfkc->normalize(to_unicode(text), status).toUTF8String(plain);
  check(status);
  return plain;
}

}  // namespace tine
