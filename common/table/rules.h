// What a job asks of one table's rows, before any join.
#pragma once

#include "common/table/problems.h"
#include "common/table/table.h"

namespace fanjoin {

// Cleans the cells, reports those that break a rule, drops their rows, and computes the ranks.
void ApplyRules(Table& table, Problems& problems);

// Drops the rows that `where` and then `having` leave out.
void ApplyFilters(Table& table);

}  // namespace fanjoin
