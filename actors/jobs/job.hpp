#pragma once

#include "actors/jobs/site.hpp"

namespace tine::jobs {

/// One run of a job.
///
///     rows ─ plan ─▶ shards ─ each a turn with one fork ─▶ outcomes ─▶ the output, and the reduce
///
/// A shard's trace is its ledger, so a job resumes, replays and is leased as turns are.
JobReport run(const Site& site, const Rows& rows, const JobOptions& options);

}  // namespace tine::jobs
