#include "common/document/measure.h"

#include "absl/algorithm/container.h"

namespace fanjoin {
namespace {

struct Counter {
  void Char(char /*c*/) { ++bytes; }
  void Fixed(absl::string_view text) { bytes += text.size(); }
  void Varying(absl::string_view text) { bytes += text.size(); }
  void Copy(const Fragment& fragment) { bytes += fragment.json_size; }
  bool full() const { return bytes > limit; }

  uint64_t limit;
  uint64_t bytes = 0;
};

uint64_t BytesByNode(const Step& array, Node node) {
  uint64_t bytes = 0;
  for (const Step& member : array.children.front().children) {
    if (member.fragments.empty() || member.fragments[node].json_size == 0) continue;
    bytes += member.fragments[node].json_size + 1;
  }
  return bytes;
}

bool HasOneGatedLevel(const Step& array) {
  return array.kind == Step::Kind::kArray && array.never_empty && array.levels.size() == 1 &&
         array.levels.front()->gates.size() == 1 &&
         array.children.front().kind == Step::Kind::kObject;
}

// True if a key that opens one of the inner array's nodes also opens the outer node above it, and
// all else in an inner element depends on that key alone.
bool CanSumByKey(const Step& outer, const Step& inner) {
  if (!HasOneGatedLevel(outer) || !HasOneGatedLevel(inner)) return false;
  const Level& above = *outer.levels.front();
  const Level& level = *inner.levels.front();
  const Gate& gate = level.gates.front();
  return above.parent == nullptr && level.parent == &above &&
         gate.message == above.gates.front().message &&
         absl::c_all_of(inner.children.front().children,
                        [&](const Step& member) {
                          if (member.level != &level) return false;
                          return !member.fragments.empty() ||
                                 (member.kind == Step::Kind::kByKey && member.scope < above.depth &&
                                  *member.key_of_node == gate.key_of_link);
                        }) &&
         level.node_of_link.size() == level.size();
}

// A counter that adds up an inner array for all of the outer one's elements at once.
struct SummingCounter : Counter {
  void Defer(const Step& array) {
    if (!array.bytes_of_key.empty()) return;
    for (const Step& member : array.children.front().children) {
      if (!member.bytes_of_key.empty()) AddByKey(member);
    }
    Walker(state, *this).WriteElements(array, state.cursor.Select(*array.levels.front()), '[');
  }

  // One element of each key is walked. The others differ from it only in their own fragments.
  void AddByKey(const Step& array) {
    const Gate& gate = array.levels.front()->gates.front();
    for (const Key key : state.cursor.Keys(*gate.message)) {
      const uint64_t count = gate.first_of_key[key + 1] - gate.first_of_key[key];
      if (count == 0) continue;
      const Node first = gate.links_by_key[gate.first_of_key[key]];
      const uint64_t rest =
          MeasureElements(state, array, {first}, UINT64_MAX) - BytesByNode(array, first);
      bytes += array.bytes_of_key[key] + count * rest;
    }
  }

  WalkState& state;
};

}  // namespace

void PrepareMeasuring(Step& document) {
  for (Step& child : document.children) PrepareMeasuring(child);
  if (document.kind != Step::Kind::kArray) return;
  for (Step& inner : document.children.front().children) {
    if (!CanSumByKey(document, inner)) continue;
    const Gate& gate = inner.levels.front()->gates.front();
    inner.bytes_of_key.resize(gate.keys->count);
    for (Node node = 0; node < gate.key_of_link.size() && !inner.bytes_of_key.empty(); ++node) {
      inner.bytes_of_key[gate.key_of_link[node]] += BytesByNode(inner, node);
      // An object with no member at all is punctuated differently.
      if (BytesByNode(inner, node) == 0) inner.bytes_of_key.clear();
    }
  }
}

uint64_t MeasureDocument(WalkState& state, const Step& document, uint64_t limit) {
  SummingCounter counter{{limit}, state};
  Walker(state, counter).Write(document);
  return counter.bytes;
}

uint64_t MeasureElements(WalkState& state, const Step& array, Nodes nodes, uint64_t limit) {
  Counter counter{limit};
  Walker(state, counter).WriteElements(array, nodes, ',');
  return counter.bytes;
}

}  // namespace fanjoin
