#include "actors/live/originals.hpp"

#include <algorithm>

#include "memory/phrases.hpp"
#include "prompts/eviction.hpp"
#include "prompts/words.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "trace/reader.hpp"

namespace tine::live {
namespace {

struct Exchange {
  std::string turn;
  std::string user;
  std::string assistant;
  double score = 0;
};

struct Originals final : trace::Visitor {
  explicit Originals(std::string wanted) : id(std::move(wanted)) {}

  void on_start(const std::string& /*session*/, const std::string& /*user*/) override {}
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}

  void on_step(const trace::RecordedStep& step) override {
    if (const auto* start = std::get_if<TurnStarted>(&step.event)) begin_turn(step.agent, *start);
    const auto holds = [&](std::string_view text) {
      return step.effects_text.find(text) != std::string_view::npos;
    };
    if (!holds(id.empty() ? EndTurn::tag : R"("rewrite":)")) return;
    for (const Effect& effect : step.effects()) {
      if (const auto* end = std::get_if<EndTurn>(&effect); end != nullptr && !exchanges.empty())
        exchanges.back().assistant = end->answer.text;
      const auto* call = std::get_if<CallModel>(&effect);
      if (call == nullptr || !call->rewrite) continue;
      for (const Message* message : call->rewrite->before.messages()) {
        if (prompts::original_id(message->content) == id) found = message->content;
        for (const ToolCall& made : message->calls) {
          if (prompts::original_id(made.arguments) == id) found = made.arguments;
        }
      }
    }
  }

  void begin_turn(const AgentId& turn, const TurnStarted& start) {
    const SessionState& session = start.session;
    if (exchanges.empty() || session.history.empty() || (serial != 0 && serial != session.serial)) {
      exchanges.clear();
      found.reset();
      first_revision = session.memory_revision;
    }
    serial = session.serial;
    exchanges.push_back({turn.text(), start.text, ""});
  }

  std::string id;
  std::int64_t serial = 0;
  std::optional<std::int64_t> first_revision;
  std::optional<std::string> found;
  std::vector<Exchange> exchanges;
};

Json page_of(std::string_view text, std::size_t offset, std::int64_t tokens) {
  offset = clip(text, offset).size();
  const std::string_view page = clip_to_tokens(text.substr(offset), tokens);
  Json json{{"text", page}};
  if (offset + page.size() < text.size()) json["next_offset"] = offset + page.size();
  return json;
}

Json best_turns(std::vector<Exchange> exchanges, const std::string& query, std::int64_t tokens) {
  constexpr std::size_t most_turns = 5;
  for (Exchange& exchange : exchanges)
    exchange.score = prompts::similarity(query, exchange.user + ' ' + exchange.assistant);
  std::ranges::stable_sort(exchanges, std::greater(), &Exchange::score);
  Json turns = Json::array();
  for (const auto& [turn, user, assistant, score] : exchanges) {
    if (score == 0 || tokens <= 0 || turns.size() == most_turns) break;
    const std::string_view asked = clip_to_tokens(user, tokens);
    tokens -= guess_tokens(asked);
    const std::string_view answered = clip_to_tokens(assistant, tokens);
    tokens -= guess_tokens(answered);
    turns.push_back({{"turn", turn}, {"user", asked}, {"assistant", answered}});
  }
  return {{"turns", turns}};
}

}  // namespace

Json fetch_original(std::istream& trace, const Json& arguments, std::int64_t tokens,
                    const ForgottenSince& forgotten_since) {
  Originals originals(text_member(arguments, "id"));
  const std::string query = text_member(arguments, "query");
  if (originals.id.empty() && query.empty())
    throw Exception(ErrorCode::bad_input, "Give an id or a query.");
  trace::read(trace, originals);
  std::vector<std::string> forgotten;
  if (originals.first_revision) forgotten = forgotten_since(*originals.first_revision);
  const auto redact = [&](std::string& text) {
    if (!forgotten.empty()) text = memory::redacted(text, forgotten);
  };
  if (originals.found) {
    redact(*originals.found);
    return page_of(*originals.found, arguments.value("offset", std::size_t{0}), tokens);
  }
  if (!originals.id.empty()) throw Exception(ErrorCode::bad_input, "No message has this id.");
  if (!originals.exchanges.empty()) originals.exchanges.pop_back();  // The turn that asks.
  for (Exchange& exchange : originals.exchanges) {
    redact(exchange.user);
    redact(exchange.assistant);
  }
  return best_turns(std::move(originals.exchanges), query, tokens);
}

}  // namespace tine::live
