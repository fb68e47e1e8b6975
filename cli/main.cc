#include <cstdio>
#include <cstdlib>

#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/process.h"
#include "common/base/parallel.h"

namespace fanjoin {
namespace {

absl::Status Main(int argc, char** argv) {
  Options options;
  ASSIGN_OR_RETURN(const Command command, ParseCommandLine(argc, argv, options));
  if (command == nullptr) return absl::OkStatus();
  SetUpProcess();
  SetParallelism(options.threads);
  return command(options);
}

}  // namespace
}  // namespace fanjoin

int main(int argc, char** argv) {
  absl::Status status = fanjoin::Main(argc, argv);
  if (std::fflush(stdout) != 0) status.Update(fanjoin::SystemError("write", "the results"));
  if (!status.message().empty()) fanjoin::Log(std::string(status.message()));
  if (status.ok()) return 0;
  return absl::IsInvalidArgument(status) ? 2 : 1;
}
