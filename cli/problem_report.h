#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/table/problems.h"
#include "proto/manifest.pb.h"

namespace fanjoin {

// Each kind with its count and a few examples, the gravest first. Where a message names a setting
// that is also one of the job's `parameters`, it adds how to set that.
std::string FormatProblems(const Problems& problems,
                           const std::map<std::string, std::string>& parameters);

// One line for each problem, with its place and cause but no value.
absl::Status WriteProblemsCsv(const Problems& problems, const std::filesystem::path& path);

// "1,000 rows read, 990 used; dropped: 10 (bad row)"
std::string FormatRowCounts(const proto::RowCounts& counts);

}  // namespace fanjoin
