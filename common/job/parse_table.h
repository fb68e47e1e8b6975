#pragma once

#include <string>
#include <vector>

#include "common/job/scope.h"

namespace fanjoin {

// Adds a table to the scope's job.
void ParseTable(Scope& scope, const std::string& name, const Yaml& node);

// A parameter is described with some of the same keys as a column: `type` and `values`.
Type ParseType(const Yaml& column);
std::vector<std::string> ParseAllowed(const Yaml& column);

}  // namespace fanjoin
