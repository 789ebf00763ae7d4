#include "prompts/brief.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "prompts/layout.hpp"
#include "prompts/words.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "tine/stand_in.hpp"

namespace tine::prompts {
namespace {

using Texts = std::vector<std::string>;

/// Models also give one text for a list, and objects for texts.
Texts texts_in(const Json& part) {
  Texts texts;
  for (const Json& entry : part.is_object() && !part.empty() ? Json::array({part}) : part) {
    if (entry.empty()) continue;
    const std::string text(trim(entry.is_string() ? entry.get<std::string>() : dump_json(entry)));
    if (!text.empty()) texts.push_back(text);
  }
  return texts;
}

struct Brief {
  explicit Brief(const Json& json)
      : goal(texts_in(member(json, "goal"))),
        constraints(texts_in(member(json, "constraints"))),
        facts(texts_in(member(json, "facts"))),
        decisions(texts_in(member(json, "decisions"))),
        open_work(texts_in(member(json, "open_work"))) {}

  std::array<Texts*, 5> parts() { return {&goal, &constraints, &facts, &decisions, &open_work}; }

  std::string text() const {
    return fmt::format(R"({{"goal":{},"constraints":{},"facts":{},"decisions":{},"open_work":{}}})",
                       dump_json(fmt::to_string(fmt::join(goal, " "))), dump_json(constraints),
                       dump_json(facts), dump_json(decisions), dump_json(open_work));
  }

  Texts goal, constraints, facts, decisions, open_work;
};

/// Small models write the parts under headings. Null for any other prose, which is no brief.
Json parts_in_prose(std::string_view text) {
  constexpr auto headings =
      std::to_array<std::pair<std::string_view, const char*>>({{"goal", "goal"},
                                                               {"constraints", "constraints"},
                                                               {"established facts", "facts"},
                                                               {"facts", "facts"},
                                                               {"decisions", "decisions"},
                                                               {"open work", "open_work"},
                                                               {"open_work", "open_work"},
                                                               {"目标", "goal"},
                                                               {"约束", "constraints"},
                                                               {"事实", "facts"},
                                                               {"决定", "decisions"},
                                                               {"待办", "open_work"}});
  const auto is_same = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
  const auto skip_marks = [](std::string_view& line) {
    line.remove_prefix(std::min(line.find_first_not_of("#*-: "), line.size()));
    if (line.starts_with("：")) line.remove_prefix(std::string_view("：").size());
  };
  Json parts;
  for (const char* part = nullptr; !text.empty();) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    skip_marks(line);
    for (const auto& [heading, name] : headings) {
      if (!std::ranges::equal(line.substr(0, heading.size()), heading, is_same)) continue;
      part = name;
      line.remove_prefix(heading.size());
      skip_marks(line);
      break;
    }
    if (part != nullptr) parts[part].push_back(line);
  }
  return parts.size() > 1 ? parts : Json();
}

/// Runs of ASCII letters, digits and two-byte characters, and each longer character by itself. A
/// replay repeats which constraints were merged, so this belongs to the trace's format.
Words recorded_pieces(std::string_view text) {
  Words pieces;
  std::string run;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const unsigned char byte = at < text.size() ? text[at] : ' ';
    if (byte < 0xE0 && (byte >= 0x80 || std::isalnum(byte) != 0)) {
      run += static_cast<char>(std::tolower(byte));
      continue;
    }
    if (!run.empty()) pieces.insert(std::exchange(run, ""));
    if (byte < 0xE0) continue;
    pieces.emplace(text.substr(at, 3));
    at = std::min(at + 2, text.size() - 1);
  }
  return pieces;
}

/// A model restates a constraint in new words each time. Only for want of room are two that share
/// most words taken for one, since they may differ in the one word that matters.
void merge_restatements(Texts& constraints, std::int64_t tokens) {
  constexpr double least_alike = 0.4;
  std::vector<Words> words;
  std::ranges::transform(constraints, std::back_inserter(words), recorded_pieces);
  while (guess_tokens(dump_json(constraints)) > tokens) {
    std::pair<double, std::ptrdiff_t> best{0, 0};
    for (auto older = words.begin(); older != words.end(); ++older) {
      for (auto newer = older + 1; newer != words.end(); ++newer)
        best = std::max(best, {overlap(*older, *newer), older - words.begin()});
    }
    if (best.first < least_alike) return;
    constraints.erase(constraints.begin() + best.second);
    words.erase(words.begin() + best.second);
  }
}

}  // namespace

