#include "prompts/brief.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "prompts/layout.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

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

}  // namespace

Message brief_request(const std::string& prompt, std::int64_t tokens) {
  // A word may take two tokens, and the frame takes some.
  const std::string words = std::to_string(std::min<std::int64_t>(tokens / 3, 1500));
  return {.role = Role::user,
          .content = fmt::format("<{0}>\n{1}\n</{0}>", compact_tag,
                                 replace_all(trim(prompt), "{{words}}", words))};
}

bool asks_for_brief(const History& history) {
  return !history.empty() && history.back().role == Role::user &&
         is_tag(history.back().content, compact_tag);
}

std::optional<std::string> read_brief(const Message& reply, const Json& earlier,
                                      std::int64_t tokens) {
  const Json json = find_json_object(reply.content);
  Brief brief(json);
  if (std::ranges::all_of(brief.parts(), &Texts::empty)) return std::nullopt;

  // Code carries them over, since a summary of summaries would lose one in the end.
  Texts constraints = Brief(earlier).constraints;
  for (const std::string& lifted : texts_in(member(json, "lifted")))
    std::erase(constraints, lifted);
  for (const std::string& constraint : brief.constraints) {
    if (std::ranges::count(constraints, constraint) == 0) constraints.push_back(constraint);
  }
  brief.constraints = std::move(constraints);

  std::int64_t excess = guess_tokens(brief.text()) - tokens;
  for (Texts* part : {&brief.facts, &brief.decisions, &brief.open_work}) {
    auto kept = part->begin();
    while (excess > 0 && kept != part->end()) excess -= guess_tokens(*kept++);
    part->erase(part->begin(), kept);
  }
  return excess > 0 ? std::nullopt : std::optional(brief.text());
}

Message with_changed_texts(const Message& brief,
                           const std::function<std::string(const std::string&)>& change) {
  Brief changed(read_tag(brief.content, brief_tag).value_or(nullptr));
  for (Texts* part : changed.parts()) {
    std::ranges::transform(*part, part->begin(), change);
    std::erase(*part, "");
  }
  return {.role = Role::user, .content = tagged(brief_tag, changed.text())};
}

Message quoting_brief(const History& history) {
  constexpr std::size_t most_requests = 10;
  constexpr std::size_t request_bytes = 120;
  const Conversation conversation(history.without_last());
  Texts requests;
  for (const Conversation::Turn& turn : conversation.turns) {
    if (requests.size() == most_requests) requests.erase(requests.begin());
    requests.push_back("The user said: " +
                       one_line(words_after_tags(turn.front().content), request_bytes));
  }
  return {.content = dump_json({{"facts", requests}})};
}

}  // namespace tine::prompts
