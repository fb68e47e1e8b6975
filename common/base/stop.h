// The request that the whole process stop, as a signal makes it.
#pragma once

#include <stop_token>

#include "absl/time/time.h"

namespace fanjoin {

void RequestStop();
std::stop_token StopToken();

// Returns false at once if a stop is requested meanwhile.
bool SleepUnlessStopped(absl::Duration duration, const std::stop_token& stop = StopToken());

// A clock that nobody can set, for leases and rate limits.
absl::Time SteadyNow();

}  // namespace fanjoin
