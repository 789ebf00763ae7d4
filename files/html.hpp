#pragma once

#include <string>
#include <string_view>

namespace tine {

/// The text that a piece of HTML shows. Plain text stays as it is, with any "<New>" or "<5 kg".
std::string html_to_text(std::string_view html);

}  // namespace tine
