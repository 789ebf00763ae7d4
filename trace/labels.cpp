#include "trace/labels.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::trace {
namespace {

constexpr std::size_t bytes_that_fit = 24;
constexpr std::size_t max_member_bytes = 80;
constexpr std::size_t longest_word = 16;
constexpr std::size_t members_shown = 3;

/// One member of all demands.
struct Column {
  std::string name;
  std::vector<std::string> texts;
  bool is_text = true;
  std::size_t distinct = 0;
};

void add_leaves(const Json& json, const std::string& path, std::size_t row,
                std::map<std::string, Column>& columns) {
  if (json.is_object()) {
    for (const auto& entry : json.items())
      add_leaves(entry.value(), path.empty() ? entry.key() : path + '.' + entry.key(), row,
                 columns);
    return;
  }
  Column& column = columns[path];
  column.name = path;
  column.is_text = column.is_text && json.is_string();
  column.texts.resize(row);
  column.texts.push_back(json.is_string() ? json.get<std::string>() : dump_json(json));
}

/// How many bytes all texts share at one end, back to a space if one is near.
std::size_t shared_bytes(const std::vector<std::string>& texts, bool at_end) {
  const auto byte = [at_end](const std::string& text, std::size_t at) {
    return static_cast<unsigned char>(text[at_end ? text.size() - 1 - at : at]);
  };
  const std::string& first = texts.front();
  std::size_t shared = first.size();
  for (const std::string& text : texts) {
    std::size_t at = 0;
    // Something must be left of each.
    while (at < shared && at + 1 < text.size() && byte(text, at) == byte(first, at)) ++at;
    shared = at;
  }
  for (std::size_t at = shared; at + longest_word > shared; --at) {
    if (at == 0 || byte(first, at - 1) <= ' ') return at;
  }
  while (shared > 0 && (byte(first, at_end ? shared - 1 : shared) & 0xC0U) == 0x80) --shared;
  return shared;
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \n\t", at)) != std::string_view::npos;) {
    words.push_back(text.substr(at, text.find_first_of(" \n\t", at) - at));
    at += words.back().size();
  }
  return words;
}

/// Each run of three or more words that all texts have gives way to an ellipsis.
void drop_shared_middles(std::vector<std::string>& texts) {
  std::map<std::string_view, std::size_t> holders;
  for (const std::string& text : texts) {
    const std::vector<std::string_view> words = words_in(text);
    for (const std::string_view word : std::set(words.begin(), words.end())) ++holders[word];
  }
  const auto is_shared = [&](std::string_view word) { return holders[word] == texts.size(); };
  std::vector<std::string> shorter;
  for (const std::string& text : texts) {
    const std::vector<std::string_view> words = words_in(text);
    std::vector<std::string_view> kept;
    for (auto word = words.begin(); word != words.end();) {
      const auto other = std::find_if_not(word, words.end(), is_shared);
      const bool is_long_run = other - word >= 3;
      kept.push_back(is_long_run ? "…" : *word);
      word = is_long_run ? other : word + 1;
    }
    shorter.push_back(fmt::format("{}", fmt::join(kept, " ")));
  }
  if (std::set(shorter.begin(), shorter.end()).size() ==
      std::set(texts.begin(), texts.end()).size())
    texts = std::move(shorter);
}

void keep_differences(std::vector<std::string>& texts) {
  const auto all_fit = [&] {
    return std::ranges::all_of(texts,
                               [](const auto& text) { return text.size() <= bytes_that_fit; });
  };
  if (all_fit()) return;
  std::size_t start = shared_bytes(texts, false);
  // A number says little without the word before it.
  if (const std::string& first = texts.front();
      start > 1 && start < first.size() && first[start - 1] == ' ' &&
      std::isdigit(static_cast<unsigned char>(first[start])) != 0) {
    const std::size_t word = first.rfind(' ', start - 2) + 1;
    if (start - word <= longest_word) start = word;
  }
  for (std::string& text : texts) text.erase(0, start);
  const std::size_t end = all_fit() ? 0 : shared_bytes(texts, true);
  for (std::string& text : texts) text.resize(text.size() - end);
  if (!all_fit()) drop_shared_middles(texts);
}

/// The most telling first. If the demands are alike, that is their task or else their texts.
std::vector<Column> telling_columns(std::span<const Value> demands) {
  std::map<std::string, Column> by_name;
  for (std::size_t row = 0; const Value& demand : demands) add_leaves(*demand, "", row++, by_name);
  std::vector<Column> columns;
  for (auto& [name, column] : by_name) {
    column.texts.resize(demands.size());
    column.distinct = std::set<std::string_view>(column.texts.begin(), column.texts.end()).size();
    columns.push_back(std::move(column));
  }
  std::ranges::stable_sort(columns, std::greater(), [](const Column& column) {
    const bool is_nested = column.name.find('.') != std::string::npos;
    const bool is_short = column.texts.front().size() <= bytes_that_fit;
    const bool is_key = column.name.ends_with("id") || column.name == "key";
    return std::tuple(column.distinct, column.name == "task", !is_nested, is_key, is_short,
                      column.is_text);
  });
  if (columns.empty()) return columns;
  const Column first = columns.front();
  const auto adds_nothing = [&](const Column& column) {
    if (column.distinct == 1) return true;
    // Beside a task that says it all, only a key is worth its room.
    if (first.name == "task" && first.distinct == demands.size() &&
        column.distinct < first.distinct)
      return true;
    return std::ranges::equal(first.texts, column.texts, [](const auto& whole, const auto& part) {
      return whole.find(part) != std::string::npos;
    });
  };
  columns.erase(std::remove_if(columns.begin() + 1, columns.end(), adds_nothing), columns.end());
  columns.resize(std::min(columns.size(), members_shown));
  return columns;
}

}  // namespace

std::vector<std::string> labels_of(std::span<const Value> demands) {
  std::vector<std::string> labels(demands.size());
  for (Column& column : telling_columns(demands)) {
    if (column.distinct > 1) keep_differences(column.texts);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (column.texts[row].empty()) continue;
      labels[row].append(labels[row].empty() ? "" : " · ");
      if (!column.is_text) labels[row].append(one_line(column.name, bytes_that_fit)) += ' ';
      labels[row] += one_line(column.texts[row], max_member_bytes);
    }
  }
  const std::multiset<std::string> all(labels.begin(), labels.end());
  for (std::size_t row = 0; std::string& label : labels) {
    ++row;
    const auto next = std::next(all.lower_bound(label));
    if (label.empty() || (next != all.end() && *next == label))
      label.insert(0, fmt::format("#{} ", row));
  }
  return labels;
}

}  // namespace tine::trace
