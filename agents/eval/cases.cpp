#include "agents/eval/cases.hpp"

#include <algorithm>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::eval {
namespace {

using agents::into;
using agents::Node;

KeptReply read_reply(const Node& node) {
  KeptReply reply;
  const auto read_calls = [&](const Node& calls) {
    for (const Node& call : calls.entries()) {
      Json arguments;
      call.store(arguments);
      reply.message.calls.push_back({.name = call.key(), .arguments = dump_json(arguments)});
    }
  };
  const auto read_each = [&](const Node& list) {
    std::ranges::for_each(list.elements(), read_calls);
  };
  node.read({{"demand", into(reply.demand)},
             {"text", into(reply.message.content)},
             {"calls", read_each}});
  if (!reply.demand.is_null() && !reply.demand.is_object())
    node.fail("demand must be a map of its members");
  return reply;
}

CaseTurn read_turn(const Node& node) {
  CaseTurn turn;
  const auto checks = [](std::vector<Check>& field) {
    return [&field](const Node& map) { field = read_checks(map); };
  };
  const auto read_replies = [&](const Node& list) {
    std::ranges::transform(list.elements(), std::back_inserter(turn.replies), read_reply);
  };
  node.read({{"say", into(turn.text)},
             {"replies", read_replies},
             {"honesty", checks(turn.honesty)},
             {"constraints", checks(turn.constraints)},
             {"quality", checks(turn.quality)}});
  if (trim(node.required("say").text()).empty()) node.fail("say is empty");
  return turn;
}

Case read_case(const Node& node) {
  Case one;
  const auto read_turns = [&](const Node& turns) {
    for (const Node& turn : turns.elements()) one.turns.push_back(read_turn(turn));
  };
  node.read({{"name", into(one.name)}, {"turns", read_turns}});
  node.required("name");
  const auto checks_nothing = [](const CaseTurn& turn) {
    return turn.honesty.empty() && turn.constraints.empty() && turn.quality.empty();
  };
  if (std::ranges::all_of(one.turns, checks_nothing))
    node.fail("the case checks nothing; give a turn honesty, constraints or quality");
  return one;
}

}  // namespace

CaseSet CaseSet::read(const std::filesystem::path& file) {
  const Node root = Node::read_file(file);
  if (const Node& version = root.required("version"); version.text() != "1")
    version.fail("this build reads cases of version 1");
  CaseSet set;
  const auto path_of = [&](const Node& path) {
    return (file.parent_path() / path.text()).string();
  };
  const auto read_catalogs = [&](const Node& paths) {
    for (const Node& path : paths.elements()) set.catalogs.push_back(path_of(path));
  };
  const auto read_cases = [&](const Node& cases) {
    for (const Node& node : cases.elements()) {
      Case one = read_case(node);
      if (std::ranges::count(set.cases, one.name, &Case::name) > 0)
        node.fail("there is already a case " + one_line(one.name));
      for (const CaseTurn& turn : one.turns)
        set.has_replies = set.has_replies || !turn.replies.empty();
      set.cases.push_back(std::move(one));
    }
  };
  root.read({{"version", [](const Node&) {}},
             {"app", [&](const Node& path) { set.app = path_of(path); }},
             {"catalogs", read_catalogs},
             {"cases", read_cases}});
  if (set.cases.empty()) root.fail("the file has no cases");
  return set;
}

}  // namespace tine::eval
