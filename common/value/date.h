// Dates, as exports and spreadsheets write them.
#pragma once

#include "common/value/value.h"

namespace fanjoin {

// The order that the cell must have, if it starts with two numbers and only one can be the month.
DateOrder EvidentDateOrder(absl::string_view cell);

absl::StatusOr<Value> ParseDate(absl::string_view cell, const Notation& notation);

// `unit` is day, week, month or year, or its plural. A step of months stops at the month's end.
absl::StatusOr<Value> ShiftDate(const Value& date, int count, absl::string_view unit);

}  // namespace fanjoin
