#pragma once

#include <string>
#include <string_view>

namespace tine::shop {

/// The kind of product that a phrase names as its head noun, as written there, or "".
/// "Brother HL-4570CDW printer" gives "printer"; "case for a phone" gives "case".
std::string category_in(std::string_view text);

/// The known brand that leads a title, as written there, or "".
std::string brand_in(std::string_view title);

/// Whether two words name one kind of product, in any known language, singular or plural.
bool same_category(std::string_view a, std::string_view b);

/// Like `english_category`, but "" where another noun follows: a "desk organizer" is no desk.
std::string whole_category(std::string_view text);

/// The same, or else the text as it is.
std::string goal_name(std::string_view text);

/// Whether shopping for one is shopping for the other.
bool same_goal(std::string_view a, std::string_view b);

/// The usual English name of the kind of product that `text` names, or "" if it is unknown.
std::string english_category(std::string_view text);

}  // namespace tine::shop
