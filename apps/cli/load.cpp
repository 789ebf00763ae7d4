#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/mock.hpp"
#include "apps/cli/setup.hpp"
#include "bench/load/process.hpp"
#include "bench/load/report.hpp"
#include "bench/load/schedule.hpp"
#include "bench/load/wording.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;

/// The defaults guard against a model that runs wild, and here would only hide the load that was
/// asked for. A limit that the user has set stays.
Settings settings_for_load(const Invocation& invocation) {
  constexpr int unlimited = std::numeric_limits<int>::max();
  Settings settings = invocation.settings;
  const auto lift = [&](int& field, int usual, const char* name) {
    if (field == usual && !invocation.has_flag(name)) field = unlimited;
  };
  Limits& limits = settings.limits;
  AdmissionSettings& admission = settings.admission;
  lift(limits.fork_width, Limits().fork_width, "limits.fork_width");
  lift(limits.turns_in_flight, Limits().turns_in_flight, "limits.turns_in_flight");
  lift(limits.queued_tools, Limits().queued_tools, "limits.queued_tools");
  lift(admission.concurrency, AdmissionSettings().concurrency, "admission.concurrency");
  lift(admission.queued_calls, AdmissionSettings().queued_calls, "admission.queued_calls");
  // These would change the planned shape.
  limits.depth = limits.fork_rounds = limits.demands = limits.executor_steps = limits.turn_steps =
      unlimited;
  limits.executor_searches = limits.calls_per_reply = limits.request_bytes = unlimited;
  limits.result_bytes = limits.dispatch_result_bytes = unlimited;
  settings.context = {};
  settings.store.clear();

  // Each call brings its own cap.
  settings.request.max_output_tokens = 0;
  if (Json extra = settings.request.extra.empty()
                       ? Json::object()
                       : parse_json(settings.request.extra).value_or(nullptr);
      extra.is_object()) {
    for (const char* cap : {"max_tokens", "max_completion_tokens", "max_output_tokens"})
      extra[cap] = nullptr;
    settings.request.extra = dump_json(extra);
  }
  // The mock's stalls never end, and a minute's wait for each would say nothing.
  if (const MockFlags& mock = invocation.mock;
      mock.stalled > 0 && !invocation.has_flag("http.idle_timeout_s") && mock.tokens_per_s == 0) {
    const double longest_pause_ms =
        mock.delay_ms + mock.chunk_ms + mock.reply_ms + (mock.slow > 0 ? 20 * mock.slow_ms : 0);
    settings.http.idle_timeout_s =
        std::min(settings.http.idle_timeout_s, 5 + (longest_pause_ms / 1000));
  }
  if (settings.provider == "rules") settings.provider = "openai";
  if (invocation.load.no_admission)
    admission = {.concurrency = unlimited, .queued_calls = unlimited};
  if (invocation.load.no_retries) settings.http.retries = 0;
  if (invocation.load.no_retries) settings.request.fallback_model.clear();
  if (invocation.load.no_cache_warmup) settings.cache.wait_s = 0;
  return settings;
}

void ask_to_go_on() {
  std::cerr << "Go on? [y/N] " << std::flush;
  std::string answer;
  if (!std::getline(std::cin, answer) || isatty(STDIN_FILENO) == 0) std::cerr << '\n';
  if (const std::string_view word = trim(answer); word != "y" && word != "Y" && word != "yes")
    throw Exception(ErrorCode::bad_input, "nothing was sent; answer y, or pass --yes");
}

void confirm(const std::vector<load::Stage>& stages, const net::Url& server, const Prices& prices,
             bool is_agreed) {
  const load::Size size = load::size_of(stages);
  const auto whole = [](double number) { return load::figure(std::round(number)); };
  const double cost = (size.input_tokens * prices.input + size.output_tokens * prices.output) / 1e6;
  print_notice(
      fmt::format("this sends {} up to {} calls, with an estimated {} input and {} output "
                  "tokens{}; retries come on top",
                  server.authority, whole(size.model_calls), whole(size.input_tokens),
                  whole(size.output_tokens),
                  cost > 0 ? fmt::format(", which cost {:.2f} uncached", cost) : ""));
  if (!is_agreed) ask_to_go_on();
}

