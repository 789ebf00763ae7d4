#include "shop/answer/figures.hpp"

#include <boost/describe/enum_to_string.hpp>

namespace tine::shop {
namespace {

constexpr double half_a_cent = 0.0051;

/// How far a cue may stand from its figure.
constexpr std::size_t cue_bytes = 80;

/// The largest of 0.01, 0.05, 0.1, 0.5, 1, 5, … that it is a multiple of.
double roundness(Money value) {
  std::int64_t step = 1;
  for (std::int64_t factor = 5; step < value.units && value.units % (step * factor) == 0;
       factor = 7 - factor)
    step *= factor;
  return to_double(Money{step});
}

void read_near(Figure& figure, std::string_view before, std::string_view after, const Cues& cues) {
  std::tie(figure.cue_begin, figure.cue_end) = std::tie(figure.begin, figure.end);
  const auto precedes = [&](Signal signal) {
    const auto cue = cues.beside(signal, before);
    if (cue)
      figure.cue_begin = std::min(figure.cue_begin, figure.begin - before.size() + cue->begin);
    return cue;
  };
  const auto follows = [&](Signal signal) {
    const auto cue = cues.beside(signal, after);
    if (cue) figure.cue_end = std::max(figure.cue_end, figure.end + cue->end);
    return cue.has_value();
  };
  figure.is_rounded = precedes(Signal::about) || follows(Signal::about_after);
  // The longer cue holds the negation: "no more than" against "more than".
  const auto under = precedes(Signal::under);
  const auto over = precedes(Signal::over);
  if (under || over) {
    figure.bound = under && (!over || under->begin < over->begin) ? Side::low : Side::high;
    before = before.substr(0, (figure.bound == Side::low ? under : over)->begin);
  } else if (follows(Signal::under_after)) {
    figure.bound = Side::low;
  } else if (follows(Signal::over_after)) {
    figure.bound = Side::high;
  }
  if (follows(Signal::less_after) || cues.beside(Signal::less, before)) {
    figure.gap = Side::low;
  } else if (follows(Signal::more_after) || cues.beside(Signal::more, before)) {
    figure.gap = Side::high;
  }
}

}  // namespace

Cues::Cues(std::string language, Json words)
    : language_(std::move(language)),
      words_(std::move(words)),
      common_(fmt::format("{}|{}|{}|{}", expression("glue"), expression("join"), expression("all"),
                          expression("none"))) {}

std::string Cues::expression(std::string_view name) const {
  // YAML folds a long line with a space.
  const std::string list = replace_all(text_member(words_, name), " |", "|");
  if (list.empty()) return "(?!)";
  if (member(words_, "spaced") == false) return "(?:" + list + ')';
  // No cue starts or ends between two letters. Ignoring their case would take ICU milliseconds.
  constexpr std::string_view edge = R"((?-i:(?<!\p{L})|(?!\p{L})))";
  return fmt::format("{0}(?:{1}){0}", edge, list);
}

const Pattern& Cues::pattern(Signal signal, bool is_beside) const {
  const std::scoped_lock lock(mutex_);
  if (const Pattern* known = value_at(patterns_, std::pair(signal, is_beside))) return *known;
  const std::string_view name = boost::describe::enum_to_string(signal, "");
  std::string cue = expression(name);
  if (is_beside && name.ends_with("_after")) {
    cue = fmt::format(R"(^ *(?:\([^()]{{1,30}}\) *|\) *)?(?:{} *)?{})", expression("about_after"),
                      cue);
  } else if (is_beside) {
    cue += fmt::format("(?: ++|:|{}|{}){{0,12}}$", expression("glue"), expression("about"));
  }
  return patterns_.try_emplace({signal, is_beside}, cue).first->second;
}

const Cues& Cues::of(std::string_view text) {
  static const auto all = [] {
    std::map<std::string, Cues> read;
    const Json file = yaml_to_json(embedded::answer_cues);
    for (const auto& [name, words] : file["languages"].items()) read.try_emplace(name, name, words);
    return read;
  }();
  static const Cues unknown("", {{"about", "[~≈]"}, {"under", "<"}, {"over", ">"}, {"each", "/"}});
  // Names of products say nothing of the language, and mostly start with a capital.
  static const Pattern plain_word(R"((?<![\p{L}\d-])(?-i:\p{Ll}){2,}(?![\p{L}\d])|\p{Lo}{1,2})");
  const std::size_t words = plain_word.find_all(text).size();
  const Cues* best = &all.at("en");
  std::size_t most = best->common_.find_all(text).size();
  for (const auto& [name, tongue] : all) {
    if (2 * most >= words + 4) break;
    const std::size_t hits = tongue.common_.find_all(text).size();
    if (hits > most) std::tie(best, most) = std::pair(&tongue, hits);
  }
  constexpr std::size_t words_per_hit = 7;
  constexpr std::size_t too_few_to_tell = 3;
  // One short word may be in any language, but a character tells its script.
  const std::size_t least = member(best->words_, "spaced") == false ? 1 : 2;
  const bool is_unknown = words > too_few_to_tell && (most < least || most * words_per_hit < words);
  return is_unknown ? unknown : *best;
}

bool Figure::stands_for(double exact, bool as_rounded) const {
  const double miss = std::abs(exact - number());
  if (miss < std::min(half_a_cent, precision)) return true;
  if (as_thousands && std::abs(exact - to_double(*as_thousands)) < half_a_cent) return true;
  if (is_percent && miss < precision) return true;
  // Nobody marks $30 for $29.99.
  constexpr double small_change = 0.0501;
  if (!as_rounded) return is_whole() && number() >= 2 && miss < small_change;
  const double step = roundness(value);
  const double last_digit = std::min({step, 1.0, std::max(number() / 4, precision / 2)});
  return miss < std::max(last_digit, std::min(step / 2, number() / 10) + half_a_cent);
}

bool Figure::encloses(double exact) const {
  constexpr double most_of_a_price = 0.3;
  const double outwards = range == Side::low ? exact - number() : number() - exact;
  return outwards >= 0 && outwards <= std::min(roundness(value), most_of_a_price * exact);
}

bool Figure::admits(double exact) const {
  return stands_for(exact, is_rounded) || (bound == Side::low) == (exact < number());
}

std::vector<Figure> find_figures(std::string_view text) {
  static const Pattern fraction(R"([.,](\d{1,2}|\d{4}|(?<=0[.,])\d{3})(?![.,]?\d))");
  std::vector<Figure> figures;
  for (const Match& one : wording("percentage").find_all(text)) {
    const Money value = parse_amount(one.groups[1] + one.groups[2]).value_or(Money{Money::limit});
    figures.push_back({{value, "%", one.begin, one.end}, true});
  }
  for (Amount& amount : find_amounts(text)) {
    const auto overlaps = [&](const Figure& other) {
      return other.is_percent && other.begin < amount.end && amount.begin < other.end;
    };
    if (none_of(figures, overlaps)) figures.push_back({std::move(amount)});
  }
  std::ranges::sort(figures, {}, &Figure::begin);
  for (Figure& figure : figures) {
    const auto digits = fraction.find(text.substr(figure.begin, figure.end - figure.begin));
    if (digits) figure.precision = std::pow(0.1, digits->groups[1].size());
    if (figure.is_in_cents) figure.precision /= 100;
  }
  return figures;
}

void read_cues(std::vector<Figure>& figures, std::string_view text, const Cues& cues) {
  static const Pattern conjunction(R"(and|und|\<(?:y|et|e)\>)");
  for (std::size_t at = 0; at < figures.size(); ++at) {
    Figure& figure = figures[at];
    const std::size_t floor = at > 0 ? std::min(figures[at - 1].end, figure.begin) : 0;
    const std::size_t start =
        std::max(floor, clip(text, figure.begin - std::min(figure.begin, cue_bytes)).size());
    const std::string_view before = text.substr(start, figure.begin - start);
    read_near(figure, before, clip(text.substr(figure.end), cue_bytes), cues);
    if (at == 0 || start != floor || !wording("range_sign").occurs_in(before)) continue;
    Figure& first = figures[at - 1];
    if (first.value >= figure.value || first.is_percent != figure.is_percent ||
        (conjunction.occurs_in(before) &&
         !wording("opens_range").occurs_in(text.substr(0, first.begin))))
      continue;
    first.range = Side::low;
    figure.range = Side::high;
    first.bound = figure.bound = Side::none;
    const bool is_marked = first.is_rounded || figure.is_rounded;
    for (Figure* end : {&first, &figure}) end->is_rounded = is_marked || end->precision >= 1;
    first.gap = figure.gap = std::max(first.gap, figure.gap);
  }
}

}  // namespace tine::shop
