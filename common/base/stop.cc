#include "common/base/stop.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace fanjoin {
namespace {

// Never destroyed, since the thread that waits for signals is never joined.
std::stop_source& Source() {
  static auto& source = *new std::stop_source;
  return source;
}

}  // namespace

void RequestStop() { Source().request_stop(); }

std::stop_token StopToken() { return Source().get_token(); }

bool SleepUnlessStopped(absl::Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace fanjoin
