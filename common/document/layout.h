#pragma once

#include <deque>
#include <map>
#include <vector>

#include "common/document/step.h"
#include "common/document/walker.h"
#include "common/join/index.h"

namespace fanjoin {

// The plan for writing any file of one output: its index, its steps and its fragments. Once made it
// is read-only, and threads share it.
class Layout {
 public:
  struct Options {
    bool in_parts = false;
    size_t fragment_bound = size_t{1} << 30;
  };

  // A column outside every array, which must have one value in a bucket.
  struct Single {
    ColumnRef column;
    const Level* level;
  };

  Layout(const JoinTree& tree, Options options);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  WalkState NewState() const { return {index_, caches_}; }

  const Index& index() const { return index_; }
  const Step& document() const { return document_; }
  const std::vector<const Level*>& bucket_levels() const { return bucket_levels_; }
  const std::vector<Single>& singles() const { return singles_; }

  // For a column of the bucket's key or outside every array.
  Cell OuterCell(ColumnRef column) const { return outer_cells_.at(column); }

  // The arrays that no other with columns or filters encloses.
  const std::vector<const Step*>& outer_arrays() const { return outer_arrays_; }

  // Null unless the layout is in parts.
  const Message* part() const { return part_; }
  const Step* split_array() const { return split_array_; }

 private:
  using Cells = std::map<ColumnRef, Cell>;

  // `outer` says that no level of an array is on the path.
  Step Compile(const Shape& shape, const Path& path, const Cells& cells, bool outer);
  void CompileArray(const Shape& shape, Path path, bool outer, Step& step);
  Cells CellsOf(const std::vector<ColumnRef>& columns,
                const std::vector<const Level*>& levels) const;
  void FindOuterArrays(const Step& step);

  Index index_;
  std::vector<const Level*> bucket_levels_;
  std::vector<Single> singles_;
  Cells outer_cells_;
  const Message* part_ = nullptr;
  std::map<ColumnRef, PrintedColumn> printed_;
  Step document_;
  std::vector<const Step*> outer_arrays_;
  const Step* split_array_ = nullptr;
  std::deque<FragmentBuilder> fragment_memory_;
  int caches_ = 0;
  bool has_rows_;
};

}  // namespace fanjoin
