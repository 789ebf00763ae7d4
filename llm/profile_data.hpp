#pragma once

#include "tine/providers.hpp"

namespace tine::llm {

/// The keys of profiles.yaml as they apply to that model, with the user's own file over them.
/// Throws `bad_setting` for an unknown provider, or for a mistake in that file.
Json profile_data(const ProviderOptions& options);

}  // namespace tine::llm
