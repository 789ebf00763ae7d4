#include "prompts/citable_material.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include <fmt/format.h>

#include "prompts/layout.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

bool take(std::string_view& text, std::initializer_list<std::string_view> choices) {
  const auto* found =
      std::ranges::find_if(choices, [&](std::string_view one) { return text.starts_with(one); });
  if (found != choices.end()) text.remove_prefix(found->size());
  return found != choices.end();
}

std::optional<int> take_number(std::string_view& text) {
  while (take(text, {" "})) continue;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits == 0) return std::nullopt;
  int number = std::numeric_limits<int>::max();
  const std::string_view figures = text.substr(0, digits);
  std::from_chars(figures.data(), figures.data() + figures.size(), number);
  text.remove_prefix(digits);
  while (take(text, {" "})) continue;
  return number;
}

/// Empty, and `text` is left alone, unless it starts with a citation.
std::vector<int> take_citation(std::string_view& text) {
  constexpr int longest_range = 100;
  std::string_view rest = text;
  if (!take(rest, {"[^", "[", "【", "［"})) return {};
  std::vector<int> numbers;
  for (bool is_range = false;;) {
    take(rest, {"passage", "Passage", "source", "Source", "n=", "n:", "#"});
    const std::optional<int> number = take_number(rest);
    if (!number) return {};
    for (int step = 0; is_range && step < longest_range && numbers.back() < *number - 1; ++step)
      numbers.push_back(numbers.back() + 1);
    numbers.push_back(*number);
    // What follows these names a place in the passage.
    if (take(rest, {"†", "§", ", §", "p.", ", p."}))
      rest.remove_prefix(std::min({rest.find(']'), rest.find("】"), rest.size()}));
    if (take(rest, {"]", "】", "］"})) break;
    is_range = take(rest, {"-", "–"});
    if (!is_range && !take(rest, {",", ";", "，", "、"})) return {};
  }
  text = rest;
  return numbers;
}

/// With the citations and the space that follow its full stop.
std::string_view take_sentence(std::string_view& text) {
  const std::string_view whole = text;
  while (!text.empty() && !take(text, {"\n", "。", "！", "？"})) {
    if (!take(text, {". ", "! ", "? "})) {
      text.remove_prefix(1);
    } else if (text.empty() || text[0] < 'a' || text[0] > 'z') {  // Else it ended an abbreviation.
      break;
    }
  }
  while (!take_citation(text).empty()) take(text, {". ", " "});
  return whole.substr(0, whole.size() - text.size());
}

/// One a line. A list of numbers beside them is data, and no citation.
std::string strings_in(const Json& json) {
  if (!json.is_structured()) return json.is_string() ? json.get<std::string>() + '\n' : "";
  std::string all;
  for (const Json& child : json) all += strings_in(child);
  return all;
}

}  // namespace

std::vector<int> citations_in(std::string_view text) {
  std::vector<int> all;
  while (!text.empty()) {
    const std::vector<int> numbers = take_citation(text);
    if (numbers.empty()) text.remove_prefix(1);
    for (const int number : numbers) {
      if (std::ranges::count(all, number) == 0) all.push_back(number);
    }
  }
  return all;
}

void CitableMaterial::note(const Message& message) {
  for (const Part& part : message.parts) {
    if (is_fact(part, passage_tag)) add_passage(*part.value);
  }
  if (message.role != Role::tool || message.is_error) return;
  if (message.tool != documents_tool) {
    has_other_results_ |=
        message.tool != dispatch_tool && message.tool != ask_tool &&
        !(message.tool == fetch_tool && *data_of(message) == Json{{"turns", Json::array()}});
    return;
  }
  for (const Json& passage : member(*data_of(message), "passages")) add_passage(passage);
}

void CitableMaterial::add(const Value& other) {
  for (const Json& passage : member(*other, "passages")) add_passage(passage);
  has_other_results_ |= member(*other, "other_results") == true;
}

void CitableMaterial::add_passage(Json passage) {
  if (!member(passage, "n").is_number_integer()) return;
  passage.erase("text");
  const int number = passage["n"];
  passages_[number] = std::move(passage);
}

Value CitableMaterial::value() const {
  if (passages_.empty() && !has_other_results_) return {};
  Json passages = Json::array();
  for (const auto& [number, passage] : passages_) passages.push_back(passage);
  return Value(Json{{"passages", passages}, {"other_results", has_other_results_}});
}

std::vector<int> CitableMaterial::numbers() const {
  std::vector<int> numbers;
  numbers.reserve(passages_.size());
  for (const auto& [number, passage] : passages_) numbers.push_back(number);
  return numbers;
}

std::string CitableMaterial::hold_to(Answer& answer, const TurnView& turn, bool is_question,
                                     const std::string& no_basis) const {
  std::string kept;
  std::vector<int> unknown;
  const bool is_typed = !answer.output->is_null();
  const std::string words = is_typed ? strings_in(*answer.output) : answer.text;
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view sentence = take_sentence(rest);
    const std::size_t known_before = unknown.size();
    std::ranges::copy_if(citations_in(sentence), std::back_inserter(unknown),
                         [this](int number) { return !passages_.contains(number); });
    if (unknown.size() == known_before) kept += sentence;
  }
  Json sources;
  for (const int number : citations_in(kept)) sources.push_back(passages_.at(number));
  // The forks looked only for what the request's own passages lacked.
  if (!sources.empty() && answer.status == TurnStatus::not_found)
    answer.status = TurnStatus::answered;
  answer.sources = Value(std::move(sources));

  const bool is_chinese = has_chinese(turn.request);
  std::string remark;
  if (passages_.empty() && !is_question && !is_small_talk(turn.request)) {
    remark =
        is_chinese ? "我在文档中没有找到相关依据。" : "I found no basis for this in the documents.";
    if (!no_basis.empty()) remark = no_basis;
    // What another tool reported, such as an order's state, must still reach the user.
    if (!has_other_results_) kept.clear();
    if (!has_other_results_ && answer.status == TurnStatus::answered)
      answer.status = TurnStatus::not_found;
  } else if (!unknown.empty()) {
    remark = is_chinese ? "部分内容没有文档依据，已略去。"
                        : "Part of this answer had no basis in the documents, and was left out.";
  }
  if (!unknown.empty() && answer.status == TurnStatus::answered)
    answer.status = TurnStatus::partial;
  if (!remark.empty() && !is_typed)
    answer.text = trim(kept).empty() ? remark : fmt::format("{}\n\n{}", trim(kept), remark);
  return unknown.empty() ? "" : fmt::format("{}: [{}]", false_citation, fmt::join(unknown, ", "));
}

}  // namespace tine::prompts
