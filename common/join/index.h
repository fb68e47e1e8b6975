#pragma once

#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "common/join/join_tree.h"
#include "common/join/level.h"

namespace fanjoin {

// The levels whose nodes have been chosen, outermost first.
struct Path {
  std::vector<const Level*> levels;
  int next_depth = 0;
  std::optional<int> part_depth;  // Set once a split bucket's part has been chosen.
};

// Builds and owns the levels and messages of one output. It is read-only after Finish.
class Index {
 public:
  explicit Index(const JoinTree& tree);

  // Adds the levels that choose one combination of the columns, among the rows that meet `where`,
  // and extends `path` with them. There is one level for each run of columns from the same table.
  std::vector<const Level*> Extend(Path& path, const std::vector<ColumnRef>& columns,
                                   const Conditions& where = {});

  // From here on, `path` sees only the rows whose rank by `columns` is among the keys that the
  // cursor gives the returned message.
  const Message* AddParts(Path& path, const std::vector<ColumnRef>& columns);
  const Codes& part_keys() const { return part_keys_; }

  void Finish();

  const JoinTree& tree() const { return tree_; }
  const Column& column(ColumnRef ref) const {
    return tree_.tables()[ref.table].columns[ref.column];
  }
  int depth_count() const { return depth_count_; }
  int message_count() const { return static_cast<int>(messages_.size()); }

 private:
  // One table's end of a join.
  struct Port {
    const Codes* keys;
    int far_table;  // kNoTable at the edge that brings in the part.
    const Codes* far_keys;
  };
  static constexpr int kNoTable = -1;

  Level& AddLevel(int table, const Path& path, std::vector<const Codes*> columns, Conditions where,
                  std::vector<Gate> gates);
  std::vector<Gate> GatesOf(int table, const Path& path, const Codes* except);
  const Message* MessageInto(const Port& port, const Path& path);
  const Message* AddMessage(Message message);

  // Each node's key, if no node has two.
  const std::vector<Key>* KeysOfNodes(const Level& level, const Codes* keys);

  const JoinTree& tree_;
  std::vector<std::vector<Port>> ports_;  // By table.
  std::deque<Level> levels_;
  std::deque<Message> messages_;
  std::map<std::tuple<const Codes*, const Level*, std::vector<const Message*>>, const Message*>
      known_;
  std::map<std::pair<const Level*, const Codes*>, std::optional<std::vector<Key>>> keys_of_nodes_;
  Codes part_keys_;
  const Message* part_ = nullptr;
  int depth_count_ = 0;
};

}  // namespace fanjoin
