#include "common/document/layout.h"

#include "absl/algorithm/container.h"
#include "common/base/parallel.h"
#include "common/document/measure.h"
#include "common/document/reuse.h"

namespace fanjoin {
namespace {

using Kind = Step::Kind;

bool IsAlwaysFilled(const Cell& cell) {
  return absl::c_none_of(cell.level->row_of_node,
                         [&](Row row) { return cell.column->codes[row] == 0; });
}

// As when it draws on a table that is absent.
bool IsAlwaysEmpty(const Step& step) {
  const auto has_no_node = [](const Level* level) { return level->size() == 0; };
  if (step.kind == Kind::kColumn) return step.cells.front().column->values.size() == 1;
  return absl::c_any_of(step.filters, has_no_node) || absl::c_any_of(step.levels, has_no_node);
}

std::string KeyJson(const std::string& key) {
  std::string json;
  AppendJsonString(key, json);
  return json + ":";
}

void PrintValues(const Column& column, PrintedColumn& printed) {
  constexpr size_t kFewValues = 32;
  printed.few_values = column.values.size() <= kFewValues;
  printed.starts.reserve(column.values.size() + 1);
  for (const Value& value : column.values) {
    printed.starts.push_back(printed.text.size());
    AppendJson(column.type, value, printed.text);
    printed.longest = std::max(printed.longest, printed.text.size() - printed.starts.back());
  }
  printed.starts.push_back(printed.text.size());
}

}  // namespace

Layout::Layout(const JoinTree& tree, Options options)
    : index_(tree), has_rows_(!tree.Rows(tree.output().root).empty()) {
  const OutputSpec& output = tree.output();
  Path path;
  bucket_levels_ = index_.Extend(path, output.bucket);
  outer_cells_ = CellsOf(output.bucket, bucket_levels_);
  // A single value narrows nothing, so its level stays off the path, and hinders no reuse.
  for (const ColumnRef column : DirectColumns(output.document, output.file.columns)) {
    if (outer_cells_.contains(column)) continue;
    Path aside = path;
    singles_.push_back({column, index_.Extend(aside, {column}).front()});
    outer_cells_[column] = {singles_.back().level, &index_.column(column)};
    path.next_depth = aside.next_depth;
  }
  if (options.in_parts && output.split) {
    part_ = index_.AddParts(path, ElementColumns(output.document.children[*output.split]));
  }
  document_ = Compile(output.document, path, outer_cells_, /*outer=*/true);
  FindOuterArrays(document_);
  if (part_ != nullptr) {
    const std::string key = KeyJson(output.document.children[*output.split].key);
    for (const Step& member : document_.children) {
      if (member.key == key) split_array_ = &member;
    }
  }

  std::vector<std::pair<const ColumnRef, PrintedColumn>*> columns;
  for (auto& entry : printed_) columns.push_back(&entry);
  ParallelFor(columns.size() + 1, [&](size_t i) {
    if (i == 0) return index_.Finish();
    PrintValues(index_.column(columns[i - 1]->first), columns[i - 1]->second);
  });
  RenderFragments(document_, index_, options.fragment_bound, fragment_memory_);
  PrepareMeasuring(document_);
}

Layout::Cells Layout::CellsOf(const std::vector<ColumnRef>& columns,
                              const std::vector<const Level*>& levels) const {
  Cells cells;
  for (const ColumnRef ref : columns) {
    const Column& column = index_.column(ref);
    const auto holds = [&](const Level* level) {
      return absl::c_linear_search(level->columns, &column.codes);
    };
    cells[ref] = {*absl::c_find_if(levels, holds), &column};
  }
  return cells;
}

Step Layout::Compile(const Shape& shape, const Path& path, const Cells& cells, bool outer) {
  Step step{.keep = shape.keep, .key = KeyJson(shape.key)};
  switch (shape.kind) {
    case Shape::Kind::kConstant:
      step.texts = {shape.json};
      step.never_empty = !shape.json.empty();
      break;
    case Shape::Kind::kColumn:
    case Shape::Kind::kTemplate:
      if (!has_rows_) break;
      if (shape.kind == Shape::Kind::kColumn) {
        step.kind = Kind::kColumn;
        step.cells = {cells.at(shape.column)};
        step.printed = &printed_[shape.column];
      } else {
        step.kind = Kind::kTemplate;
        step.texts = shape.text.texts;
        for (const ColumnRef column : shape.text.columns) step.cells.push_back(cells.at(column));
      }
      break;
    case Shape::Kind::kObject:
      step.kind = Kind::kObject;
      for (const Shape& child : shape.children) {
        Step member = Compile(child, path, cells, outer);
        step.never_empty = step.never_empty || member.never_empty || member.keep;
        if (member.keep || !IsAlwaysEmpty(member)) step.children.push_back(std::move(member));
      }
      if (!outer) WrapRecurringMembers(step, path, caches_);
      break;
    case Shape::Kind::kArray:
      step.kind = Kind::kArray;
      CompileArray(shape, path, outer, step);
      break;
  }
  return step;
}

void Layout::CompileArray(const Shape& shape, Path path, bool outer, Step& step) {
  std::vector<ColumnRef> columns = ElementColumns(shape);
  Conditions where = shape.where;
  if (!has_rows_ && columns.empty()) {  // Any level will do to show that there is no element.
    where.push_back({.subject = {index_.tree().output().root, 0}});
  }
  step.filters = index_.Extend(path, {}, where);
  step.levels = index_.Extend(path, columns);
  const Cells cells = CellsOf(columns, step.levels);
  if (step.levels.empty()) std::swap(step.levels, step.filters);
  if (absl::c_none_of(cells, [](const auto& entry) { return IsAlwaysFilled(entry.second); })) {
    for (const auto& [column, cell] : cells) step.cells.push_back(cell);
  }
  step.never_empty = has_rows_ && where.empty() && step.cells.empty();
  step.children.push_back(
      Compile(shape.children.front(), path, cells, outer && step.levels.empty()));
}

void Layout::FindOuterArrays(const Step& step) {
  if (!step.levels.empty()) return outer_arrays_.push_back(&step);
  for (const Step& child : step.children) FindOuterArrays(child);
}

}  // namespace fanjoin
