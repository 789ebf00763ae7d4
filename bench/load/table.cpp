#include <fmt/format.h>

#include "bench/load/comparison.hpp"
#include "bench/load/findings.hpp"
#include "bench/load/report.hpp"
#include "bench/load/wording.hpp"
#include "protocols/text.hpp"

namespace tine::load {
namespace {

/// Nothing for a table with no rows. With `ends_in_text`, the last column is not aligned.
std::string aligned(const Table& table, bool ends_in_text = false) {
  if (table.size() < 2) return "";
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text = "\n";
  for (const auto& row : table) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t at = 1; at < row.size(); ++at)
      line +=
          fmt::format("  {:>{}}", row[at], ends_in_text && at + 1 == row.size() ? 0 : widths[at]);
    text.append(trim(line)) += '\n';
  }
  return text;
}

}  // namespace

std::string as_table(const Json& report) {
  std::vector<Remark> findings = findings_of(report);
  std::string text = heading_of(report) + '\n';
  // Figures mean little if turns failed, so the cause comes before them.
  if (report["failed_turns"] > 0) {
    text += findings.front().text + '\n';
    findings.erase(findings.begin());
  }
  if (report["stages"].size() > 1) text += aligned(stages_table(report), true);
  text += aligned(totals_table(report), true) + aligned(times_table(report)) +
          aligned(tools_table(report)) + aligned(causes_table(report), true) +
          aligned(metrics_table(report));
  for (const Remark& finding : findings) text += '\n' + finding.text;
  if (report.contains("comparison")) text += "\n\n" + comparison_as_table(report["comparison"]);
  return printable(text);
}

std::string comparison_as_table(const Json& comparison) {
  std::string text = "Two load tests compared\n" + aligned(changed_settings_table(comparison));
  for (const Json& stage : comparison["stages"]) text += aligned(changes_table(stage), true);
  for (const Remark& finding : findings_of_comparison(comparison)) text += '\n' + finding.text;
  return printable(text);
}

}  // namespace tine::load
