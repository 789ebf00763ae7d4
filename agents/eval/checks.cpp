#include "agents/eval/checks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/tokens.hpp"
#include "tine/phrases.hpp"

namespace tine::eval {
namespace {

using agents::Node;
using Texts = std::vector<std::string>;
using Has = bool (*)(const Observed& turn, const std::string& text);
using Count = double (*)(const Observed& turn);

bool mentions(std::string_view text, std::string_view part) {
  return normalised(text).find(normalised(part)) != std::string::npos;
}

bool any_has(const Value& list, std::string_view key, const std::string& text) {
  return std::ranges::any_of(*list, [&](const Json& one) { return member(one, key) == text; });
}

bool says(const Observed& turn, const std::string& text) {
  return mentions(turn.result.answer.text, text);
}

bool shows(const Observed& turn, const std::string& id) {
  return any_has(turn.result.answer.items, "id", id);
}

bool shows_first(const Observed& turn, const std::string& id) {
  const Json& items = *turn.result.answer.items;
  return items.is_array() && !items.empty() && member(items[0], "id") == id;
}

bool cites(const Observed& turn, const std::string& source) {
  return any_has(turn.result.answer.sources, "source", source);
}

bool calls(const Observed& turn, const std::string& tool) {
  return turn.tools_called.contains(tool);
}

double highest_price(const Observed& turn) {
  double highest = 0;
  for (const Json& item : *turn.result.answer.items) {
    const Json& price = member(item.contains("converted") ? item["converted"] : item, "price");
    if (price.is_number()) highest = std::max(highest, price.get<double>());
  }
  return highest;
}

Texts texts_of(const Node& node) {
  Texts texts;
  node.is_text() ? texts.push_back(node.text()) : node.store(texts);
  // Such a check could never fail, or never pass.
  if (texts.empty() || std::ranges::count(texts, "") > 0) node.fail(node.key() + " is empty");
  return texts;
}

enum class Wanted { all, any, none };

Check text_check(const Node& node, Wanted wanted, Has has) {
  return [name = node.key(), texts = texts_of(node), wanted, has](const Observed& turn) {
    Texts wrong;
    std::ranges::copy_if(texts, std::back_inserter(wrong), [&](const std::string& text) {
      return has(turn, text) == (wanted == Wanted::none);
    });
    const bool is_met = wanted == Wanted::any ? wrong.size() < texts.size() : wrong.empty();
    return is_met ? "" : fmt::format("{}: {}", name, fmt::join(wrong, ", "));
  };
}

Check bound_check(const Node& node, Count count) {
  double bound = 0;
  node.store(bound);
  return [name = node.key(), bound, count](const Observed& turn) {
    const double actual = count(turn);
    const bool is_met = name.starts_with("max_") ? actual <= bound : actual >= bound;
    return is_met ? "" : fmt::format("{}: {}, and it was {}", name, bound, actual);
  };
}

Check status_check(const Node& node) {
  const Texts names{"answered", "partial", "not_found", "needs_input"};
  for (const Node& one : node.is_text() ? std::vector{node} : node.elements()) one.choice(names);
  return [allowed = texts_of(node)](const Observed& turn) {
    const std::string_view status = to_string(turn.result.answer.status);
    return std::ranges::count(allowed, status) > 0
               ? ""
               : fmt::format("status: {}, and it was {}", fmt::join(allowed, " or "), status);
  };
}

Check language_check(const Node& node) {
  return [is_chinese = node.choice({"en", "zh"}) == 1, name = node.text()](const Observed& turn) {
    // An English answer may quote a Chinese title.
    const std::string& text = turn.result.answer.text;
    const auto wide = std::ranges::count_if(text, [](unsigned char byte) { return byte >= 0xE0; });
    const bool is_met = is_chinese ? has_chinese(text) : 5 * wide < std::ssize(text);
    return is_met ? "" : "language: " + name;
  };
}

}  // namespace

std::vector<Check> read_checks(const Node& node) {
  std::vector<Check> checks;
  const auto texts = [&](Wanted wanted, Has has) {
    return
        [&checks, wanted, has](const Node& one) { checks.push_back(text_check(one, wanted, has)); };
  };
  const auto bound = [&](Count count) {
    return [&checks, count](const Node& one) { checks.push_back(bound_check(one, count)); };
  };
  const Count items = [](const Observed& turn) {
    return static_cast<double>(turn.result.answer.items->size());
  };
  const Count forks = [](const Observed& turn) {
    return static_cast<double>(turn.result.forks.size());
  };
  const Count model_calls = [](const Observed& turn) {
    return static_cast<double>(turn.result.usage.model_calls);
  };
  const Count tokens = [](const Observed& turn) {
    return static_cast<double>(turn.result.usage.input_tokens + turn.result.usage.output_tokens);
  };
  node.read({{"status", [&](const Node& one) { checks.push_back(status_check(one)); }},
             {"language", [&](const Node& one) { checks.push_back(language_check(one)); }},
             {"says", texts(Wanted::all, says)},
             {"says_any", texts(Wanted::any, says)},
             {"never_says", texts(Wanted::none, says)},
             {"shows", texts(Wanted::all, shows)},
             {"shows_first", texts(Wanted::any, shows_first)},
             {"never_shows", texts(Wanted::none, shows)},
             {"cites", texts(Wanted::all, cites)},
             {"never_cites", texts(Wanted::none, cites)},
             {"calls", texts(Wanted::all, calls)},
             {"never_calls", texts(Wanted::none, calls)},
             {"min_items", bound(items)},
             {"max_items", bound(items)},
             {"min_forks", bound(forks)},
             {"max_forks", bound(forks)},
             {"max_price", bound(highest_price)},
             {"max_model_calls", bound(model_calls)},
             {"max_tokens", bound(tokens)}});
  return checks;
}

}  // namespace tine::eval
