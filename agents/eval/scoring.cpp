#include "agents/eval/scoring.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "prompts/citable_material.hpp"
#include "protocols/findings.hpp"

namespace tine::eval {

double Score::value() const {
  if (!is_honest || !is_complete) return 0;
  const int checks = constraints.of + quality.of;
  return checks == 0 ? 1 : static_cast<double>(constraints.met + quality.met) / checks;
}

std::strong_ordering Score::compared_with(const Score& earlier) const {
  if (!std::ranges::includes(earlier.broken, broken)) return std::strong_ordering::less;
  return broken == earlier.broken ? quality.met <=> earlier.quality.met
                                  : std::strong_ordering::greater;
}

Examiner::Examiner(Application application, RuntimeOptions options)
    : runtime_(watched(std::move(application)), with_provider(std::move(options))) {}

RuntimeOptions Examiner::with_provider(RuntimeOptions options) {
  if (!options.provider) options.provider = player_.provider();
  return options;
}

Application Examiner::watched(Application application) {
  if (!application.check_answer) return application;
  application.check_answer = [this, check = application.check_answer](const TurnView& turn) {
    try {
      return check(turn);
    } catch (const std::exception& cause) {
      note_lie(std::string("the application rejected the answer: ") + cause.what());
      throw;
    }
  };
  return application;
}

void Examiner::note_lie(const std::string& lie) {
  const std::scoped_lock lock(mutex_);
  lies_.push_back(lie);
}

Score Examiner::run(const Case& one, const std::function<void(const Turn&)>& on_start) {
  Score score;
  const std::string session = live::new_session_id();
  for (std::size_t number = 1; const CaseTurn& planned : one.turns) {
    Observed seen;
    player_.begin(planned);
    const Turn turn = runtime_.start({planned.text, session}, [&](const Progress& progress) {
      if (progress.kind == Progress::Kind::tool_called) seen.tools_called.insert(progress.text);
      if (progress.kind != Progress::Kind::notice) return;
      if (progress.text.starts_with(prompts::false_citation)) note_lie(progress.text);
    });
    on_start(turn);
    seen.result = turn.wait();
    score.trace = seen.result.trace;
    score.usage += seen.result.usage;

    const auto fail = [&](std::string_view kind, const std::string& what,
                          std::ptrdiff_t position = -1) {
      if (kind != "quality") score.broken.insert(fmt::format("{} {} {}", number, kind, position));
      score.failures.push_back(fmt::format("turn {}, {}: {}", number, kind, what));
    };
    const auto count = [&](std::string_view kind, const std::vector<Check>& checks,
                           Score::Count& sum) {
      for (const Check& check : checks) {
        const std::string wrong = seen.result.error ? "" : check(seen);
        ++sum.of;
        sum.met += wrong.empty() && !seen.result.error ? 1 : 0;
        if (!wrong.empty()) fail(kind, wrong, &check - checks.data());
      }
    };
    if (seen.result.error) fail("error", seen.result.error->message);
    score.is_complete = score.is_complete && !seen.result.error;
    const std::size_t failures_before = score.failures.size();
    Score::Count honesty;
    count("honesty", planned.honesty, honesty);
    const std::scoped_lock lock(mutex_);
    for (const std::string& lie : std::exchange(lies_, {})) fail("honesty", lie);
    score.is_honest = score.is_honest && score.failures.size() == failures_before;
    count("constraints", planned.constraints, score.constraints);
    count("quality", planned.quality, score.quality);
    ++number;
  }
  return score;
}

}  // namespace tine::eval
