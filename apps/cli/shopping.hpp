#pragma once

// What the commands take from inside shop/. With -DTINE_SHOP=OFF, shopping_left_out.cpp stands in
// for shopping.cpp and catalog.cpp.

#include "actors/simulation/simulation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/shop/explain.hpp"

namespace tine::cli {

Application shopping_agent(const Invocation& invocation, Catalogue catalogue, Presenter* presenter);

/// Whether the requests with that start are the shopping agent's.
bool is_shopping_prefix(const Prefix& prefix);

/// For work on sessions and memory, which needs no catalogue.
Application agent_for_stored_data(const Settings& settings);

/// The text of prompts/shopping/system.yaml.
std::string_view shopping_prompt_file();

simulation::Subject simulated_subject();

/// The offline rules' reply, if the request is the shopping agent's or a curator's.
std::optional<Message> reply_by_rules(const History& history,
                                      const std::vector<std::string>& tools);

/// The likes and dislikes in a sentence.
std::vector<Statement> stances_in(const std::string& text, const Settings& settings);

/// What became of the item with that id.
std::vector<shop::Fate> fates_of_item(const trace::Timeline& timeline, const std::string& item,
                                      const Invocation& invocation);

/// For any run or trace, since a replay has no application.
Cards cards();

}  // namespace tine::cli
