#pragma once

#include "common/bucket/loaded_job.h"
#include "coordinator/scheduler.h"

namespace fanjoin {

// All of a status but its state. `resumed` is what earlier runs had done, which sets no pace.
proto::RunStatus DescribeRun(const LoadedJob& loaded, const Scheduler& scheduler,
                             const Scheduler::Totals& resumed, absl::Duration elapsed);

// Adds the attempts and the largest buckets. `start` is the zero of the timeline.
void AddDetail(const LoadedJob& loaded, const Scheduler& scheduler, absl::Time start,
               proto::RunDetail& detail);

}  // namespace fanjoin
