#include "server/run_index.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "protocols/findings.hpp"
#include "protocols/text.hpp"
#include "server/run_query.hpp"
#include "server/viewer.hpp"
#include "tine/phrases.hpp"
#include "trace/journal_stream.hpp"
#include "trace/summary.hpp"

namespace tine::server {
namespace {

constexpr std::chrono::milliseconds time_to_read{400};
constexpr std::size_t indexes_kept = 64;
constexpr std::size_t max_title_bytes = 300;

void count_cause(CauseCounts& causes, const std::string& message, std::int64_t times) {
  causes.try_emplace(trace::pattern_of(message), 0, message).first->second.first += times;
}

ListedRun listed_run(const trace::Timeline& timeline, const trace::TurnRun& turn) {
  const trace::AgentRun& root = turn.root();
  ListedRun run{.turn = turn.id.text(),
                .session = timeline.session,
                .user = timeline.user,
                .text = one_line(title_of(timeline, turn), max_title_bytes),
                .status = root.status,
                .error = root.error ? root.error->message : "",
                .unix_ms = turn.unix_ms,
                .us = root.end_us,
                .usage = turn.usage()};
  std::set<std::string_view> texts{run.session, run.user, run.text, root.task, turn.request_id};
  if (!turn.is_shard) texts.insert(turn.answer);
  for (const auto& [id, agent] : turn.agents) {
    texts.insert(agent.label);
    if (agent.error) texts.insert(agent.error->message);
    // A shard counts its rows, and not what those fork.
    if (!turn.is_shard || id.depth() == 0) {
      for (const trace::ForkRun& fork : agent.forks) run.parts += std::int64_t(fork.demands);
    }
    if (agent.role != "executor" || (turn.is_shard && id.depth() != 1)) continue;
    const std::string outcome = trace::outcome_of(agent);
    const bool has_failed = outcome == "failed" || outcome == "timed_out";
    run.failed += has_failed ? 1 : 0;
    if (has_failed && agent.error) count_cause(run.causes, agent.error->message, 1);
    run.finished += has_failed || outcome == "found" || outcome == "not_found" ? 1 : 0;
  }
  if (run.causes.empty() && root.error) count_cause(run.causes, run.error, 1);
  for (const std::string_view text : texts) run.words.append(text) += '\n';
  run.words = normalised(run.words);
  return run;
}

/// None for a file that is no trace, such as a job's output.
std::vector<ListedRun> runs_in(const ListedTrace& listed_trace, const std::stop_token& stop) {
  std::vector<ListedRun> runs;
  const auto add_unreadable = [&](const std::string& cause) {
    runs.push_back({.text = listed_trace.id,
                    .status = "unreadable",
                    .error = cause,
                    .unix_ms = listed_trace.written_ms,
                    .words = normalised(listed_trace.id + '\n' + cause)});
  };
  try {
    const std::unique_ptr<const Journal> journal = listed_trace.open();
    if (!journal || !is_trace(*journal)) return runs;
    trace::JournalStream bytes(*journal, stop);
    trace::Timeline timeline = trace::read_timeline(bytes);
    if (listed_trace.is_held) trace::mark_running(timeline, 0);
    for (const trace::TurnRun& turn : timeline.turns) runs.push_back(listed_run(timeline, turn));
    if (!timeline.damage.empty()) add_unreadable(timeline.damage);
  } catch (const Refusal& refusal) {
    add_unreadable(refusal.what());
  } catch (const Exception& cause) {
    add_unreadable(cause.what());
  }
  if (stop.stop_requested()) throw Exception(ErrorCode::cancelled, "its reader has left");
  for (ListedRun& run : runs) run.id = listed_trace.id;
  return runs;
}

/// Whether a job's own record counts it, so that the job's entry does not need it read.
bool is_tallied(const TraceListing& listing, const ListedTrace& trace) {
  const auto group = listing.groups.find(trace.group);
  return group != listing.groups.end() && group->second.tally &&
         group->second.tally->sessions.contains(std::filesystem::path(trace.id).stem());
}

std::vector<const ListedTrace*> traces_for(const TraceListing& listing, const RunQuery& query) {
  std::vector<const ListedTrace*> wanted;
  std::map<std::string, const ListedTrace*> oldest_tallied;
  for (const ListedTrace& trace : listing.traces) {
    if (!query.group.empty() && trace.group != query.group) continue;
    if (!query.group.empty() || !query.words.empty() || !is_tallied(listing, trace)) {
      wanted.push_back(&trace);
      continue;
    }
    const ListedTrace*& oldest = oldest_tallied[trace.group];
    if (oldest == nullptr || trace.written_ms < oldest->written_ms) oldest = &trace;
  }
  // It says when the job began.
  for (const auto& [group, trace] : oldest_tallied) wanted.push_back(trace);
  return wanted;
}

/// Sums a group up from its traces.
class GroupRun {
 public:
  GroupRun(const std::string& id, const TraceGroup& group)
      : run_{.kind = group.kind,
             .id = id,
             .text = group.name,
             .words = normalised(group.kind + ' ' + group.name)},
        is_held_(group.is_held),
        has_tally_(group.tally.has_value()) {
    if (!group.tally) return;
    run_.parts = group.tally->rows;
    run_.finished = group.tally->finished;
    run_.failed = group.tally->failed;
    run_.usage = group.tally->usage;
  }

