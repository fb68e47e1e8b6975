#pragma once

#include "common/job/scope.h"

namespace fanjoin {

// Reads a list of joins, and turns and orders them into a tree under the first table that they
// name, in the order of the job's tables.
std::vector<Join> ParseJoins(Scope& scope, const Yaml& node);

}  // namespace fanjoin