Message brief_request(const std::string& prompt, std::int64_t tokens) {
  // A word may take two tokens, and the frame takes some.
  const std::string words = std::to_string(std::min<std::int64_t>(tokens / 3, 1500));
  return {.role = Role::user,
          .content = fmt::format("<{0}>\n{1}\n</{0}>", compact_tag,
                                 replace_all(trim(prompt), "{{words}}", words))};
}

ReplyShape brief_shape() {
  static const Value form = [] {
    std::string properties = R"("goal":{"type":"string"})";
    for (const char* list : {"constraints", "facts", "decisions", "open_work", "lifted"})
      properties += fmt::format(R"(,"{}":{{"type":"array","items":{{"type":"string"}}}})", list);
    return Value(fmt::format(
        R"({{"type":"object","properties":{{{}}},"additionalProperties":false,)"
        R"("required":["goal","constraints","facts","decisions","open_work","lifted"]}})",
        properties));
  }();
  return {std::vector<std::string>(), form};
}

bool asks_for_brief(const History& history) {
  return !history.empty() && history.back().role == Role::user &&
         history.back().content.starts_with(fmt::format("<{}>", compact_tag));
}

std::optional<std::string> read_brief(const Message& reply, const Json& earlier,
                                      std::int64_t tokens) {
  Json json = find_json_object(reply.content);
  if (json.is_null()) json = parts_in_prose(reply.content);
  Brief brief(json);
  if (std::ranges::all_of(brief.parts(), &Texts::empty)) return std::nullopt;

  // Code carries them over, since a summary of summaries would lose one in the end.
  Texts constraints = Brief(earlier).constraints;
  for (const std::string& lifted : texts_in(member(json, "lifted")))
    std::erase(constraints, lifted);
  for (const std::string& constraint : brief.constraints) {
    if (std::ranges::count(constraints, constraint) == 0) constraints.push_back(constraint);
  }
  constexpr std::size_t most_constraints = 300;
  if (constraints.size() > most_constraints) return std::nullopt;
  merge_restatements(constraints, tokens / 2);
  brief.constraints = std::move(constraints);

  std::int64_t excess = guess_tokens(brief.text()) - tokens;
  for (Texts* part : {&brief.facts, &brief.decisions, &brief.open_work}) {
    auto kept = part->begin();
    while (excess > 0 && kept != part->end()) excess -= guess_tokens(*kept++);
    part->erase(part->begin(), kept);
  }
  // Constraints may borrow the rest of the history's share.
  return excess > tokens ? std::nullopt : std::optional(brief.text());
}

Message with_changed_texts(const Message& brief,
                           const std::function<std::string(const std::string&)>& change) {
  Brief changed(*fact_in(brief, brief_tag));
  for (Texts* part : changed.parts()) {
    std::ranges::transform(*part, part->begin(), change);
    std::erase(*part, "");
  }
  return user_message({fact_part(brief_tag, unparsed_value(changed.text()))});
}

}  // namespace tine::prompts

namespace tine {

std::optional<Message> quoting_brief(const History& history) {
  if (!prompts::asks_for_brief(history)) return std::nullopt;
  constexpr std::size_t most_requests = 10;
  constexpr std::size_t request_bytes = 120;
  const prompts::Conversation conversation(history.without_last());
  std::vector<std::string> requests;
  for (const prompts::Conversation::Turn& turn : conversation.turns) {
    if (requests.size() == most_requests) requests.erase(requests.begin());
    requests.push_back("The user said: " + one_line(user_words(turn.front()), request_bytes));
  }
  return Message{.content = dump_json({{"facts", requests}})};
}

}  // namespace tine
