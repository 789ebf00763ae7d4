#pragma once

#include <deque>

#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tests/shop/shop_rig.hpp"

namespace tine::test {

inline constexpr std::string_view kettle_shops =
    "id,platform,title,category,price,description,url\n"
    "1,alto,Norvik KT-410 Steel Kettle 1.7 L,Kettles,41.00,Weighs 940 g.,https://alto.example/1\n"
    "2,brio,Norvik KT-410 Steel Kettle 1.7 L,Kettles,44.50,,\n"
    "3,alto,Norvik KT-430 Glass Kettle,Kettles,55.00,,\n"
    "4,brio,Norvik KT-430 Glass Kettle,Kettles,52.25,,\n"
    "5,alto,Tarnby TS-2 Toaster,Toasters,29.99,,\n"
    "6,brio,Tarnby TS-4 Toaster,Toasters,19.99,,\n";

inline ToolCall call_to(std::string tool, const Json& arguments) {
  return {.name = std::move(tool), .arguments = dump_json(arguments)};
}

inline ToolCall fork_for(const std::vector<std::string>& names) {
  Json demands;
  for (const std::string& name : names)
    demands.push_back({{"task", "a note to myself"}, {"target_name", name}});
  return call_to("parallel_dispatch", {{"demands", demands}});
}

inline ToolCall summary(const std::string& text, const std::vector<std::string>& ids = {}) {
  return call_to("shopping_summary", {{"text", text}, {"item_ids", ids}});
}

/// A session in which the main agent gives the replies that a test hands it, and then repeats the
/// last. Executors keep all that their first search found.
struct ScriptedShopper {
  using Reply = std::vector<ToolCall>;

  explicit ScriptedShopper(std::string_view catalogue = kettle_shops)
      : runtime(shop::application({{folder.write("shops.csv", catalogue)}}),
                {.provider =
                     scripted_provider([this](const History& history) { return reply(history); }),
                 .limits = shop::limits()}) {}

  TurnResult ask(const std::string& text, std::deque<Reply> script) {
    replies = std::move(script);
    return runtime.run({text, session});
  }

  Message reply(const History& history) {
    if (!fact_in(*history.messages(last_request_at(history)).front(), "demand")->is_null())
      return {.content = "Done."};
    read.clear();
    for (const Message* message : history.messages()) read += message->content + '\n';
    Message next{.calls = replies.front()};
    if (replies.size() > 1) replies.pop_front();
    return next;
  }

  Json constraints() const { return runtime.session(session)["state"]; }

  std::deque<Reply> replies;
  std::string read;  ///< What the main agent was last sent, after the prefix.
  std::string session = "s";
  ScratchFolder folder;
  Runtime runtime;
};

}  // namespace tine::test
