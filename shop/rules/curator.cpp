#include "shop/rules/grammar.hpp"
#include "shop/rules/rules.hpp"
#include "tine/stand_in.hpp"

namespace tine::shop::rules {
namespace {

// A topic is a list of such parts, the goal first.
constexpr std::string_view part_separator = "; ";
constexpr std::string_view minds_price = "minds price";
constexpr std::string_view names_models = "names models";
constexpr const char* theme_start = "Often: ";

void add_part(std::string& topic, std::string_view part) {
  constexpr std::size_t longest = 50;
  const auto longer = (topic.empty() ? "" : topic + std::string(part_separator)).append(part);
  if (!contains(topic, part) && (topic.empty() || clip_characters(longer, longest) == longer))
    topic = longer;
}

void note_request(const Request& request, const Lexicon& lexicon, std::string& topic) {
  for (const Sought& sought : request.sought) {
    const std::string kind =
        english_category(sought.category.empty() ? sought.phrase : sought.category, lexicon);
    if (topic.empty()) add_part(topic, kind.empty() ? sought.phrase : kind);
    if (!sought.target_name.empty()) add_part(topic, names_models);
  }
  if (!topic.empty() && (request.max_price || request.cheapest)) add_part(topic, minds_price);
}

void propose_shoe_size(const Fact& size, const Json& known, Json& memories) {
  constexpr std::string_view key_start = "fact:shoe_size:";
  const std::string key = std::string(key_start) + size.value;
  Json fact{{"quote", size.quote}, {"key", key}, {"text", "Wears shoe size " + size.value}};
  for (const Json* list : {&known, static_cast<const Json*>(&memories)}) {
    for (const Json& entry : *list) {
      if (text_member(entry, "key").starts_with(key_start)) fact["supersedes"] = entry["key"];
    }
  }
  memories.push_back(fact);
}

Message learn(const Json& task, const Lexicon& lexicon) {
  Json memories = Json::array();
  std::string topic = text_member(task, "topic_so_far");
  Texts feelings;
  for (const std::string message : member(task, "messages")) {
    if (message.size() > max_request_bytes || wants_forgetting(message)) continue;
    const Remarks remarks = read_stances(message, lexicon);
    note_request(parse_request(remarks.rest, {}, lexicon), lexicon, topic);
    if (remarks.shoe_size) propose_shoe_size(*remarks.shoe_size, member(task, "known"), memories);
    for (const Stance& stance : remarks.stances) {
      if (!stance.lasting) continue;
      const Statement statement = to_statement(stance);
      const bool retracts = stance.polarity == Polarity::allowed;
      if (retracts && !tells_of_a_change(stance.clause)) continue;
      if (!retracts && !is_for_now(message, stance.clause, stance.trait.words))
        feelings.push_back(statement.text);
      memories.push_back({{"quote", stance.clause},
                          {"key", statement.key},
                          {"text", statement.text},
                          {"keywords", statement.keywords},
                          {"strength", statement.hard ? "hard" : "soft"},
                          {"scope", statement.scope}});
      if (retracts) memories.back()["retract"] = true;
    }
  }
  for (const std::string& feeling : feelings) add_part(topic, feeling);
  return call("save_memories", {{"topic", topic}, {"memories", memories}});
}

/// Notes are alike if their first parts are the same.
Message cluster(const Json& task) {
  std::map<std::string, Json> groups;
  for (const Json& note : member(task, "notes")) {
    std::string text = text_member(note, "text");
    if (text.starts_with(theme_start)) text.erase(0, std::string_view(theme_start).size());
    groups[text.substr(0, text.find(part_separator))].push_back(note["id"]);
  }
  Json themes = Json::array();
  for (const auto& [subject, ids] : groups) {
    if (ids.size() > 1) themes.push_back({{"text", theme_start + subject}, {"notes", ids}});
  }
  return call("save_themes", {{"themes", themes}});
}

Message score(const Json& task) {
  const Json& notes = member(task, "notes");
  Json scores = Json::array();
  for (const auto& [dimension, sign] :
       {std::pair("price_sensitivity", minds_price), {"brand_loyalty", names_models}}) {
    Json ids = Json::array();
    for (const Json& note : notes) {
      if (contains(text_member(note, "text"), sign)) ids.push_back(note["id"]);
    }
    if (ids.empty()) continue;
    const auto why = fmt::format("{} in {} of {} sessions", sign, ids.size(), notes.size());
    const auto share = 100 * ids.size() / notes.size();
    scores.push_back({{"dimension", dimension}, {"score", share}, {"reason", why}, {"notes", ids}});
  }
  return call("save_scores", {{"scores", scores}});
}

}  // namespace

std::optional<Message> curate(const Lexicon& lexicon, std::string_view request) {
  if (const auto task = read_tag(request, "learn")) return learn(*task, lexicon);
  if (const auto task = read_tag(request, "cluster")) return cluster(*task);
  if (const auto task = read_tag(request, "score")) return score(*task);
  return std::nullopt;
}

Statement to_statement(const Stance& stance) {
  const bool likes = stance.polarity == Polarity::wanted;
  Statement statement{.key = fmt::format("{}:{}:{}", likes ? "like" : "dislike",
                                         stance.trait.attribute, stance.trait.value),
                      .text = (likes ? "Likes " : "Dislikes ") + stance.trait.value,
                      .hard = stance.hard,
                      .keywords = stance.trait.words};
  if (!stance.scope.empty()) statement.scope = {stance.scope};
  return statement;
}

}  // namespace tine::shop::rules
