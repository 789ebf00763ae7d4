// Fits the weights of matching, and scores labelled sets. docs/matching.md describes the sets.
//
//     build/bench/catalog_fit [--fit SET]... [--fit-half SET]... [--out FILE] [--misses]
//                             [--without CATEGORY] [SET]...
//
// It fits on all cases of each --fit set and on every second case of each --fit-half set, and
// writes the weights to --out. With nothing to fit it uses the built-in ones. Then it scores each
// plain SET, and each half of the --fit-half sets, leaving out the searches of CATEGORY.

#include <fstream>
#include <span>

#include "bench/benchmarks/catalog_sets.hpp"
#include "bench/benchmarks/catalog_training.hpp"
#include "shop/catalog/catalog.hpp"
#include "shop/catalog/target.hpp"

namespace tine::bench {
namespace {

using shop::Weights;

/// Which cases of a set are meant.
enum class Part { all, fitted_half, other_half };

struct Use {
  std::shared_ptr<const LabelledSet> set;
  Part part = Part::all;

  template <class Case>
  std::vector<const Case*> of(const std::vector<Case>& cases) const {
    std::vector<const Case*> chosen;
    for (std::size_t at = 0; at < cases.size(); ++at) {
      if (part == Part::all || (at % 2 == 0) == (part == Part::fitted_half))
        chosen.push_back(&cases[at]);
    }
    return chosen;
  }
};

/// A small set would be drowned by a large one, so its examples count for more.
void add_balanced(std::vector<Example> more, float weight, std::vector<Example>& examples) {
  const auto matches = static_cast<float>(std::ranges::count(more, true, &Example::is_same));
  for (Example& example : more) {
    example.weight = weight * std::sqrt(2000 / std::max(matches, 200.0F));
    examples.push_back(std::move(example));
  }
}

std::vector<Example> search_examples(const std::vector<Use>& uses, const Weights& weights,
                                     std::vector<float> shop::Target::Suspect::* inputs) {
  std::vector<Example> examples;
  for (const Use& use : uses) {
    std::vector<Example> own;
    for (const SearchCase* one : use.of(use.set->searches)) {
      for (const auto& suspect :
           shop::Target(one->name, one->category, one->catalog.index(), weights).suspects()) {
        if (!(suspect.*inputs).empty() && suspect.verdict.reason != shop::reason::accessory)
          own.push_back({suspect.*inputs, one->relevant.contains(suspect.verdict.entry->item.id)});
      }
    }
    add_balanced(std::move(own), 1, examples);
  }
  return examples;
}

std::vector<Example> pair_examples(const std::vector<Use>& uses) {
  std::vector<Example> examples;
  for (const Use& use : uses) {
    std::vector<Example> own;
    for (const PairCase* pair : use.of(use.set->pairs)) {
      const shop::Index& index = pair->catalog.index();
      std::vector<std::vector<float>> sides;
      shop::likeness({pair->first, index}, {pair->second, index}, index, {}, &sides);
      for (std::vector<float>& inputs : sides) own.push_back({std::move(inputs), pair->is_same});
    }
    // Real shops' pairs count for more than written families.
    add_balanced(std::move(own), use.set->searches.empty() ? 1 : 0.4F, examples);
  }
  return examples;
}

Weights fit(const std::vector<Use>& uses) {
  using Suspect = shop::Target::Suspect;
  std::vector<int> signs;
  const auto add_signs = [&]<class Input>(Input against, Input free, std::size_t count) {
    for (std::size_t at = 0; at < count; ++at)
      signs.push_back(static_cast<Input>(at) < against ? 1
                      : static_cast<Input>(at) < free  ? -1
                                                       : 0);
  };
  for (int side = 0; side < 2; ++side)
    add_signs(shop::Trace::lacks_key, shop::Trace::coverage, shop::trace_count);
  add_signs(shop::Bond::other_ending, shop::Bond::codes, shop::bond_count);
  // With no weights every item scores below zero, so that a search reads a fixed number.
  Weights weights{.name = {{std::vector<float>(signs.size() + 2)}}};
  weights.name.units[0][signs.size()] = -1;
  weights.name.units[0].back() = 1;
  constexpr int networks = 4;
  weights.name = train(search_examples(uses, weights, &Suspect::inputs), signs, networks);
  weights.pair = train(pair_examples(uses), signs, networks);
  signs.insert(signs.end(), {-1, -1, -1, 0, 0});
  weights.field = train(search_examples(uses, weights, &Suspect::field_inputs), signs, networks);
  return weights;
}

void write(const Weights& weights, const std::string& file) {
  std::vector<std::string> parts;
  for (const auto& [name, scorer] :
       {std::pair("name", &weights.name), {"field", &weights.field}, {"pair", &weights.pair}}) {
    std::vector<std::string> units;
    units.reserve(scorer->units.size());
    for (const std::vector<float>& unit : scorer->units)
      units.push_back(fmt::format("[{}]", fmt::join(unit, ",")));
    parts.push_back(fmt::format("\"{}\": [\n{}]", name, fmt::join(units, ",\n")));
  }
  if (!(std::ofstream(file) << fmt::format("{{{}}}\n", fmt::join(parts, ",\n"))))
    throw std::runtime_error("cannot write " + file);
}

struct Tally {
  void add(bool is_given, bool is_right) {
    given += is_given ? 1 : 0;
    right += is_right ? 1 : 0;
    hits += is_given && is_right ? 1 : 0;
  }

