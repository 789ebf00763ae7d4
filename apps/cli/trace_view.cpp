#include "server/trace_view.hpp"

#include <future>

#include "actors/live/archive.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "net/url.hpp"
#include "server/viewer.hpp"
#include "trace/journals.hpp"

namespace tine::cli {
namespace {

struct TraceViewFlags {
  std::string place;
  std::uint16_t port = 0;
};

/// Which traces to serve, and where in the page to start.
struct ViewedPlace {
  std::unique_ptr<server::TraceSource> traces;
  std::string fragment;
};

ViewedPlace place_on_disk(std::filesystem::path path) {
  namespace fs = std::filesystem;
  // A job's output stands for the job.
  if (fs::is_directory(path.native() + ".job")) path += ".job";
  if (fs::is_directory(path))
    return {server::traces_in(path, server::Traces::all),
            fs::exists(path / "job.db") ? "#?in=." : ""};
  if (!fs::is_regular_file(path) || !server::is_trace(*trace::peek_at_file(path)))
    throw Exception(ErrorCode::bad_input, path.string() + " is not a Tine trace");
  return {server::traces_in(path, server::Traces::all),
          '#' + net::encode_value(path.filename().string())};
}

ViewedPlace place_of(const Settings& settings, const std::string& name) {
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) return place_on_disk(name);
  if (settings.store.empty() && name.empty() && !std::filesystem::is_directory(settings.data))
    throw Exception(ErrorCode::bad_input, "there is no data folder " + std::string(settings.data));
  ViewedPlace place{settings.store.empty()
                        ? server::traces_in(settings.data, server::Traces::all)
                        : server::traces_stored_in(live::storage_for({.store = settings.store,
                                                                      .cluster = settings.cluster}),
                                                   server::Traces::all)};
  if (name.empty()) return place;
  const auto trace = place.traces->find(name);
  if (!trace)
    throw Exception(ErrorCode::bad_input, "there is no folder, trace file or session " + name);
  place.fragment = '#' + net::encode_value(trace->id);
  return place;
}

int trace_view(const Invocation& invocation, const TraceViewFlags& flags) {
  std::promise<void> interrupted;
  Interrupts interrupts;
  ViewedPlace place = place_of(invocation.settings, flags.place);
  const server::TraceView view(std::move(place.traces), flags.port);
  print_line(view.url() + place.fragment);
  print_notice("open that in a browser; Ctrl-C ends the viewer");
  interrupts.on_interrupt([&] { interrupted.set_value(); });
  interrupted.get_future().wait();
  return exit_status::done;
}

}  // namespace

void add_trace_view_command(CLI::App& group) {
  auto& command = add_command(group, "view", "Serve the viewer, for reading alone", trace_view);
  TraceViewFlags& flags = command.flags;
  command.add_option("PLACE", flags.place,
                     "A folder, a trace file, a job's output or a session's id");
  command.add_option("--port", flags.port, "0, the default, picks a free one")->type_name("N");
}

}  // namespace tine::cli
