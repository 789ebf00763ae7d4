#include "actors/jobs/recording.hpp"

#include <fmt/format.h>

#include "protocols/findings.hpp"
#include "trace/difference.hpp"
#include "trace/journal_stream.hpp"

namespace tine::jobs {
namespace {

void take_step(Recording& recording, const trace::RecordedStep& step,
               const std::vector<Effect>& effects) {
  if (step.agent.depth() > 0) {
    const int row = live::row_of(step.agent);
    if (std::holds_alternative<ModelFinished>(step.event) ||
        std::holds_alternative<ToolFinished>(step.event))
      recording.started.insert(row);
    for (const Effect& effect : effects) {
      const auto* call = std::get_if<RunTool>(&effect);
      if (call != nullptr && !recording.edition->rulebook.find_tool(call->name)->read_only)
        recording.written.insert(row);
    }
    if (const auto* call = std::get_if<ModelFinished>(&step.event))
      recording.usages[row] += call->outcome.usage;
    return;
  }
  for (const Effect& effect : effects) {
    const auto* emit = std::get_if<Emit>(&effect);
    if (emit != nullptr && emit->progress.kind == Progress::Kind::fork_finished)
      recording.findings[emit->progress.fork->index] = emit->progress.fork->finding;
  }
}

}  // namespace

std::optional<Recording> Recording::lock(const Site& site, JournalStore& traces,
                                         const std::string& session, const live::Edition& fresh) {
  std::unique_ptr<Journal> opened;
  try {
    opened = traces.open(session, true);
  } catch (const Exception& refusal) {
    if (refusal.error().code != ErrorCode::session_busy) throw;
    return std::nullopt;
  }
  Recording recording{session,
                      std::make_unique<trace::SessionTrace>(std::move(opened), session, "",
                                                            fresh.preamble, site.options.log),
                      &fresh};
  if (recording.trace->is_new()) return recording;
  const Journal& journal = recording.trace->journal();
  if (!recording.trace->has_same_blueprint()) {
    trace::JournalStream bytes(journal);
    const Blueprint recorded = trace::last_blueprint(bytes);
    const Blueprint& now = (recording.edition = &site.editions.of(recorded))->rulebook.blueprint();
    recording.has_new_model = trace::Preamble(recorded).settings != trace::Preamble(now).settings;
  }
  trace::JournalStream bytes(journal);
  const auto observe = [&](const Blueprint&, const trace::RecordedStep& step,
                           const std::vector<Effect>& effects) {
    take_step(recording, step, effects);
  };
  recording.turn =
      replay::run(bytes, {.rulebook = &recording.edition->rulebook, .observe = observe}).last_turn;
  if (!recording.turn) {
    throw Exception(ErrorCode::storage,
                    fmt::format("{} does not replay in this build; finish the job with the build "
                                "that began it, or restart it",
                                journal.location()));
  }
  return recording;
}

}  // namespace tine::jobs
