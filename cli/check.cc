#include "cli/commands.h"
#include "cli/console.h"
#include "cli/load.h"
#include "cli/problem_report.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/bucket/describe.h"
#include "proto/reports.pb.h"

namespace fanjoin {

absl::Status CheckCommand(const Options& options) {
  JobLoader loader(options);
  absl::Status status = loader.Load();
  const Problems& problems = loader.problems();
  proto::CheckReport report;
  report.set_ok(status.ok());
  for (const auto& [kind, group] : problems.groups()) {
    proto::Problem& problem = *report.add_problems() = DescribeProblem(kind, group);
    problem.mutable_examples()->Add(group.examples.begin(), group.examples.end());
  }
  if (status.ok()) {
    *report.mutable_tables() = DescribeJob(loader.loaded(), problems).tables();
  } else {
    report.set_error(std::string(status.message()));
  }
  if (options.json) {
    Print(ToJson(report));
  } else if (status.ok()) {
    for (const proto::RowCounts& counts : report.tables())
      Print(counts.table() + ": " + FormatRowCounts(counts));
    Print("The inputs are fit to run, and make " + Counted(loader.loaded().files().size(), "file") +
          ".");
  }
  return status;
}

}  // namespace fanjoin
