#pragma once

#include <optional>
#include <string>

#include "tine/application.hpp"

namespace tine::prompts {

inline constexpr std::string_view agents_md_section = "agents_md";
inline constexpr std::string_view left_out_mark = "(The rest is left out.)";
inline constexpr std::string_view examples_section = "examples";

/// Throws `bad_setting` if its name is not plain, or its text changes more often than it says.
void check_section(const Section& section);

/// A moment or an id that was probably filled in when the text was made.
std::optional<std::string> find_changing_value(std::string_view text);

/// Moves all that never changes into `prompt`, and keeps the other sections of the mode. Throws
/// `bad_setting`.
void render_static_sections(Application& application);

/// By name; null if none has any text.
Json render_sections(const Application& application, Changes changes, const TurnView& turn);

}  // namespace tine::prompts
