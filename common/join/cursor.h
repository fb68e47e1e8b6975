#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "common/join/index.h"

namespace fanjoin {

using Nodes = absl::Span<const Node>;

// A position in an index: the node chosen at each depth. Each thread needs its own.
class Cursor {
 public:
  explicit Cursor(const Index& index);

  // The level's live nodes under the choices above it, in order. They last until the next call for
  // a level of the same depth.
  Nodes Select(const Level& level) { return Select(level, depths_[level.depth].live); }

  void Choose(const Level& level, Node node) {
    Depth& depth = depths_[level.depth];
    depth.node = node;
    depth.stamp = ++clock_;
  }
  void ChoosePart(const Message& part, Key begin, Key end);

  // Chooses each combination of the levels' live nodes in turn, until `visit` returns false.
  // Returns whether it got through all.
  template <typename Visit>
  bool ForEach(absl::Span<const Level* const> levels, const Visit& visit) {
    return levels.empty() ? visit() : ForEach(levels, Select(*levels.front()), visit);
  }

  // The same, for just these nodes of the first level.
  template <typename Visit>
  bool ForEach(absl::Span<const Level* const> levels, Nodes nodes, const Visit& visit) {
    for (const Node node : nodes) {
      Choose(*levels.front(), node);
      if (!(levels.size() == 1 ? visit() : ForEach(levels.subspan(1), visit))) return false;
    }
    return true;
  }

  // Chooses the first combination of the levels' live nodes, and returns whether there is one.
  bool ChooseFirst(absl::Span<const Level* const> levels) {
    return levels.empty() || !ForEach(levels, [] { return false; });
  }

  Node node(const Level& level) const { return depths_[level.depth].node; }
  Row row(const Level& level) const { return level.row_of_node[node(level)]; }

  // Differs after each choice at this depth.
  uint64_t stamp(int depth) const { return depth == kNoDepth ? 1 : depths_[depth].stamp; }

  // The message's keys, in order.
  absl::Span<const Key> Keys(const Message& message) { return Refresh(message).keys; }

  // A bound on how many of the level's links are open, found without looking at any.
  uint64_t Reach(const Level& level);

 private:
  struct Depth {
    Node node = 0;
    uint64_t stamp = 0;
    std::vector<Node> live;
  };
  struct KeySet {
    uint64_t stamp = 0;
    std::vector<Key> keys;
    std::vector<uint8_t> has;  // By key.
    std::vector<Node> live;

    void Clear(Key key_count);
    void Add(Key key);
  };
  struct Range {
    uint32_t begin;
    uint32_t end;
  };

  Nodes Select(const Level& level, std::vector<Node>& live);
  Range Candidates(const Level& level) const;
  const KeySet& Refresh(const Message& message);
  bool IsOpen(const Level& level, Link link) const;

  // The gate whose keys lead to the fewest of `links`, if that is below `cost`; it lowers `cost`.
  const Gate* NarrowestGate(const Level& level, Range links, uint64_t& cost) const;
  static Range LinksOf(const Level& level, Range nodes);
  static absl::Span<const Link> LinksOf(const Gate& gate, Key key, Range links);

  std::vector<Depth> depths_;
  std::vector<KeySet> sets_;
  uint64_t clock_ = 1;
};

}  // namespace fanjoin
