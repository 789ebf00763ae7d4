#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tine::load {

struct Line {
  std::string name;
  std::vector<std::pair<double, double>> points;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::vector<Line> lines;
  /// If given, x counts these from 0.
  std::vector<std::string> x_names;
};

std::string escape_html(std::string_view text);

/// An HTML figure with an SVG in it, styled by the report's page. "" if it has no points.
std::string draw(const Plot& plot);

}  // namespace tine::load
