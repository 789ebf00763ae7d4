#pragma once

#include "actors/jobs/job_store.hpp"

namespace tine::jobs {

/// Brings the stored job in line with this run: cuts new rows into shards, and moves those that are
/// to run again, or under other rules, into new ones. Throws `bad_input` for bad rows, and for a
/// change that the user has not chosen how to treat.
void plan(const Site& site, JobStore& store, const Rows& rows, const JobOptions& options);

}  // namespace tine::jobs
