#include "common/join/cursor.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

namespace fanjoin {

Cursor::Cursor(const Index& index) : depths_(index.depth_count()), sets_(index.message_count()) {}

void Cursor::KeySet::Clear(Key key_count) {
  has.resize(key_count);
  for (const Key key : keys) has[key] = 0;
  keys.clear();
}

void Cursor::KeySet::Add(Key key) {
  keys.push_back(key);
  has[key] = 1;
}

void Cursor::ChoosePart(const Message& part, Key begin, Key end) {
  KeySet& set = sets_[part.id];
  set.stamp = depths_[part.depth].stamp = ++clock_;
  if (set.keys.size() == end - begin && (begin == end || set.keys.front() == begin)) return;
  set.Clear(part.key_count);
  for (Key key = begin; key < end; ++key) set.Add(key);
}

const Cursor::KeySet& Cursor::Refresh(const Message& message) {
  KeySet& set = sets_[message.id];
  if (set.stamp == stamp(message.depth)) return set;
  set.stamp = stamp(message.depth);
  set.Clear(message.key_count);
  if (message.source == Message::Source::kChosenNode) {
    set.Add((*message.key_of_node)[node(*message.level)]);
  } else {
    for (const Node live : Select(*message.level, set.live)) set.Add((*message.key_of_node)[live]);
  }
  return set;
}

Cursor::Range Cursor::Candidates(const Level& level) const {
  const Node parent = level.parent == nullptr ? 0 : node(*level.parent);
  return {level.first_node[parent], level.first_node[parent + 1]};
}

Cursor::Range Cursor::LinksOf(const Level& level, Range nodes) {
  if (level.has_one_link_a_node()) return nodes;  // This spares a wait for memory.
  return {level.first_link[nodes.begin], level.first_link[nodes.end]};
}

bool Cursor::IsOpen(const Level& level, Link link) const {
  for (const Gate& gate : level.gates) {
    if (sets_[gate.message->id].has[gate.key_of_link[link]] == 0) return false;
  }
  return true;
}

absl::Span<const Link> Cursor::LinksOf(const Gate& gate, Key key, Range links) {
  const Link* begin = gate.links_by_key.data() + gate.first_of_key[key];
  const Link* end = gate.links_by_key.data() + gate.first_of_key[key + 1];
  if (links.end - links.begin < gate.links_by_key.size()) {
    begin = std::lower_bound(begin, end, links.begin);
    end = std::lower_bound(begin, end, links.end);
  }
  return absl::MakeSpan(begin, end);
}

const Gate* Cursor::NarrowestGate(const Level& level, Range links, uint64_t& cost) const {
  // Counting for a gate with few keys first keeps the count for one with many short.
  const auto keys = [&](const Gate& gate) -> auto& { return sets_[gate.message->id].keys; };
  const Gate* fewest = &*std::ranges::min_element(
      level.gates, {}, [&](const Gate& gate) { return keys(gate).size(); });
  const Gate* narrowest = nullptr;
  const auto consider = [&](const Gate& gate) {
    if (keys(gate).size() >= cost) return;
    uint64_t total = 0;
    for (const Key key : keys(gate)) total += std::max<size_t>(1, LinksOf(gate, key, links).size());
    if (total >= cost) return;
    cost = total;
    narrowest = &gate;
  };
  consider(*fewest);
  for (const Gate& gate : level.gates) {
    if (&gate != fewest) consider(gate);
  }
  return narrowest;
}

uint64_t Cursor::Reach(const Level& level) {
  const Range nodes = Candidates(level);
  if (level.gates.empty()) return nodes.end - nodes.begin;
  for (const Gate& gate : level.gates) Refresh(*gate.message);
  const Range links = LinksOf(level, nodes);
  uint64_t reach = links.end - links.begin;
  NarrowestGate(level, links, reach);
  return reach;
}

Nodes Cursor::Select(const Level& level, std::vector<Node>& live) {
  const Range nodes = Candidates(level);
  if (live.size() < nodes.end - nodes.begin) live.resize(nodes.end - nodes.begin);
  Node* const first = live.data();
  if (level.gates.empty()) {
    std::iota(first, first + (nodes.end - nodes.begin), nodes.begin);
    return {first, nodes.end - nodes.begin};
  }
  for (const Gate& gate : level.gates) Refresh(*gate.message);
  const Range links = LinksOf(level, nodes);

  // Following a key to a link, and sorting what is found, costs as much as scanning several links.
  constexpr uint32_t kScanAdvantage = 8;
  uint64_t cost = (links.end - links.begin) / kScanAdvantage;
  if (const Gate* gate = NarrowestGate(level, links, cost)) {
    if (live.size() < cost) live.resize(cost);
    Node* next = live.data();
    for (const Key key : sets_[gate->message->id].keys) {
      for (const Link link : LinksOf(*gate, key, links)) {
        if (IsOpen(level, link)) *next++ = level.node_of_link[link];
      }
    }
    boost::sort::pdqsort_branchless(live.data(), next);
    return absl::MakeSpan(live.data(), std::unique(live.data(), next));
  }

  Node* next = first;
  if (level.gates.size() == 1 && level.has_one_link_a_node()) {
    const uint8_t* has = sets_[level.gates.front().message->id].has.data();
    const Key* keys = level.gates.front().key_of_link.data();
    for (Node node = nodes.begin; node < nodes.end; ++node) {  // The hottest loop: no branch.
      *next = node;
      next += has[keys[node]];
    }
    return absl::MakeSpan(first, next);
  }
  for (Node node = nodes.begin; node < nodes.end; ++node) {
    for (Link link = level.first_link[node]; link < level.first_link[node + 1]; ++link) {
      if (!IsOpen(level, link)) continue;
      *next++ = node;
      break;
    }
  }
  return absl::MakeSpan(first, next);
}

}  // namespace fanjoin