/// For `--server`, where the model, the agent and the traces are the server's affair.
load::Servers servers_for(const Invocation& invocation, const std::vector<load::Stage>& stages) {
  const load::Options& options = invocation.load;
  if (!options.scenario.empty() || !options.traces.empty() || invocation.has_flag("base_url") ||
      options.keep_traces || options.no_admission || options.no_cache_warmup) {
    throw Exception(ErrorCode::bad_input,
                    "a --server has its own model, turns and traces; see --say and --forks");
  }
  if (!options.say.empty() && !options.forks.empty())
    throw Exception(ErrorCode::bad_input, "give --say or --forks, not both");
  const Settings& settings = invocation.settings;
  load::Servers servers{
      .text = options.say,
      .http = {.connect_timeout = to_duration(settings.http.connect_timeout_s),
               .idle_timeout = to_duration(settings.http.idle_timeout_s),
               .total_timeout = to_duration(settings.http.total_timeout_s),
               .ca_file = settings.http.ca_file},
      .patience = to_duration(options.no_retries ? 0 : settings.limits.turn_timeout_s)};
  std::istringstream tokens(net::environment_variable("TINE_TOKENS"));
  servers.tokens = {std::istream_iterator<std::string>(tokens), {}};
  for (const std::string& url : options.servers) servers.urls.push_back(net::Url::parse(url));
  const auto far = std::ranges::find_if_not(servers.urls, &net::Url::is_loopback);
  if (far == servers.urls.end()) return servers;
  std::int64_t turns = 0;
  for (const load::Stage& stage : stages) turns += stage.turns + stage.warmup_turns;
  print_notice(fmt::format("this sends {} up to {} turns, at the cost of its model's tokens",
                           far->authority, turns));
  if (!options.yes) ask_to_go_on();
  return servers;
}

/// Under the data folder, so that traces go to the disk that real ones do.
class TraceFolder {
 public:
  TraceFolder(const fs::path& data, bool is_kept) : is_kept_(is_kept) {
    std::error_code problem;
    fs::create_directories(data, problem);
    std::string name = data / "load-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw Exception(ErrorCode::storage, "cannot create a folder in " + data.string());
    path_ = name;
  }
  TraceFolder(const TraceFolder&) = delete;
  TraceFolder& operator=(const TraceFolder&) = delete;
  ~TraceFolder() {
    if (std::error_code ignored; !is_kept_) fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  bool is_kept_;
};

/// A terminal gets one line that changes; a log gets a line every five seconds.
auto progress_of(const std::string& stage) {
  return [stage, calls = 0](const load::Sample& now, const load::Tally& so_far,
                            std::int64_t turns_in_flight, bool is_warming_up) mutable {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    if (calls++ % 5 != 0 && !is_terminal) return;
    const std::string line = fmt::format(
        "{}{} {:.0f} s: {} turns, {} partial, {} failed, p99 {} ms; running: {} turns, {} "
        "executors",
        stage, is_warming_up ? " warm-up" : "", now.at_s, now.turns, so_far.partial_turns,
        so_far.failed_turns.count(), load::figure(so_far.turn.percentile(99)), turns_in_flight,
        now.executors_in_flight);
    std::cerr << line + (is_terminal ? "\x1b[K\r" : "\n");
  };
}

Json setup_json(const Invocation& invocation, const Settings& settings, const load::Rig& rig,
                const load::Workload& workload, bool has_own_mock) {
  const load::Options& options = invocation.load;
  Json turned_off = Json::array();
  if (options.no_admission) turned_off.push_back("admission");
  if (options.no_retries) turned_off.push_back("retries");
  if (options.no_cache_warmup) turned_off.push_back("cache warm-up");
  Json json{{"workload", to_utf8(workload.name)},
            {"server", has_own_mock ? "the mock" : rig.server.authority},
            {"mock_flags", arguments_for(invocation.mock)},
            {"provider", settings.provider},
            {"model", settings.model},
            {"turned_off", turned_off},
            {"target_ms", options.target_ms > 0 ? Json(options.target_ms) : Json()},
            {"threads", settings.threads},
            {"fork_width", settings.limits.fork_width},
            {"cores", load::cores()},
            {"file_limit", load::raise_file_limit()}};
  for (const net::Url& url : rig.served.urls) json["servers"].push_back(url.authority);
  if (!rig.served.urls.empty())
    json.update(
        {{"workload", "served turns"},
         {"provider", "tine serve"},
         {"server",
          fmt::format("{}", fmt::join(json["servers"].get<std::vector<std::string>>(), ", "))}});
  return json;
}

void write_page(const std::string& file, const std::string& html, std::ios::openmode mode) {
  if (std::ofstream stream(file, mode); !(stream << html << std::flush))
    throw Exception(html.empty() ? ErrorCode::bad_input : ErrorCode::storage,
                    "cannot write " + file);
}

void run_stages(const std::vector<load::Stage>& stages, load::Rig rig, load::Report& report) {
  for (std::size_t at = 0; at < stages.size() && !rig.stop.stop_requested(); ++at) {
    rig.on_progress = progress_of(fmt::format("[{}/{}]", at + 1, stages.size()));
    const load::StageResult result = load::run_stage(stages[at], rig);
    if (isatty(STDERR_FILENO) != 0) std::cerr << "\x1b[K";
    report.add(stages[at], result);
    if (result.gave_up) return;
  }
}

}  // namespace

