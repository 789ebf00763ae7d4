#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>

#include <fmt/format.h>
#include <unistd.h>

#include "agents/definition.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/mock.hpp"
#include "apps/cli/setup.hpp"
#include "bench/load/comparison.hpp"
#include "bench/load/options.hpp"
#include "bench/load/process.hpp"
#include "bench/load/report.hpp"
#include "bench/load/run.hpp"
#include "bench/load/schedule.hpp"
#include "bench/load/steadiness.hpp"
#include "bench/load/wording.hpp"
#include "llm/profile.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"
#include "protocols/whole_file.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;

constexpr int unlimited = std::numeric_limits<int>::max();

struct LoadFlags {
  load::Options options;
  MockFlags mock;
};

std::vector<Flag> load_flags_of(load::Options& load) {
  constexpr double a_week_s = 7 * 24 * 3600;
  return {
      {"--forks", &load.forks, "SERIES", "Executors in a fork (5); a sweep such as 1,10,100"},
      {"--concurrency", &load.concurrency, "SERIES",
       "Turns at once (1); a ramp such as 1..64, which doubles"},
      {"--rate", &load.rate, "SERIES", "Or turns started a second; a ramp such as 10..50+10"},
      {"--poisson", &load.poisson, "", "Start them at random times, not evenly"},
      {"--turns", &load.turns, "N", "In each stage (about 100)", 1},
      {"--duration-s", &load.duration_s, "S", "After which a stage starts no more turns (300)",
       0.001, a_week_s},
      {"--warmup", &load.warmup, "N",
       "Uncounted turns before each stage (one round; 0 with --base-url)"},
      {"--scenario", &load.scenario, "FILE",
       "Run the turns of this YAML file, not the standard one"},
      {"--traces", &load.traces, "PATH", "Or turns like those in this trace or folder; repeatable"},
      {"--server", &load.servers, "URL",
       "Send the turns to this tine serve; repeat it for replicas"},
      {"--say", &load.say, "TEXT", "A request for the --server or the --app; repeatable"},
      {"--requests", &load.requests, "FILE", "More requests, one a line"},
      {"--call", &load.calls, "TOOL=JSON",
       "On the mock, the --app makes this call in place of example ones; repeatable"},
      {"--speed", &load.speed, "X", "Start recorded turns this many times as often (1)", 0.001,
       1e6},
      {"--target-ms", &load.target_ms, "MS",
       "Find the highest rate at which 99% of turns are complete in this time", 0.001},
      {"--steady-s", &load.steady_s, "S",
       "A stage confirms its rate only if it lasts so long (10 on the mock, else 60)", 0.001},
      {"--compare", &load.compared, "FILE",
       "Compare the run with this --json report; given twice, compare those two"},
      {"--require", &load.requirements, "BOUND",
       "Exit with 3 unless each stage meets it, such as 'turn_ms.p99<=500'; repeatable"},
      {"--html", &load.html, "FILE", "Also write a report with plots"},
      {"--yes", &load.yes, "", "Do not ask before loading a host that is not loopback"},
      {"--no-admission", &load.no_admission, "", "Send each call at once, also after a 429"},
      {"--no-retries", &load.no_retries, "", "Make one attempt at each call"},
      {"--no-cache-warmup", &load.no_cache_warmup, "",
       "Let no call wait for another to write the prefix"},
      {"--keep-traces", &load.keep_traces, "", "Leave the turns' traces in the data folder"}};
}

/// A server in the settings or in an agent's file is there for answers, and nobody has asked to
/// load it.
bool has_own_mock(const Invocation& invocation, const LoadFlags& flags) {
  return !invocation.has_flag("base_url") && flags.options.servers.empty();
}

/// A planned call brings its own cap.
void remove_output_caps(RequestSettings& request) {
  request.max_output_tokens = 0;
  Json extra = request.extra.empty() ? Json::object() : parse_json(request.extra).value_or(nullptr);
  if (!extra.is_object()) return;
  for (const char* cap : {"max_tokens", "max_completion_tokens", "max_output_tokens"})
    extra[cap] = nullptr;
  request.extra = dump_json(extra);
}

