#pragma once

#include <re2/re2.h>

#include <memory>

#include "common/job/job.h"

namespace fanjoin {

// Threads that share a pattern contend for its lock, so one with many texts to test gets a copy.
inline Pattern PatternFor(size_t texts, const Pattern& shared) {
  constexpr size_t kWorthCompiling = 10'000;
  if (shared == nullptr || texts < kWorthCompiling) return shared;
  return std::make_shared<RE2>(shared->pattern(), shared->options());
}

}  // namespace fanjoin
