#include "common/join/index.h"

#include <algorithm>
#include <numeric>

#include "common/base/parallel.h"
#include "common/table/filter.h"

namespace fanjoin {
namespace {

const Level* Deepest(const Path& path, int table) {
  const auto found = std::find_if(path.levels.rbegin(), path.levels.rend(),
                                  [&](const Level* level) { return level->table == table; });
  return found == path.levels.rend() ? nullptr : *found;
}

// Leaves out the rows that fail the level's conditions, and then the groups that are left empty.
// Returns how many groups are left before each of the earlier ones, and then in all.
std::vector<uint32_t> Narrow(const Table& table, const Conditions& where, Grouping& grouping) {
  std::vector<bool> matches(table.rows + 1);
  for (const Row row : Matching(table, where, grouping.rows)) matches[row] = true;
  Grouping narrowed;
  std::vector<uint32_t> before = {0};
  for (uint32_t group = 0; group < grouping.size(); ++group) {
    std::ranges::copy_if(grouping[group], std::back_inserter(narrowed.rows),
                         [&](Row row) { return matches[row]; });
    if (narrowed.rows.size() > narrowed.starts.back()) {
      narrowed.starts.push_back(narrowed.rows.size());
    }
    before.push_back(narrowed.size());
  }
  grouping = std::move(narrowed);
  return before;
}

void BuildNodes(const JoinTree& tree, Level& level) {
  Grouping root;
  if (level.parent == nullptr) root = Grouping(tree.Rows(level.table));
  const Grouping& above = level.parent == nullptr ? root : level.parent->rows;
  level.rows = above;
  if (level.where.empty()) {
    level.rows.Refine(level.columns);
    level.first_node = level.rows.FirstGroups(above);
  } else {
    level.first_node = Narrow(tree.tables()[level.table], level.where, level.rows);
  }
  if (level.parent == nullptr) level.first_node = {0, level.rows.size()};
  level.row_of_node.resize(level.rows.size());
  for (Node node = 0; node < level.size(); ++node) {
    level.row_of_node[node] = level.rows[node].front();
  }
}

void BuildLinks(Level& level) {
  if (level.gates.empty()) return;
  std::vector<const Codes*> keys;
  for (const Gate& gate : level.gates) keys.push_back(gate.keys);
  Grouping links = level.rows;
  links.Refine(keys);
  level.first_link = links.FirstGroups(level.rows);
  level.node_of_link.resize(links.size());
  for (Node node = 0; node < level.size(); ++node) {
    std::fill(level.node_of_link.begin() + level.first_link[node],
              level.node_of_link.begin() + level.first_link[node + 1], node);
  }
  for (Gate& gate : level.gates) {
    gate.key_of_link.resize(links.size());
    gate.first_of_key.resize(gate.keys->count + 1);
    for (Link link = 0; link < links.size(); ++link) {
      ++gate.first_of_key[gate.key_of_link[link] = (*gate.keys)[links[link].front()]];
    }
    std::partial_sum(gate.first_of_key.begin(), gate.first_of_key.end(), gate.first_of_key.begin());
    gate.links_by_key.resize(links.size());
    for (Link link = links.size(); link-- > 0;) {
      gate.links_by_key[--gate.first_of_key[gate.key_of_link[link]]] = link;
    }
  }
}

}  // namespace

Index::Index(const JoinTree& tree) : tree_(tree), ports_(tree.tables().size()) {
  for (size_t i = 0; i < tree.output().joins.size(); ++i) {
    const Join& join = tree.output().joins[i];
    const JoinKeys& keys = tree.keys(i);
    ports_[join.parent.table].push_back({&keys.parent, join.child.table, &keys.child});
    ports_[join.child.table].push_back({&keys.child, join.parent.table, &keys.parent});
  }
}

std::vector<const Level*> Index::Extend(Path& path, const std::vector<ColumnRef>& columns,
                                        const Conditions& where) {
  std::vector<const Level*> added;
  const auto add = [&](int table, std::vector<const Codes*> codes, Conditions conditions) {
    Level& level = AddLevel(table, path, std::move(codes), std::move(conditions),
                            GatesOf(table, path, nullptr));
    level.depth = path.next_depth++;
    depth_count_ = std::max(depth_count_, path.next_depth);
    path.levels.push_back(&level);
    added.push_back(&level);
  };
  std::map<int, Conditions> by_table;
  for (const Condition& condition : where) by_table[condition.subject.table].push_back(condition);
  for (auto& [table, conditions] : by_table) add(table, {}, std::move(conditions));
  for (auto next = columns.begin(); next != columns.end();) {
    const int table = next->table;
    std::vector<const Codes*> codes;
    for (; next != columns.end() && next->table == table; ++next) {
      codes.push_back(&column(*next).codes);
    }
    add(table, std::move(codes), {});
  }
  return added;
}

const Message* Index::AddParts(Path& path, const std::vector<ColumnRef>& columns) {
  const int table = columns.front().table;
  std::vector<const Codes*> codes;
  codes.reserve(columns.size());
  for (const ColumnRef ref : columns) codes.push_back(&column(ref).codes);
  Grouping elements(tree_.Rows(table));
  elements.Refine(codes);
  part_keys_ = {std::vector<Key>(tree_.tables()[table].rows + 1), elements.size()};
  for (Key key = 0; key < elements.size(); ++key) {
    for (const Row row : elements[key]) part_keys_.of_row[row] = key;
  }
  ports_[table].push_back({&part_keys_, kNoTable, nullptr});
  path.part_depth = path.next_depth++;
  depth_count_ = std::max(depth_count_, path.next_depth);
  return part_ = AddMessage({.key_count = part_keys_.count, .depth = *path.part_depth});
}

Level& Index::AddLevel(int table, const Path& path, std::vector<const Codes*> columns,
                       Conditions where, std::vector<Gate> gates) {
  Level& level = levels_.emplace_back(Level{.table = table,
                                            .parent = Deepest(path, table),
                                            .columns = std::move(columns),
                                            .where = std::move(where),
                                            .gates = std::move(gates)});
  BuildNodes(tree_, level);
  return level;
}

std::vector<Gate> Index::GatesOf(int table, const Path& path, const Codes* except) {
  const Level* chosen = Deepest(path, table);
  std::vector<Gate> gates;
  for (const Port& port : ports_[table]) {
    if (port.keys == except) continue;
    // If the chosen node's rows all have one key, they pass or fail together; and they passed.
    if (chosen != nullptr && KeysOfNodes(*chosen, port.keys) != nullptr) continue;
    if (const Message* message = MessageInto(port, path)) gates.push_back({message, port.keys});
  }
  return gates;
}

const Message* Index::MessageInto(const Port& port, const Path& path) {
  if (port.far_table == kNoTable) return path.part_depth ? part_ : nullptr;
  const Level* chosen = Deepest(path, port.far_table);
  const std::vector<Key>* one_key =
      chosen == nullptr ? nullptr : KeysOfNodes(*chosen, port.far_keys);
  std::vector<Gate> gates;
  if (one_key == nullptr) gates = GatesOf(port.far_table, path, port.far_keys);
  if (chosen == nullptr && gates.empty()) return nullptr;  // Nothing is chosen on that side.

  int depth = chosen == nullptr ? kNoDepth : chosen->depth;
  std::vector<const Message*> sources;
  for (const Gate& gate : gates) {
    sources.push_back(gate.message);
    depth = std::max(depth, gate.message->depth);
  }
  const Message*& message = known_[{port.far_keys, chosen, sources}];
  if (message != nullptr) return message;
  const Level* level = one_key != nullptr
                           ? chosen
                           : &AddLevel(port.far_table, path, {port.far_keys}, {}, std::move(gates));
  return message = AddMessage({.source = one_key != nullptr ? Message::Source::kChosenNode
                                                            : Message::Source::kLiveNodes,
                               .level = level,
                               .key_of_node = KeysOfNodes(*level, port.far_keys),
                               .key_count = port.far_keys->count,
                               .depth = depth});
}

const Message* Index::AddMessage(Message message) {
  message.id = message_count();
  return &messages_.emplace_back(message);
}

const std::vector<Key>* Index::KeysOfNodes(const Level& level, const Codes* keys) {
  const auto [entry, added] = keys_of_nodes_.try_emplace({&level, keys});
  std::optional<std::vector<Key>>& of_node = entry->second;
  if (added) {
    of_node.emplace().reserve(level.size());
    for (Node node = 0; of_node && node < level.size(); ++node) {
      const Key key = of_node->emplace_back((*keys)[level.row_of_node[node]]);
      if (std::ranges::any_of(level.rows[node], [&](Row row) { return (*keys)[row] != key; })) {
        of_node.reset();
      }
    }
  }
  return of_node ? &*of_node : nullptr;
}

void Index::Finish() {
  ParallelFor(levels_.size(), [&](size_t i) {
    BuildLinks(levels_[i]);
    levels_[i].rows.rows = std::vector<Row>();
    if (levels_[i].parent != nullptr) levels_[i].rows = Grouping();
  });
}

}  // namespace fanjoin
