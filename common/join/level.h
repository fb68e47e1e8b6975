// The indexes that stand in for the join. docs/internals.md explains them with an example.
#pragma once

#include <cstdint>
#include <vector>

#include "common/job/job.h"
#include "common/table/column.h"
#include "common/table/grouping.h"

namespace fanjoin {

using Node = uint32_t;
using Key = Code;
using Link = uint32_t;

struct Level;

// The depth of something that depends on no level.
inline constexpr int kNoDepth = -1;

// The join keys that are still possible at one edge of a table, given the nodes chosen beyond it.
struct Message {
  enum class Source {
    kChosenNode,  // The one key of the node chosen at `level`.
    kLiveNodes,   // The keys of the live nodes of `level`, which has a node for each key.
    kPart,        // The elements in this part of a split bucket; the caller sets them.
  };

  int id = 0;
  Source source = Source::kPart;
  const Level* level = nullptr;
  const std::vector<Key>* key_of_node = nullptr;
  Key key_count = 0;
  int depth = kNoDepth;  // It changes only when the choice at this depth does.
};

// A message, as it bears on one level.
struct Gate {
  const Message* message = nullptr;
  const Codes* keys = nullptr;
  std::vector<Key> key_of_link;
  std::vector<uint32_t> first_of_key;  // Into `links_by_key`.
  std::vector<Link> links_by_key;
};

// The distinct values that some columns of one table take, in order, under each node of the
// table's level above. Each is a node, and stands for the rows that have it.
//
// A link is a node with one combination of its gates' keys. It is open when every gate's message
// has its key, and a node is live when one of its links is open.
struct Level {
  int table = 0;
  int depth = 0;  // Where the chosen node is kept. Levels on one path have different depths.
  const Level* parent = nullptr;
  std::vector<const Codes*> columns;
  Conditions where;

  std::vector<Node> first_node;  // By the parent's node, and then the end.
  std::vector<Row> row_of_node;
  Grouping rows;  // By node. Once the index is built, only a table's first level keeps its starts.

  std::vector<Gate> gates;
  std::vector<Link> first_link;  // By node, and then the end.
  std::vector<Node> node_of_link;

  Node size() const { return row_of_node.size(); }
  bool has_one_link_a_node() const { return node_of_link.size() == row_of_node.size(); }
};

}  // namespace fanjoin
