#pragma once

#include "cli/commands.h"

namespace fanjoin {

using Command = absl::Status (*)(const Options&);

// Fills in the options and gives the command to run, or null after printing help or the version.
absl::StatusOr<Command> ParseCommandLine(int argc, char** argv, Options& options);

}  // namespace fanjoin
