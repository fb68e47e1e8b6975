#include "common/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace fanjoin {
namespace {

std::atomic<int> spare_threads = 0;

bool TakeSpareThread() {
  int spare = spare_threads;
  while (spare > 0 && !spare_threads.compare_exchange_weak(spare, spare - 1)) {
  }
  return spare > 0;
}

}  // namespace

void SetParallelism(int threads) { spare_threads = threads - 1; }

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> helpers;
  for (size_t index = next++; index < count; index = next++) {
    for (size_t claimed = next; claimed < count && TakeSpareThread(); ++claimed) {
      try {
        helpers.emplace_back([&] {
          for (size_t other = next++; other < count; other = next++) body(other);
          ++spare_threads;
        });
      } catch (const std::system_error&) {
        break;  // The system allows no more threads, so those that run do the work.
      }
    }
    body(index);
  }
  if (helpers.empty()) return;
  ++spare_threads;  // This thread only waits now, so the helpers' inner loops may replace it.
  helpers.clear();
  --spare_threads;
}

void ParallelForRuns(size_t count, size_t run, absl::FunctionRef<void(size_t, size_t)> body) {
  ParallelFor((count + run - 1) / run,
              [&](size_t index) { body(index * run, std::min(count, (index + 1) * run)); });
}

}  // namespace fanjoin