int load_test(const Invocation& invocation) {
  const load::Options& options = invocation.load;
  // A server in the settings file is there for answers, and nobody has asked to load it.
  const bool is_served = !options.servers.empty();
  const bool has_own_mock = !invocation.has_flag("base_url") && !is_served;
  if (!is_served && !options.say.empty())
    throw Exception(ErrorCode::bad_input, "--say needs --server");
  MockFlags unseeded = invocation.mock;
  unseeded.seed = MockFlags().seed;
  if (!has_own_mock && !arguments_for(unseeded).empty())
    throw Exception(ErrorCode::bad_input, fmt::format("with {} there is no mock to take {}",
                                                      is_served ? "--server" : "--base-url",
                                                      arguments_for(unseeded).front()));
  std::ignore = mock_options(invocation.mock);
  load::Report report(options.requirements);
  auto stages = load::stages_for(options, has_own_mock, invocation.mock.sets_pace());
  for (load::Stage& stage : stages)
    stage.forks = is_served && options.forks.empty() ? 0 : stage.forks;
  if (!options.html.empty()) write_page(options.html, "", std::ios::app);

  Settings settings = settings_for_load(invocation);
  std::optional<load::MockProcess> mock;
  if (has_own_mock) settings.base_url = mock.emplace(arguments_for(invocation.mock)).base_url();
  const load::Servers served = is_served ? servers_for(invocation, stages) : load::Servers();
  const net::Url server = is_served ? served.urls.front() : net::Url::parse(settings.base_url);
  if (!is_served) {
    std::ignore = make_runtime_options(settings);  // A missing key is reported before the question.
    if (!server.is_loopback()) confirm(stages, server, settings.prices, options.yes);
  }
  const TraceFolder folder(data_folder(settings), options.keep_traces);
  settings.data = folder.path();

  const std::stop_source interrupted;
  Interrupts interrupts;
  interrupts.on_interrupt([&] { interrupted.request_stop(); });
  const load::Rig rig{
      .make_options = [&] { return make_runtime_options(settings); },
      .server = server,
      .http = net::HttpOptions{.total_timeout = std::chrono::seconds(5),
                               .ca_file = settings.http.ca_file,
                               .proxy = settings.http.proxy_variables ? net::proxy_for(server)
                                                                      : std::nullopt},
      .served = served,
      .has_admission = !options.no_admission,
      .keeps_traces = options.keep_traces,
      .poisson = options.poisson,
      .speed = options.speed > 0 ? options.speed : 1,
      .target_ms = options.target_ms,
      .seed = static_cast<std::uint64_t>(invocation.mock.seed),
      .stop = interrupted.get_token()};
  const Json setup = setup_json(invocation, settings, rig, stages[0].workload, has_own_mock);
  run_stages(stages, rig, report);

  const Json figures = report.finish(setup);
  print_line(invocation.json ? dump_json(figures) : load::as_table(figures));
  if (!options.html.empty()) write_page(options.html, load::as_html(figures), std::ios::trunc);
  if (options.keep_traces) print_notice("the traces are in " + (folder.path() / "traces").string());
  if (interrupted.stop_requested()) return exit_status::interrupted;
  for (const Json& check : figures["requirements"]) {
    if (check["met"] == false) return exit_status::check_failed;
  }
  return figures["failed_turns"] == figures["turns"] ? exit_status::run_failed : exit_status::done;
}

}  // namespace tine::cli
