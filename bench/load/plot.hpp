#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tine::load {

struct Line {
  std::string name;
  std::vector<std::pair<double, double>> points;
  bool has_dots = true;  ///< If it has few points.
};

/// A named place on an axis.
struct Mark {
  std::string name;
  double at = 0;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::vector<Line> lines;
  /// If given, x counts these from 0.
  std::vector<std::string> x_names;
  std::vector<Mark> levels;  ///< Dashed across the plot, such as a target.
  std::vector<Mark> bands;   ///< Each lasts from its place on x to the next one's.
};

std::string escape_html(std::string_view text);

/// An HTML figure with an SVG in it, styled by the report's page. "" if it has no points.
std::string draw(const Plot& plot);

}  // namespace tine::load
