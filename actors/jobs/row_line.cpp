#include "actors/jobs/row_line.hpp"

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"

namespace tine::jobs {

std::string row_line(std::string_view key_json, const RowResult& row) {
  const Finding& finding = row.finding;
  std::string line = fmt::format(R"({{"key":{},"status":"{}","result":{})", key_json,
                                 to_string(finding.status), finding.result.text());
  if (finding.error) line.append(R"(,"error":)") += dump_json(error_json(*finding.error)["error"]);
  if (!finding.partial->is_null()) line.append(R"(,"partial":)") += finding.partial.text();
  if (!finding.data->is_null()) line.append(R"(,"data":)") += finding.data.text();
  line.append(R"(,"usage":)") += dump_json(usage_json(row.usage));
  append_json_string(line += R"(,"trace":)", to_utf8(row.trace));
  return line.append(R"(,"agent":")").append(row.agent) += "\"}";
}

RowResult row_from(std::string_view line) {
  const Json json = Json::parse(line);
  RowResult row{.key = text_member(json, "key"),
                .usage = usage_from(member(json, "usage")),
                .trace = text_member(json, "trace"),
                .agent = text_member(json, "agent")};
  Finding& finding = row.finding;
  boost::describe::enum_from_string(text_member(json, "status").c_str(), finding.status);
  finding.result = Value(member(json, "result"));
  finding.partial = Value(member(json, "partial"));
  finding.data = Value(member(json, "data"));
  if (const Json& error = member(json, "error"); !error.is_null()) {
    finding.error = {.message = text_member(error, "message")};
    boost::describe::enum_from_string(text_member(error, "code").c_str(), finding.error->code);
  }
  return row;
}

Usage usage_from(const Json& json) {
  if (!json.is_object()) return {};
  const auto count = [&](const char* name) { return json.value(name, std::int64_t{0}); };
  Usage usage{count("model_calls"),   count("input_tokens"),       count("cached_tokens"),
              count("output_tokens"), count("cache_write_tokens"), count("uncounted_calls")};
  if (const Json& cost = member(json, "cost"); cost.is_number()) usage.cost = cost.get<double>();
  return usage;
}

}  // namespace tine::jobs
