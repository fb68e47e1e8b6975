#pragma once

#include <cstdint>
#include <vector>

#include "common/job/job.h"
#include "common/table/table.h"

namespace fanjoin {

// A condition, worked out once for each value of its column.
class Filter {
 public:
  Filter(const Table& table, const Condition& condition);

  bool operator()(Row row) const {
    return other_ == nullptr ? holds_[subject_.codes[row]] != 0 : ComparesAt(row);
  }

  // Whether it holds for every value but perhaps the empty one, so that no row need be looked at.
  bool HoldsWhereFilled() const;

 private:
  bool ComparesAt(Row row) const;

  const Condition& condition_;
  const Column& subject_;
  const Column* other_ = nullptr;
  std::vector<uint8_t> holds_;  // By code.
};

// Those of `rows` that meet all the conditions.
std::vector<Row> Matching(const Table& table, const Conditions& conditions, std::vector<Row> rows);

std::vector<Row> AllRows(const Table& table);

}  // namespace fanjoin
