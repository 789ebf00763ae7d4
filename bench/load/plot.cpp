#include "bench/load/plot.hpp"

#include <cmath>

#include <fmt/format.h>

#include "bench/load/wording.hpp"
#include "protocols/text.hpp"

namespace tine::load {
namespace {

constexpr double left = 58, right = 465, top = 20, bottom = 205;
constexpr std::size_t colours = 6;
constexpr std::size_t most_x_names = 11;
constexpr std::size_t most_dots = 30;

/// From 0 to a round number, in about five round steps.
struct Axis {
  explicit Axis(double most) {
    const double rough = (most > 0 ? most : 1) / 5;
    const double unit = std::pow(10, std::floor(std::log10(rough)));
    step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);
    steps = std::max(static_cast<int>(std::ceil(most / step)), 1);
  }

  double share(double value) const { return value / (step * steps); }

  double step;
  int steps;
};

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escape_html(text));
}

std::string draw_bands(const std::vector<Mark>& bands, const Axis& across, double end) {
  constexpr double least_named_width = 14;
  std::string svg;
  for (std::size_t at = 0; at < bands.size(); ++at) {
    const double from = std::lerp(left, right, across.share(bands[at].at));
    const double to =
        std::lerp(left, right, across.share(at + 1 < bands.size() ? bands[at + 1].at : end));
    svg += fmt::format(
        R"(<rect class="band{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"><title>{}</title></rect>)",
        at % 2, from, top, std::max(to - from, 0.0), bottom - top, escape_html(bands[at].name));
    if (to - from >= least_named_width)
      svg += label((from + to) / 2, top - 6, "middle", std::to_string(at + 1));
  }
  return svg;
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped = to_utf8(std::string(text));
  for (const auto& [from, to] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    escaped = replace_all(escaped, from, to);
  return escaped;
}

std::string draw(const Plot& plot) {
  double most_x = -1;
  double most_y = 0;
  for (const Line& line : plot.lines) {
    for (const auto& [x, y] : line.points) {
      most_x = std::max(most_x, x);
      most_y = std::max(most_y, y);
    }
  }
  if (most_x < 0) return "";
  for (const Mark& level : plot.levels) most_y = std::max(most_y, 1.05 * level.at);
  const Axis across(most_x);
  const Axis up(most_y);
  const std::size_t names = plot.x_names.size();
  const auto x_of = [&](double x) {
    return std::lerp(left, right,
                     names > 0 ? (x + 0.5) / static_cast<double>(names) : across.share(x));
  };
  const auto y_of = [&](double y) { return std::lerp(bottom, top, up.share(y)); };

  std::string svg = label((left + right) / 2, bottom + 36, "middle", plot.x_label) +
                    draw_bands(plot.bands, across, most_x);
  for (int at = 0; at <= up.steps; ++at) {
    const double y = y_of(at * up.step);
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, y, right) +
           label(left - 6, y + 4, "end", figure(at * up.step));
  }
  for (int at = 0; names == 0 && at <= across.steps; ++at)
    svg += label(x_of(at * across.step), bottom + 17, "middle", figure(at * across.step));
  for (std::size_t at = 0; at < names; at += 1 + (names - 1) / most_x_names)
    svg += label(x_of(static_cast<double>(at)), bottom + 17, "middle", plot.x_names[at]);
  for (const auto& [name, at] : plot.levels) {
    svg += fmt::format(R"(<g class="level"><path d="M{} {:.1f}H{}"/>{}</g>)", left, y_of(at), right,
                       label(left + 4, y_of(at) - 5, "start", name));
  }
  std::string legend;
  for (std::size_t number = 0; const Line& line : plot.lines) {
    const std::size_t colour = number++ % colours;
    std::string points;
    for (const auto& [x, y] : line.points) {
      points += fmt::format("{:.1f},{:.1f} ", x_of(x), y_of(y));
      if (line.has_dots && line.points.size() <= most_dots)
        svg += fmt::format(
            R"(<circle class="c{}" cx="{:.1f}" cy="{:.1f}" r="3"><title>{}</title></circle>)",
            colour, x_of(x), y_of(y), figure(y));
    }
    svg += fmt::format(R"(<polyline class="c{}" points="{}"/>)", colour, points);
    if (!line.name.empty())
      legend += fmt::format(R"( <span class="c{}">● {}</span>)", colour, escape_html(line.name));
  }
  return fmt::format(
      R"(<figure><figcaption><b>{0}</b>{1}</figcaption><svg viewBox="0 0 480 248" role="img" aria-label="{0}">{2}</svg></figure>)",
      escape_html(plot.title), legend, svg);
}

}  // namespace tine::load