/// The defaults guard against a model that runs wild, and here would only hide the load that was
/// asked for. A limit that the user has set stays.
Settings settings_for_load(const Invocation& invocation, const LoadFlags& flags) {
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
  if (!invocation.app) {
    // These would change the planned shape.
    limits.depth = limits.fork_rounds = limits.demands = limits.executor_steps = limits.turn_steps =
        unlimited;
    limits.executor_searches = limits.calls_per_reply = limits.request_bytes = unlimited;
    limits.result_bytes = limits.dispatch_result_bytes = unlimited;
    settings.context = {};
  } else if (has_own_mock(invocation, flags)) {
    lift(limits.demands, Limits().demands, "limits.demands");
    // The agent's other models would be real ones.
    settings.fallback = {};
  }
  settings.store.clear();
  if (!invocation.app || has_own_mock(invocation, flags)) remove_output_caps(settings.request);
  // The mock's stalls never end, and a minute's wait for each would say nothing.
  if (const MockFlags& mock = flags.mock;
      mock.stalled > 0 && !invocation.has_flag("http.idle_timeout_s") && mock.tokens_per_s == 0) {
    const double longest_pause_ms =
        mock.delay_ms + mock.chunk_ms + mock.reply_ms + (mock.slow > 0 ? 20 * mock.slow_ms : 0);
    settings.http.idle_timeout_s =
        std::min(settings.http.idle_timeout_s, 5 + (longest_pause_ms / 1000));
  }
  if (settings.provider == "rules") settings.provider = "openai";
  if (flags.options.no_admission) admission = {.concurrency = unlimited, .queued_calls = unlimited};
  if (flags.options.no_retries) settings.http.retries = 0;
  if (flags.options.no_retries) settings.request.fallback_model.clear();
  if (flags.options.no_cache_warmup) settings.cache.wait_s = 0;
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

void confirm_turns(const std::vector<load::Stage>& stages, const std::string& server,
                   bool is_agreed) {
  std::int64_t turns = 0;
  for (const load::Stage& stage : stages) turns += stage.turns + stage.warmup_turns;
  print_notice(fmt::format("this sends {} up to {} turns, at the cost of its model's tokens",
                           server, turns));
  if (!is_agreed) ask_to_go_on();
}

/// Asks before a model that is not on this machine is loaded.
void confirm_models(const Invocation& invocation, const LoadFlags& flags,
                    const std::vector<load::Stage>& stages) {
  const Settings& settings = invocation.settings;
  net::Url server = net::Url::parse(settings.base_url);
  if (server.is_loopback() && invocation.app && invocation.app->executor_node) {
    const ProviderOptions executors =
        agents::executor_model(*invocation.app->executor_node, model_options(settings));
    server = net::Url::parse(llm::profile_for(executors).base_url);
  }
  if (server.is_loopback()) return;
  if (invocation.app) return confirm_turns(stages, server.authority, flags.options.yes);
  confirm(stages, server, settings.prices, flags.options.yes);
}

/// For `--server`, where the model, the agent and the traces are the server's affair.
load::Servers servers_for(const Invocation& invocation, const LoadFlags& flags,
                          const std::vector<load::Stage>& stages) {
  const load::Options& options = flags.options;
  if (invocation.app || invocation.has_flag("base_url") || options.keep_traces ||
      options.no_admission || options.no_cache_warmup) {
    throw Exception(ErrorCode::bad_input,
                    "a --server has its own agent, model and traces; see --say and --forks");
  }
  const Settings& settings = invocation.settings;
  load::Servers servers{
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
  confirm_turns(stages, far->authority, options.yes);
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

/// Those that bear on the figures. None of them can hold a key.
Json settings_json(const Invocation& invocation, const LoadFlags& flags) {
  const Settings& settings = invocation.settings;
  Json json = Json::object();
  if (!flags.options.servers.empty()) return json;
  for (const auto& [name, value] :
       {std::pair<const char*, double>{"limits.fork_width", settings.limits.fork_width},
        {"limits.turns_in_flight", settings.limits.turns_in_flight},
        {"limits.turn_timeout_s", settings.limits.turn_timeout_s},
        {"admission.concurrency", settings.admission.concurrency},
        {"admission.requests_per_minute", settings.admission.requests_per_minute},
        {"admission.tokens_per_minute", settings.admission.tokens_per_minute},
        {"http.retries", settings.http.retries},
        {"http.idle_timeout_s", settings.http.idle_timeout_s},
        {"tool_threads", settings.tool_threads}}) {
    const bool is_lifted =
        value == unlimited || (value == 0 && std::string_view(name).ends_with("_minute"));
    json[name] = is_lifted ? Json("no limit") : Json(value);
  }
  for (const auto& [name, value] : invocation.assigned) {
    for (const char* group :
         {"limits.", "admission.", "http.", "context.", "prices.", "fork_mode"}) {
      if (name.starts_with(group)) json.emplace(name, to_utf8(value));
    }
  }
  return json;
}

Json setup_json(const Invocation& invocation, const LoadFlags& flags, const load::Rig& rig,
                const std::string& server, const load::Workload& workload) {
  const Settings& settings = invocation.settings;
  Json json{{"workload", to_utf8(invocation.app ? invocation.app_file : workload.name)},
            {"server", server},
            {"mock_flags", arguments_for(flags.mock)},
            {"provider", settings.provider},
            {"model", settings.model},
            {"threads", std::max(settings.threads, 1)},
            {"fork_width", settings.limits.fork_width},
            {"settings", settings_json(invocation, flags)},
            {"tine_version", TINE_VERSION}};
  for (const net::Url& url : rig.served.urls) json["servers"].push_back(url.authority);
  if (!rig.served.urls.empty())
    json.update(
        {{"workload", "served turns"},
         {"provider", "tine serve"},
         {"server",
          fmt::format("{}", fmt::join(json["servers"].get<std::vector<std::string>>(), ", "))}});
  return json;
}

std::string read_text(const std::string& file) {
  constexpr std::size_t max_bytes = std::size_t{1} << 30;
  WholeFile text = read_whole_file(file, max_bytes);
  if (text.error)
    throw Exception(ErrorCode::bad_input,
                    fmt::format("cannot read {}: {}", file, text.error.message()));
  return std::move(text.bytes);
}

Json read_report(const std::string& file) {
  Json report = parse_json(read_text(file)).value_or(nullptr);
  load::require_report(report, file);
  return report;
}

/// Before the run, and with nothing changed: a report that cannot be kept is a run lost.
void require_writable(const std::string& file) {
  std::error_code ignored;
  const bool existed = fs::exists(fs::symlink_status(file, ignored));
  if (!std::ofstream(file, std::ios::app)) {
    throw Exception(ErrorCode::bad_input, fmt::format("cannot write {}: {}", file,
                                                      std::generic_category().message(errno)));
  }
  if (!existed) fs::remove(file, ignored);
}

void write_page(const std::string& file, const std::string& html) {
  if (std::ofstream stream(file); !(stream << html << std::flush))
    throw Exception(ErrorCode::storage, "cannot write " + file);
}

void add_requests(load::Options& options) {
  if (options.requests.empty()) return;
  const std::size_t before = options.say.size();
  std::istringstream lines(read_text(options.requests));
  for (std::string line; std::getline(lines, line);) {
    if (!trim(line).empty()) options.say.emplace_back(trim(line));
  }
  if (options.say.size() == before)
    throw Exception(ErrorCode::bad_input, options.requests + " holds no request");
}

void check_flags(const Invocation& invocation, const LoadFlags& flags) {
  const load::Options& options = flags.options;
  const bool is_served = !options.servers.empty();
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Exception(ErrorCode::bad_input, message);
  };
  require(options.say.empty() || is_served || invocation.app,
          "--say and --requests need --app or --server");
  require(options.say.empty() || !is_served || options.forks.empty(),
          "give --say or --forks, not both");
  require(options.calls.empty() || (invocation.app && has_own_mock(invocation, flags)),
          "--call needs --app and the mock; a real model makes its own calls");
  require(!invocation.app || !invocation.has_flag("base_url") || !options.say.empty(),
          "an --app on a real model needs requests: pass --say TEXT or --requests FILE");
  MockFlags unseeded = flags.mock;
  unseeded.seed = MockFlags().seed;
  if (const auto arguments = arguments_for(unseeded); !arguments.empty()) {
    require(has_own_mock(invocation, flags),
            fmt::format("with {} there is no mock to take {}",
                        is_served ? "--server" : "--base-url", arguments.front()));
  }
  std::ignore = mock_options(flags.mock);
  std::ignore = load::Report(options.requirements);
}

std::vector<load::Stage> stages_of(const Invocation& invocation, const LoadFlags& flags) {
  const load::Options& options = flags.options;
  const bool is_served = !options.servers.empty();
  const bool is_played = is_served ? options.say.empty()
                                   : has_own_mock(invocation, flags) && invocation.app &&
                                         invocation.app->application.may_dispatch;
  const load::Shape shape = is_played                     ? load::Shape::by_stand_in
                            : is_served || invocation.app ? load::Shape::by_model
                                                          : load::Shape::by_plan;
  auto stages =
      load::stages_for(options, has_own_mock(invocation, flags), flags.mock.sets_pace(), shape);
  for (load::Stage& stage : stages)
    stage.forks = is_served && options.forks.empty() ? 0 : stage.forks;
  return stages;
}

RuntimeOptions runtime_options_for(const Invocation& invocation, bool is_on_mock) {
  if (!invocation.app) return make_runtime_options(invocation.settings);
  RuntimeOptions options =
      is_on_mock ? make_runtime_options(invocation.settings) : make_turn_options(invocation);
  if (is_on_mock && invocation.app->executor_node) options.executor_provider = options.provider;
  // Nobody could answer so many questions.
  options.approve = [approved = invocation.approved](const std::string& tool, const Json&,
                                                     const ToolContext&,
                                                     const std::function<void(bool)>& decide) {
    decide(std::ranges::count(approved, tool) > 0);
  };
  return options;
}

Json measure(Invocation invocation, const LoadFlags& flags, const std::stop_source& interrupted) {
  const load::Options& options = flags.options;
  Settings& settings = invocation.settings;
  settings = settings_for_load(invocation, flags);
  const auto stages = stages_of(invocation, flags);
  std::optional<load::MockProcess> mock;
  if (has_own_mock(invocation, flags))
    settings.base_url = mock.emplace(arguments_for(flags.mock)).base_url();
  load::Rig rig{.make_options = [&] { return runtime_options_for(invocation, mock.has_value()); },
                .rate_limit = {flags.mock.rpm, flags.mock.tpm,
                               mock || settings.admission.counts_cached_tokens},
                .seed = static_cast<std::uint64_t>(flags.mock.seed),
                .stop = interrupted.get_token()};
  if (options.servers.empty()) {
    std::ignore = rig.make_options();  // A missing key is reported before the question.
    if (!mock) confirm_models(invocation, flags, stages);
  } else {
    rig.served = servers_for(invocation, flags, stages);
  }
  const net::Url server =
      options.servers.empty() ? net::Url::parse(settings.base_url) : rig.served.urls.front();
  rig.server = server;
  rig.http = {.total_timeout = std::chrono::seconds(5),
              .ca_file = settings.http.ca_file,
              .proxy = settings.http.proxy_variables ? net::proxy_for(server) : std::nullopt};
  std::optional<Application> application;
  std::optional<load::StandIn> stand_in;
  if (invocation.app) {
    rig.application = &application.emplace(make_application(invocation));
    if (mock) rig.stand_in = &stand_in.emplace(*application, options.calls, invocation.approved);
  }
  const TraceFolder folder(data_folder(settings), options.keep_traces);
  settings.data = folder.path();

  Interrupts interrupts;
  interrupts.on_interrupt([&] { interrupted.request_stop(); });
  decltype(rig.on_progress) show_progress;
  rig.on_progress = [&](const auto&... state) { show_progress(state...); };
  Json setup =
      setup_json(invocation, flags, rig, mock ? "the mock" : server.authority, stages[0].workload);
  if (mock) setup["steady_s"] = load::steady_s_on_mock;
  Json report = load::run_stages(options, stages, rig, setup, [&](std::size_t number) {
    show_progress = progress_of(fmt::format("[{}/{}]", number, stages.size()));
  });
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\x1b[K";
  if (stand_in && options.calls.empty() && report["failed_tool_calls"] > 0)
    report["notes"].push_back(
        "The tools got made-up arguments. Give real ones with --call 'TOOL={…}'.");
  if (options.keep_traces) print_notice("the traces are in " + (folder.path() / "traces").string());
  return report;
}

int compare_files(const load::Options& options, bool as_json) {
  if (options.compared.size() > 2 || !options.requirements.empty())
    throw Exception(ErrorCode::bad_input, "--compare takes one report, or two and no --require");
  const Json before = read_report(options.compared[0]);
  const Json comparison = load::compare_reports(before, read_report(options.compared[1]));
  print_line(as_json ? dump_json(comparison) : load::comparison_as_table(comparison));
  if (!options.html.empty()) write_page(options.html, load::comparison_as_html(comparison));
  return exit_status::done;
}

int load_test(const Invocation& invocation, const LoadFlags& given) {
  const load::Options& options = given.options;
  if (!options.html.empty()) require_writable(options.html);
  if (options.compared.size() > 1) return compare_files(options, invocation.json);
  const Json before = options.compared.empty() ? Json() : read_report(options.compared[0]);
  LoadFlags flags = given;
  add_requests(flags.options);
  check_flags(invocation, flags);

  const std::stop_source interrupted;
  Json report = measure(invocation, flags, interrupted);
  if (!before.is_null() && !report["stages"].empty())
    report["comparison"] = load::compare_reports(before, report);
  print_line(invocation.json ? dump_json(report) : load::as_table(report));
  if (!options.html.empty()) write_page(options.html, load::as_html(report));
  if (interrupted.stop_requested()) return exit_status::interrupted;
  for (const Json& check : report["requirements"]) {
    if (check["met"] == false) return exit_status::check_failed;
  }
  return report["failed_turns"] == report["turns"] ? exit_status::run_failed : exit_status::done;
}

}  // namespace

void add_load_command(CLI::App& parent) {
  auto& command =
      add_command(parent, "load", "Find how many parallel forks a set-up holds", load_test);
  LoadFlags& flags = command.flags;
  add_flags(command, load_flags_of(flags.options), "Options");
  command.add_agent_options();
  command.add_setting("--base-url", "URL", "The server to load, in place of a mock");
  command.add_setting("--provider", "NAME",
                      "Its kind (openai), such as vllm, llama.cpp or anthropic");
  command.add_setting("--model", "NAME", "The model to ask for");
  add_flags(command, flags_of(flags.mock, "--mock-concurrency"), "The mock");
  command.assume_a_provider();
}

}  // namespace tine::cli