  void print(const std::string& label) const {
    if (right == 0) return;
    fmt::print("{:<52} precision {:.3f}  recall {:.3f}  F1 {:.3f}", label,
               hits / std::max(given, 1.0), hits / right, 2 * hits / (given + right));
    if (absent > 0) fmt::print("  false found {:.3f}", found_absent / absent);
    fmt::print("\n");
  }

  double given = 0, right = 0, hits = 0, absent = 0, found_absent = 0;
};

void score(const Use& use, const Weights& weights, bool shows_misses, const std::string& without) {
  const std::string label = use.set->name + std::array{"", ", fitted half", ", other half"}.at(
                                                static_cast<std::size_t>(use.part));
  std::map<std::string, Tally> tallies;
  for (const SearchCase* one : use.of(use.set->searches)) {
    if (!without.empty() && one->category == without) continue;
    const auto suspects =
        shop::Target(one->name, one->category, one->catalog.index(), weights).suspects();
    std::map<std::string, const shop::Verdict*> verdicts;
    for (const std::string& id : one->relevant) verdicts[id] = nullptr;
    for (const auto& suspect : suspects)
      verdicts[suspect.verdict.entry->item.id] = &suspect.verdict;
    bool is_found = false;
    for (const auto& [id, verdict] : verdicts) {
      const bool is_given = verdict != nullptr && verdict->reason.empty();
      const bool is_right = one->relevant.contains(id);
      is_found = is_found || is_given;
      tallies["searches"].add(is_given, is_right);
      tallies["sure ones"].add(is_given && verdict->doubt.empty(), is_right);
      if (shows_misses && is_given != is_right)
        fmt::print("{} {:.1f} {}: {} | {}\n", is_given ? "extra " : "missed",
                   verdict == nullptr ? 0 : verdict->score,
                   verdict == nullptr ? "not read" : verdict->reason, one->name,
                   one->catalog.find(id)->title);
    }
    tallies["searches"].absent += one->relevant.empty() ? 1 : 0;
    tallies["searches"].found_absent += one->relevant.empty() && is_found ? 1 : 0;
  }
  for (const PairCase* pair : use.of(use.set->pairs)) {
    const bool is_joined =
        shop::group_offers({pair->first, pair->second}, pair->catalog.index(), {}, weights)
            .size() == 1;
    tallies["pairs"].add(is_joined, pair->is_same);
    const shop::Index& index = pair->catalog.index();
    if (shows_misses && is_joined != pair->is_same)
      fmt::print("{} {:.1f}: {} | {}\n", is_joined ? "joined" : "split ",
                 shop::likeness({pair->first, index}, {pair->second, index}, index, weights),
                 pair->first.title, pair->second.title);
  }
  for (const auto& [what, tally] : tallies) tally.print(fmt::format("{}: {}", label, what));
}

void run(std::span<char*> arguments) {
  std::vector<Use> fitted;
  std::vector<Use> scored;
  std::string out;
  std::string without;
  bool shows_misses = false;
  for (std::string flag; const std::string argument : arguments) {
    if (argument == "--misses") {
      shows_misses = true;
    } else if (argument == "--fit" || argument == "--fit-half" || argument == "--out" ||
               argument == "--without") {
      flag = argument;
    } else if (const std::string use = std::exchange(flag, ""); use == "--out") {
      out = argument;
    } else if (use == "--without") {
      without = argument;
    } else if (const auto set = std::make_shared<const LabelledSet>(read_set(argument));
               use == "--fit-half") {
      fitted.push_back({set, Part::fitted_half});
      scored.insert(scored.end(), {{set, Part::fitted_half}, {set, Part::other_half}});
    } else {
      (use.empty() ? scored : fitted).push_back({set});
    }
  }
  const Weights weights = fitted.empty() ? Weights::fitted() : fit(fitted);
  if (!out.empty()) write(weights, out);
  for (const Use& use : scored) score(use, weights, shows_misses, without);
}

}  // namespace
}  // namespace tine::bench

int main(int count, char** arguments) {
  try {
    tine::bench::run(std::span(arguments, count).subspan(1));
  } catch (const std::exception& cause) {
    fmt::print(stderr, "{}\n", cause.what());
    return 2;
  }
}
