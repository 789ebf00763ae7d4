#include "actors/jobs/report.hpp"

#include <cmath>

#include <fmt/format.h>

#include "protocols/result_json.hpp"

namespace tine::jobs {

Json report_json(const JobReport& report) {
  const auto or_null = [](std::optional<double> number) { return number ? Json(*number) : Json(); };
  return {{"status", to_string(report.status)},
          {"message", report.message},
          {"rows", report.rows},
          {"found", report.found},
          {"not_found", report.not_found},
          {"failed", report.failed},
          {"usage", usage_json(report.usage)},
          {"rows_per_s", report.rows_per_s},
          {"seconds_left", or_null(report.seconds_left)},
          {"expected_cost", or_null(report.expected_cost)},
          {"text", report.answer ? Json(report.answer->text) : Json()},
          {"output", report.answer ? *report.answer->output : Json()}};
}

std::string duration_text(double seconds) {
  const auto whole = std::llround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string progress_line(const JobReport& report) {
  constexpr std::int64_t width = 12;
  const std::int64_t filled = report.rows == 0 ? width : width * report.finished() / report.rows;
  std::string line = fmt::format("[{:<{}}] {}/{}", std::string(filled, '#'), width,
                                 report.finished(), report.rows);
  if (report.failed > 0) line += fmt::format(", {} failed", report.failed);
  if (report.rows_per_s > 0)
    line += fmt::format(", {:.{}f}/s", report.rows_per_s, report.rows_per_s < 10 ? 2 : 0);
  if (report.usage.cost) line += fmt::format(", cost {:.4f}", *report.usage.cost);
  if (report.seconds_left > 0)
    line += fmt::format(", {} left", duration_text(*report.seconds_left));
  return line;
}

}  // namespace tine::jobs
