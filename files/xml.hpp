#pragma once

#include <functional>
#include <string>
#include <vector>

#include "files/file_report.hpp"

namespace tine {

struct XmlElement {
  std::string name;  ///< Without its namespace.
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string text;  ///< With that of its children, in order.
  std::vector<XmlElement> children;
  std::size_t line = 0;

  /// "" if it is absent.
  std::string attribute(std::string_view key) const;
};

/// Calls `use` with each outermost element that has one of `names`, and keeps no more than that in
/// memory. It loads no DTD and expands no entity of the file's own.
void each_element(std::string_view xml, const std::vector<std::string_view>& names,
                  const FileReport& report, const std::function<void(const XmlElement&)>& use);

}  // namespace tine
