#include "common/document/reuse.h"

#include <algorithm>
#include <atomic>

#include "absl/algorithm/container.h"
#include "common/base/parallel.h"
#include "common/document/dependencies.h"
#include "common/document/walker.h"

namespace fanjoin {
namespace {

using Kind = Step::Kind;

// Such a step's fragments together are no larger than the table.
bool StaysWithin(const Step& step, int table) {
  const auto within = [&](const Level* level) {
    return level->table == table && level->gates.empty();
  };
  return absl::c_all_of(step.filters, within) && absl::c_all_of(step.levels, within) &&
         absl::c_all_of(step.children,
                        [&](const Step& child) { return StaysWithin(child, table); });
}

bool HasArray(const Step& step) {
  return step.kind == Kind::kArray || absl::c_any_of(step.children, HasArray);
}

// Whether a node of `level` can be chosen again, before the choice at depth `scope` changes.
bool NodeRecurs(const Level& level, int scope, const Path& path) {
  return absl::c_any_of(path.levels, [&](const Level* other) {
    return other->depth > scope && other->table != level.table;
  });
}

std::optional<Step> WrapperByNode(const Step& member, const Dependencies& on, const Path& path) {
  if (!on.messages.empty() || on.nodes.empty()) return {};
  const Level* deepest = *std::ranges::max_element(on.nodes, {}, &Level::depth);
  const auto same_table = [&](const Level* level) { return level->table == deepest->table; };
  if (!absl::c_all_of(on.nodes, same_table) || !StaysWithin(member, deepest->table) ||
      !NodeRecurs(*deepest, kNoDepth, path)) {
    return {};
  }
  return Step{.kind = Kind::kByNode, .level = deepest};
}

std::optional<Step> WrapperByKey(const Step& member, const Dependencies& on, const Path& path) {
  if (!HasArray(member)) return {};
  const auto deepest = std::ranges::max_element(on.messages, {}, &Message::depth);
  const Message* key = deepest == on.messages.end() ? nullptr : *deepest;
  int scope = kNoDepth;
  for (const Level* level : on.nodes) scope = std::max(scope, level->depth);
  for (const Message* message : on.messages) {
    if (message != key) scope = std::max(scope, message->depth);
  }
  if (key != nullptr && key->source == Message::Source::kChosenNode && key->depth > scope &&
      (key->level->size() >= 2 * key->key_count || NodeRecurs(*key->level, scope, path))) {
    return Step{.kind = Kind::kByKey,
                .level = key->level,
                .key_of_node = key->key_of_node,
                .key_count = key->key_count,
                .scope = scope};
  }
  if (key != nullptr) scope = std::max(scope, key->depth);
  if (scope < path.levels.back()->depth) return Step{.kind = Kind::kByKey, .scope = scope};
  return {};
}

// Inside a kByNode step, nothing is walked twice.
void Unwrap(Step& step) {
  std::vector<Step> children;
  for (Step& child : step.children) {
    Unwrap(child);
    if (child.kind == Kind::kByNode || child.kind == Kind::kByKey) {
      absl::c_move(child.children, std::back_inserter(children));
    } else {
      children.push_back(std::move(child));
    }
  }
  step.children = std::move(children);
}

// Chooses the node, and those above it in its table.
void ChooseWithAncestors(Cursor& cursor, const Level& level, Node node) {
  cursor.Choose(level, node);
  if (level.parent == nullptr) return;
  const Node known = cursor.node(*level.parent);
  const std::vector<Node>& first = level.first_node;
  const bool under_known =
      known + 1 < first.size() && first[known] <= node && node < first[known + 1];
  ChooseWithAncestors(
      cursor, *level.parent,
      under_known ? known : std::ranges::upper_bound(first, node) - first.begin() - 1);
}

// Returns the memory taken, or nothing if that would be over the bound.
std::optional<size_t> RenderByNode(Step& step, const Index& index, size_t bound,
                                   std::deque<FragmentBuilder>& memory) {
  constexpr size_t kBatches = 32;
  const size_t nodes = step.level->size();
  const size_t batch = nodes / kBatches + 64;
  const size_t first_builder = memory.size();
  const auto phrases = std::make_shared<PhraseBook>();
  for (size_t node = 0; node < nodes; node += batch) memory.emplace_back(bound, phrases);
  std::atomic<size_t> taken = nodes * sizeof(Fragment);
  if (taken <= bound) step.fragments.resize(nodes);
  ParallelForRuns(nodes, batch, [&](size_t begin, size_t end) {
    FragmentBuilder& builder = memory[first_builder + begin / batch];
    WalkState state(index, /*caches=*/0);
    std::vector<FragmentBuilder::Handle> handles;
    for (Node node = begin; node < end && taken + builder.memory() <= bound; ++node) {
      ChooseWithAncestors(state.cursor, *step.level, node);
      Walker(state, builder).WriteMembers(step, 0);
      const std::optional<FragmentBuilder::Handle> handle = builder.Finish();
      if (!handle) taken += bound + 1;
      handles.push_back(handle.value_or(FragmentBuilder::Handle{}));
    }
    if ((taken += builder.memory()) > bound) return;
    for (Node node = begin; node < end; ++node) {
      step.fragments[node] = builder.Get(handles[node - begin]);
    }
  });
  if (taken <= bound) return taken;
  step.fragments = {};
  while (memory.size() > first_builder) memory.pop_back();
  return {};
}

void RenderWithin(Step& step, const Index& index, size_t& bound,
                  std::deque<FragmentBuilder>& memory) {
  if (step.kind == Kind::kByNode) bound -= RenderByNode(step, index, bound, memory).value_or(0);
  for (Step& child : step.children) RenderWithin(child, index, bound, memory);
}

}  // namespace

void WrapRecurringMembers(Step& object, const Path& path, int& caches) {
  std::vector<Step> members;
  for (Step& member : object.children) {
    const Dependencies on = Expanded(DependenciesOf(member, path.next_depth));
    Step* last =
        members.empty() || members.back().kind != Kind::kByNode ? nullptr : &members.back();
    std::optional<Step> wrapper = WrapperByNode(member, on, path);
    if (last != nullptr && wrapper && wrapper->level->table == last->level->table) {
      if (wrapper->level->depth > last->level->depth) last->level = wrapper->level;
    } else if (last == nullptr || member.kind != Kind::kConstant) {
      if (!wrapper) wrapper = WrapperByKey(member, on, path);
      if (!wrapper) {
        members.push_back(std::move(member));
        continue;
      }
      if (wrapper->kind == Kind::kByKey) wrapper->cache = caches++;
      last = &members.emplace_back(*std::move(wrapper));
    }
    if (last->kind == Kind::kByNode) Unwrap(member);
    last->children.push_back(std::move(member));
  }
  object.children = std::move(members);
}

void RenderFragments(Step& document, const Index& index, size_t bound,
                     std::deque<FragmentBuilder>& memory) {
  RenderWithin(document, index, bound, memory);
}

}  // namespace fanjoin
