#pragma once

#include <memory>

#include "cli/commands.h"
#include "common/bucket/loaded_job.h"
#include "common/job/parse_job.h"

namespace fanjoin {

// Finds and loads the job that the options name, and reports its problems on stderr and to
// --problems.
class JobLoader {
 public:
  explicit JobLoader(const Options& options) : options_(options) {}

  absl::Status Load();

  const JobSource& source() const { return source_; }
  const Problems& problems() const { return problems_; }
  // Only after Load has succeeded.
  const LoadedJob& loaded() const { return *loaded_; }

 private:
  absl::Status ReadSource();
  absl::Status CheckPlaces(const std::vector<Input>& inputs) const;
  absl::Status Summarize(const absl::Status& status) const;

  const Options& options_;
  JobSource source_;
  std::filesystem::path folder_;
  Problems problems_;
  std::unique_ptr<LoadedJob> loaded_;
};

}  // namespace fanjoin
