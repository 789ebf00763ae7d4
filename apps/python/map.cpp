#include "apps/python/map.hpp"

#include "actors/jobs/report.hpp"
#include "apps/python/functions.hpp"
#include "tine/rows.hpp"

namespace tine::python {

Json run_job(Runtime& runtime, Mailbox& mailbox, const Json& arguments,
             const std::stop_token& closing) {
  const Json& number = arguments.at("number");
  const auto ask_for_rows = [&](const std::function<void(JobRow)>& add) {
    for (Json batch; !(batch = mailbox.ask_and_wait("rows", {{"job", number}}, closing)).empty();) {
      if (batch == false) throw Exception(ErrorCode::cancelled, "the job was stopped");
      for (const Json& entry : batch) {
        const std::optional<Json> row = parse_json(text_member(entry, "json"));
        const std::string fault = text_member(entry, "fault");
        add({row.value_or(nullptr), 0,
             row || !fault.empty() ? fault : "it nests too deeply, or holds too large a number"});
      }
    }
  };
  const Log log = [&](LogLevel, std::string_view line) { mailbox.post("warning", 0, line); };
  const std::string file = text_member(arguments, "file");
  const Rows rows = file.empty() ? Rows{ask_for_rows} : rows_in_file(file, "", log);

  auto options = data_reader.as<JobOptions>(arguments.at("options"));
  if (std::error_code ignored; std::filesystem::equivalent(file, options.out, ignored))
    throw Exception(ErrorCode::bad_input, "out must not be the file that is read");
  const std::stop_source stop;
  options.stop = stop.get_token();
  Json results = Json::array();
  if (arguments.at("wants_rows") == true)
    options.on_row = [&](const RowResult& row) { results.push_back(schema::write(row)); };
  options.on_progress = [&](const JobReport& report) {
    const Json news{{"job", number},
                    {"rows", std::exchange(results, Json::array())},
                    {"report", schema::write(report)},
                    {"line", jobs::progress_line(report)}};
    if (mailbox.ask_and_wait("results", news, closing) == false) stop.request_stop();
  };
  return schema::write(runtime.map(rows, options));
}

}  // namespace tine::python
