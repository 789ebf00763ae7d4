#include "shop/answer/prose.hpp"

namespace tine::shop {
namespace {

Texts cells_of(std::string_view row) {
  row = trim(row);
  if (row.starts_with('|')) row.remove_prefix(1);
  Texts cells;
  for (auto one : std::views::split(row, '|')) cells.emplace_back(trim({one.begin(), one.end()}));
  return cells;
}

std::string row_as_list(const Texts& header, const Texts& row) {
  static const Pattern figure(R"(\p{Sc}|%|\d[.,]\d\d(?!\d)|^\P{L}*\d\P{L}*(?:\p{L}{1,7})?$)");
  const auto named = [&](std::size_t at) { return at < header.size() ? header[at] + ' ' : ""; };
  std::string labels = named(0) + "; ";
  std::vector<std::size_t> figures;
  for (std::size_t at = 0; at < row.size(); ++at) {
    // A remark further right may be about any cell, where one word is mostly the shop.
    const bool is_label = figures.empty() || !contains(row[at], ' ');
    if (figure.occurs_in(row[at])) {
      figures.push_back(at);
      // A quantity counts for the totals beside it.
      static const Pattern count(R"(^(\d{1,3})(?: ?[×x]|$))");
      if (auto times = count.find(row[at]); times && at > 0) labels += times->groups[1] + " x; ";
    } else if (is_label && !row[at].empty()) {
      labels += row[at] + "; ";
    }
  }
  std::string list;
  for (const std::size_t at : figures) list += "- " + labels + named(at) + row[at] + '\n';
  return list;
}

std::string blanked(std::string text, const auto& things, char with) {
  for (const auto& thing : things) blank(text, thing.begin, thing.end, with);
  return text;
}

/// A title that is quoted whole may hold an amount, as a gift card's does.
std::string without_quoted_amounts(std::string text, const Ledger& ledger) {
  for (const Item& offer : ledger.offers) {
    if (!offer.price || !contains(text, offer.title)) continue;
    std::string title = offer.title;
    for (const Amount& amount : find_amounts(offer.title)) blank(title, amount.begin, amount.end);
    text = replace_all(text, offer.title, title);
  }
  return text;
}

/// "Up to 220 sheets" has the cue of an amount, and counts something else.
bool counts_things(const Figure& figure, std::string_view text, const Cues& cues) {
  static const Pattern next_word(R"(^ (\p{L}+))");
  if (!figure.mark.empty() || figure.precision < 1 || figure.cue_end > figure.end) return false;
  const auto word = next_word.find(text.substr(figure.end));
  const std::string next = word ? word->groups[1] : "";
  return word && (next == "of" || !(cues.has(Signal::glue, next) || cues.has(Signal::join, next)));
}

/// By where they begin.
auto those_within(const auto& things, std::size_t begin, std::size_t end) {
  return filtered(things, [&](const auto& one) { return one.begin >= begin && one.begin < end; });
}

}  // namespace

std::string without_markup(std::string_view markdown) {
  static const Pattern emphasis(
      R"(\*{2,3}|__|`|~~|\\(?=\p{Sc})|(?<=\S)\*|\*(?=\S)|(?<=\])\(\S+\))");
  static const Pattern rule(R"(^[ |:]*-[ |:-]*$)");
  // A narrow comma would tie two figures into one.
  std::string text = to_plain_width(replace_all(replace_all(markdown, "，", ", "), "、", ", "));
  for (auto marks = emphasis.find_all(text); const Match& mark : reversed(marks))
    text.erase(mark.begin, mark.end - mark.begin);

  std::vector<std::string_view> lines;
  for (auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  std::string plain;
  Texts header;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const bool is_row = contains(lines[at], '|');
    if (is_row && at + 1 < lines.size() && rule.occurs_in(lines[at + 1])) {
      header = cells_of(lines[at++]);
    } else if (is_row && !header.empty()) {
      plain += row_as_list(header, cells_of(lines[at]));
    } else {
      header.clear();
      plain.append(lines[at]) += '\n';
    }
  }
  return plain;
}

Prose::Prose(std::string_view markdown, const Ledger& ledger)
    : text_(without_quoted_amounts(without_markup(markdown), ledger)),
      figures_(find_figures(text_)),
      names_(find_names(blanked(text_, figures_, ','), ledger)),
      cues_(Cues::of(blanked(text_, names_, ' '))) {
  read_cues(figures_, text_, cues_);
  std::erase_if(figures_, [&](auto& figure) { return counts_things(figure, text_, cues_); });
  words_ = blanked(text_, figures_, ',');
  leftover_ = words_;
  for (const Figure& figure : figures_) blank(words_, figure.cue_begin, figure.cue_end);
  for (const Name& name : names_) {
    blank(leftover_, name.begin, name.end);
    if (name.sort >= Name::Sort::code || (name.sort == Name::Sort::trait && name.means.any()))
      blank(words_, name.begin, name.end);
  }
  for (const Signal signal : {Signal::about, Signal::join, Signal::glue}) {
    for (const Match& cue : cues_.find_all(signal, leftover_)) blank(leftover_, cue.begin, cue.end);
  }

  static const Pattern lines(R"((?m)^( *)(?:(#+)|(\d{1,2}[.)])|([-*•+]))? *(?<=^|[ #])(\S.*)$)");
  std::vector<std::pair<std::size_t, std::size_t>> open;  // Each level, with its last segment.
  for (const Match& line : lines.find_all(text_)) {
    const auto has = [&](int group) { return line.groups[group].empty() ? 0UL : 1UL; };
    const std::size_t level = has(2) == 1 ? 0 : 1 + 3 * line.groups[1].size() + has(3) + 2 * has(4);
    // A paragraph goes on from the one before it, and an item does not.
    const bool is_item = has(2) + has(3) + has(4) > 0;
    std::erase_if(open, [&](const auto& outer) { return outer.first + (is_item ? 1 : 0) > level; });
    add_line(line.end - line.groups[5].size(), line.end,
             open.empty() ? std::nullopt : std::optional(open.back().second));
    if (!segments_.empty()) open.emplace_back(level, segments_.size() - 1);
  }
}

void Prose::add_line(std::size_t begin, std::size_t end, std::optional<std::size_t> parent) {
  const std::string_view line = slice(text_, begin, end);
  std::vector<Match> cuts = wording("stops").find_all(line);
  for (Match& join : cues_.find_all(Signal::join, line))
    cuts.push_back({join.begin, join.begin, {std::move(join.groups[0]), ""}});
  cuts.push_back({line.size(), line.size(), {"", "."}});
  stable_sort(cuts, {}, &Match::begin);

  std::size_t start = begin;
  for (const Match& cut : cuts) {
    const std::size_t at = begin + cut.begin;
    const bool ends_sentence = !cut.groups[1].empty();
    if (at < start || (!ends_sentence && ties(at, at + cut.groups[0].size()))) continue;
    if (!trim(text_.substr(start, at - start)).empty()) {
      add_segment({start, begin + cut.end, sentences_, parent});
      parent = segments_.size() - 1;
    }
    start = begin + cut.end;
    sentences_ += ends_sentence ? 1 : 0;
  }
}

/// Whether the mark or the word there only ties two things of one sort, or a figure to its shop.
bool Prose::ties(std::size_t begin, std::size_t end) const {
  const std::string_view mark = slice(text_, begin, end);
  const auto is_across = [&](const auto& one) { return one.begin <= begin && one.end > begin; };
  if (any_of(figures_, is_across) || any_of(names_, is_across)) return true;
  if (mark == "(" || mark == ")") {
    const std::size_t open = text_.rfind('(', begin);
    const std::size_t close = text_.find(')', begin);
    return close != npos && open != npos && is_bare(open, close) &&
           those_within(figures_, open, close).empty();
  }
  const auto is_next_to = [&](const auto& last, const auto& next) {
    return trim(slice(text_, last.end, begin)).empty() && is_bare(end, next.begin);
  };
  const auto figure = std::ranges::lower_bound(figures_, end, {}, &Figure::begin);
  const auto name = std::ranges::lower_bound(names_, end, {}, &Name::begin);
  const bool is_word = cues_.has(Signal::join, mark);
  if (figure != figures_.end() && (name == names_.end() || figure->begin < name->begin))
    return figure != figures_.begin() && (is_word || figure->range == Side::high) &&
           is_next_to(figure[-1], *figure);
  return (is_word || mark == ",") && !cues_.has(Signal::other, mark) && name != names_.begin() &&
         name != names_.end() && name[-1].is_shop() == name->is_shop() &&
         is_next_to(name[-1], *name);
}

void Prose::add_segment(Segment segment) {
  segment.figures = those_within(figures_, segment.begin, segment.end);
  for (Figure& figure : segment.figures) {
    // In some languages the shop stands between: "you save at alto $3.50".
    const std::string_view before = words_of(segment).substr(0, figure.begin - segment.begin);
    if (figure.gap == Side::none && cues_.beside(Signal::less, before)) figure.gap = Side::low;
    if (figure.gap == Side::none && cues_.beside(Signal::more, before)) figure.gap = Side::high;
  }
  Names names = those_within(names_, segment.begin, segment.end);
  place(names, segment);
  for (const Name& one : names) (one.is_shop() ? segment.shops : segment.products).push_back(one);
  segment.is_bare = is_bare(segment.begin, segment.end);
  for (const Signal signal : {Signal::total, Signal::each, Signal::pair, Signal::all})
    segment.is_bare = segment.is_bare && !has(signal, segment);
  segments_.push_back(std::move(segment));
}

/// A cue reaches the names up to the next figure or, if it follows its noun, the name before it.
void Prose::place(Names& names, const Segment& segment) const {
  for (Name& name : names) {
    const auto next = std::ranges::lower_bound(segment.figures, name.end, {}, &Figure::begin);
    std::size_t end = &name == &names.back() ? segment.end : (&name)[1].begin;
    if (next != segment.figures.end()) end = std::min(end, next->begin);
    const std::size_t begin = next == segment.figures.begin() ? segment.begin : next[-1].end;
    const bool follows = cues_.has_postpositions();
    const auto reach = follows ? slice(text_, name.end, end) : slice(text_, begin, name.end);
    // "A vs B" names two subjects.
    const auto is_cue = [&](const Match& cue) {
      return (follows || begin + cue.begin < name.begin) && !cues_.has(Signal::join, cue.groups[0]);
    };
    if (any_of(cues_.find_all(Signal::aside, reach), is_cue)) name.place = Name::Place::aside;
    if (any_of(cues_.find_all(Signal::than, reach), is_cue)) name.place = Name::Place::compared;
  }
}

bool Prose::says_nothing(std::string_view leftover) {
  static const Pattern meaning(R"((?<!['’])[\p{L}\d]|[+=×])");
  return !meaning.occurs_in(leftover);
}

bool Prose::is_bare_but_for(std::initializer_list<Signal> signals, const Segment& segment) const {
  std::string rest = leftover_;
  for (const Figure& figure : segment.figures) blank(rest, figure.cue_begin, figure.cue_end);
  for (const Signal signal : signals) {
    for (const Match& cue : cues_.find_all(signal, words_of(segment)))
      blank(rest, segment.begin + cue.begin, segment.begin + cue.end);
  }
  return says_nothing(slice(rest, segment.begin, segment.end));
}

std::span<const Segment> Prose::sentence_of(const Segment& segment) const {
  return std::ranges::equal_range(segments_, segment.sentence, {}, &Segment::sentence);
}

const Segment* Prose::leading_up_to(const Segment& segment) const {
  const Segment* last = before(segment);
  return last != nullptr && last->sentence == segment.sentence ? last : nullptr;
}

}  // namespace tine::shop
