#include "common/document/dependencies.h"

#include "absl/algorithm/container.h"

namespace fanjoin {
namespace {

class Collector {
 public:
  Collector(int boundary, bool expands) : boundary_(boundary), expands_(expands) {}

  void AddNode(const Level* level) {
    if (level != nullptr && level->depth < boundary_) Insert(found.nodes, level);
  }

  void AddMessage(const Message* message) {
    const bool worked_out = message->source == Message::Source::kLiveNodes;
    if (message->depth < boundary_ && !(expands_ && worked_out)) {
      Insert(found.messages, message);
    } else if (worked_out) {
      AddSelection(message->level);
    }
  }

  void AddSelection(const Level* level) {
    AddNode(level->parent);
    for (const Gate& gate : level->gates) AddMessage(gate.message);
  }

  void AddStep(const Step& step, const Level* given = nullptr) {
    for (const Cell& cell : step.cells) AddNode(cell.level);
    for (const Level* level : step.filters) AddSelection(level);
    for (const Level* level : step.levels) {
      if (level != given) AddSelection(level);
    }
    for (const Step& child : step.children) AddStep(child);
  }

  Dependencies found;

 private:
  template <typename T>
  static void Insert(std::vector<T>& set, T item) {
    if (!absl::c_linear_search(set, item)) set.push_back(item);
  }

  int boundary_;
  bool expands_;
};

}  // namespace

Dependencies DependenciesOf(const Step& step, int boundary) {
  Collector collector(boundary, /*expands=*/false);
  collector.AddStep(step);
  return collector.found;
}

Dependencies DependenciesOfElements(const Step& array) {
  const Level* outermost = (array.filters.empty() ? array.levels : array.filters).front();
  Collector collector(outermost->depth, /*expands=*/false);
  collector.AddStep(array, array.levels.front());
  return collector.found;
}

Dependencies Expanded(const Dependencies& dependencies) {
  Collector collector(INT32_MAX, /*expands=*/true);
  collector.found.nodes = dependencies.nodes;
  for (const Message* message : dependencies.messages) collector.AddMessage(message);
  return collector.found;
}

}  // namespace fanjoin
