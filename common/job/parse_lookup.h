#pragma once

#include "common/job/scope.h"

namespace fanjoin {

// Adds a lookup to a table whose columns are declared.
void ParseLookup(Scope& scope, int table, const Yaml& node);

}  // namespace fanjoin
