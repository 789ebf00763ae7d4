#pragma once

// From settings to the library's objects.

#include "apps/cli/invocation.hpp"
#include "tine/runtime.hpp"
#include "tine/shop.hpp"

namespace tine::cli {

/// Writes to standard error.
Log make_log(const Settings& settings);

RuntimeOptions make_runtime_options(const Settings& settings);

/// For running turns: with a model that suits the agent, and a way to approve calls.
RuntimeOptions make_turn_options(const Invocation& invocation);

/// For looking at or editing the data folder: it calls no model and leaves the curator's queue
/// alone.
std::unique_ptr<Runtime> open_data(Settings settings);

ProviderOptions model_options(const Settings& settings);
std::shared_ptr<const Provider> make_provider(const Settings& settings);

/// Throws if the settings name none that can be used.
std::filesystem::path data_folder(const Settings& settings);

WebSearchOptions web_options(const Settings& settings);

enum class Catalogue { required, optional };

/// The agent of --app, with its servers running; else the shop. `presenter` gets its words for a
/// chat.
Application make_application(const Invocation& invocation,
                             Catalogue catalogue = Catalogue::required,
                             Presenter* presenter = nullptr);

}  // namespace tine::cli
