#pragma once

#include <optional>

#include "common/job/scope.h"

namespace fanjoin {

// Reads a condition such as `until >= $as_of - 30 days`, several joined by `and`, or a list of
// them. With `table`, they are about that table.
Conditions ParseConditions(Scope& scope, const Yaml& node, std::optional<int> table);

}  // namespace fanjoin
