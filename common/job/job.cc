#include "common/job/job.h"

#include "absl/algorithm/container.h"

namespace fanjoin {
namespace {

void Collect(const Shape& shape, std::vector<ColumnRef>& columns) {
  if (shape.kind == Shape::Kind::kColumn) columns.push_back(shape.column);
  columns.insert(columns.end(), shape.text.columns.begin(), shape.text.columns.end());
  if (shape.kind != Shape::Kind::kObject) return;
  for (const Shape& member : shape.children) Collect(member, columns);
}

}  // namespace

std::vector<int> OutputSpec::Tables() const {
  std::vector<int> tables = {root};
  for (const Join& join : joins) tables.push_back(join.child.table);
  return tables;
}

std::vector<ColumnRef> DirectColumns(const Shape& shape, std::vector<ColumnRef> first) {
  Collect(shape, first);
  std::vector<ColumnRef> distinct;
  for (const ColumnRef column : first) {
    if (!absl::c_linear_search(distinct, column)) distinct.push_back(column);
  }
  return distinct;
}

}  // namespace fanjoin