  void add(const ListedTrace& trace) {
    is_held_ = is_held_ || trace.is_held;
    last_ms_ = std::max(last_ms_, trace.written_ms);
    if (run_.unix_ms == 0 || trace.written_ms < run_.unix_ms) run_.unix_ms = trace.written_ms;
  }

  void add(const ListedRun& turn, bool is_tallied) {
    run_.unix_ms = std::min(run_.unix_ms, turn.unix_ms);
    for (const auto& [pattern, cause] : turn.causes)
      count_cause(run_.causes, cause.second, cause.first);
    if (is_tallied) return;
    run_.usage += turn.usage;
    const bool is_job = run_.kind == "job";
    const bool has_ended = turn.status != "running" && turn.status != "unfinished";
    if (!has_tally_) run_.parts += is_job ? turn.parts : 1;
    run_.finished += is_job ? turn.finished : has_ended ? 1 : 0;
    run_.failed += is_job ? turn.failed : turn.status == "failed" ? 1 : 0;
  }

  bool is_empty() const { return run_.unix_ms == 0; }

  ListedRun sum(UnixMs now_ms) const {
    ListedRun run = run_;
    run.us = ((is_held_ ? now_ms : last_ms_) - run.unix_ms) * 1000;
    run.status = run.failed > 0 && run.failed == run.finished ? "failed"
                 : run.finished < run.parts                   ? "stopped"
                                                              : "done";
    if (is_held_) run.status = "running";
    if (run.status == "failed" && !run.causes.empty())
      run.error = std::ranges::max(run.causes | std::views::values).second;
    return run;
  }

 private:
  ListedRun run_;
  bool is_held_;
  bool has_tally_;
  UnixMs last_ms_ = 0;
};

}  // namespace

Json RunIndex::list(const TraceListing& listing, const Request& request) {
  const RunQuery query(request);
  if (!query.group.empty() && !listing.groups.contains(query.group))
    throw Refusal(404, "not_found", "there is no such job or load run");
  const std::scoped_lock lock(mutex_);
  std::set<std::string_view> present;
  for (const ListedTrace& trace : listing.traces) present.insert(trace.id);
  std::erase_if(entries_, [&](const auto& entry) { return !present.contains(entry.first); });
  const std::size_t unread = refresh(traces_for(listing, query), request.hang_up);

  const UnixMs now_ms = unix_ms_now();
  std::map<std::string, GroupRun> groups;
  for (const auto& [id, group] : listing.groups) groups.try_emplace(id, id, group);
  std::vector<const ListedRun*> runs;
  for (const ListedTrace& trace : listing.traces) {
    const auto group = groups.find(trace.group);
    if (group != groups.end()) group->second.add(trace);
    const auto entry = entries_.find(trace.id);
    if (entry == entries_.end()) continue;
    // A search also looks into groups.
    const bool is_shown =
        trace.group == query.group || (query.group.empty() && !query.words.empty());
    for (ListedRun& run : entry->second.runs) {
      if (run.status == "running") run.us = std::max(run.us, (now_ms - run.unix_ms) * 1000);
      if (group != groups.end()) group->second.add(run, is_tallied(listing, trace));
      if (is_shown) runs.push_back(&run);
    }
  }
  std::map<std::string, ListedRun> sums;
  for (const auto& [id, group] : groups) {
    const ListedRun& sum = sums[id] = group.sum(now_ms);
    if (query.group.empty() && !group.is_empty()) runs.push_back(&sum);
  }
  Json answer = query.answer(std::move(runs));
  answer["unread"] = unread;
  answer["group"] = query.group.empty() ? Json() : group_json(sums.at(query.group));
  return answer;
}

std::size_t RunIndex::refresh(std::vector<const ListedTrace*> wanted, const std::stop_token& stop) {
  std::erase_if(wanted, [this](const ListedTrace* trace) {
    const auto entry = entries_.find(trace->id);
    return entry != entries_.end() && !trace->stamp.empty() && entry->second.stamp == trace->stamp;
  });
  // New ones first, or one that keeps growing could take all the time.
  std::ranges::sort(wanted, std::greater(), [this](const ListedTrace* trace) {
    return std::tuple(!entries_.contains(trace->id), trace->group.empty(), trace->written_ms);
  });
  const auto deadline = std::chrono::steady_clock::now() + time_to_read;
  std::size_t unread = 0;
  for (const ListedTrace* trace : wanted) {
    if (trace == wanted.front() || std::chrono::steady_clock::now() < deadline) {
      entries_[trace->id] = {trace->stamp, runs_in(*trace, stop)};
    } else if (!entries_.contains(trace->id)) {
      ++unread;
    }
  }
  return unread;
}

std::shared_ptr<RunIndex> RunIndexes::of(const std::string& user) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find(latest_last_, user, [](const auto& kept) { return kept.first; });
  auto index = found == latest_last_.end() ? std::make_shared<RunIndex>() : found->second;
  if (found != latest_last_.end()) latest_last_.erase(found);
  if (latest_last_.size() == indexes_kept) latest_last_.erase(latest_last_.begin());
  latest_last_.emplace_back(user, index);
  return index;
}

void RunIndexes::forget(const std::string& user) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(latest_last_, [&](const auto& kept) { return kept.first == user; });
}

}  // namespace tine::server
