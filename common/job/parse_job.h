#pragma once

#include <map>
#include <string>

#include "common/base/status.h"
#include "common/job/job.h"

namespace fanjoin {

inline constexpr size_t kMaxJobFileBytes = 1'000'000;

struct JobSource {
  std::string file;  // For messages.
  std::string text;
  std::map<std::string, std::string> parameters;  // From --set.
};

// An error starts with `file:line:`.
absl::StatusOr<Job> ParseJob(const JobSource& source);

}  // namespace fanjoin
