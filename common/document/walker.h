// The one piece of code that turns a document's steps into JSON.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/base/json.h"
#include "common/document/step.h"
#include "common/join/cursor.h"

namespace fanjoin {

// One thread's fragments for one kByKey step.
struct KeyedFragments {
  static constexpr size_t kLargestFragment = 1 << 20;
  static constexpr size_t kMostMemory = 16 << 20;

  struct Slot {
    uint64_t generation = 0;
    std::optional<FragmentBuilder::Handle> handle;  // Nothing for one that is too large.
  };

  FragmentBuilder builder{kLargestFragment};
  std::vector<Slot> slots;  // By key.
  uint64_t scope_stamp = 0;
  uint64_t generation = 0;
};

// What one thread needs to walk the files of one output.
struct WalkState {
  WalkState(const Index& index, int caches) : cursor(index), keyed(caches) {}

  Cursor cursor;
  std::vector<KeyedFragments> keyed;
};

// Where a column has the code of a node so far past the chosen one, or of the last.
inline const Code* CodeAhead(const Cell& cell, const Cursor& cursor, Node ahead) {
  const Level& level = *cell.level;
  return &cell.column->codes
              .of_row[level.row_of_node[std::min(cursor.node(level) + ahead, level.size() - 1)]];
}

// Nodes are walked in order, but their rows lie anywhere in the table.
inline Code CodeOf(const Cell& cell, const Cursor& cursor) {
  __builtin_prefetch(CodeAhead(cell, cursor, 12));
  return cell.column->codes[cursor.row(*cell.level)];
}

// Whether the chosen rows have all of the element's columns empty, and so make no element.
inline bool IsBlank(const Step& array, const Cursor& cursor) {
  return !array.cells.empty() && std::ranges::all_of(array.cells, [&](const Cell& cell) {
    return CodeOf(cell, cursor) == 0;
  });
}

// Walks steps under the cursor's choices. A Sink has:
//   Char(c)          punctuation
//   Fixed(text)      a key, or a value that recurs often
//   Varying(text)    any other value
//   Copy(fragment)
//   full()           true to end the walk early, with the text unfinished
// A Sink may also have Defer(array), to take over each outermost array between its brackets.
template <typename Sink>
class Walker {
 public:
  Walker(WalkState& state, Sink& sink) : state_(state), cursor_(state.cursor), sink_(sink) {}

  // An empty value is written as null, [] or {}.
  void Write(const Step& step) {
    switch (step.kind) {
      case Step::Kind::kObject:
        return WriteObject(step);
      case Step::Kind::kArray:
        return WriteArray(step);
      default:
        return WriteScalar(step);
    }
  }

  // Writes the elements under these live nodes of the array's first level, once its filters are
  // chosen. `lead` goes before the first. Returns what goes before the next.
  char WriteElements(const Step& array, Nodes nodes, char lead) {
    const Step& element = array.children.front();
    Prefetch(array, nodes);
    cursor_.ForEach(array.levels, nodes, [&] {
      if (IsBlank(array, cursor_)) return true;
      sink_.Char(std::exchange(lead, ','));
      element.kind == Step::Kind::kObject ? WriteObject(element) : Write(element);
      return !sink_.full();
    });
    return lead;
  }

  // Writes the members that are present. `lead` is as for WriteElements, but may be 0 for nothing.
  char WriteMembers(const Step& object, char lead) {
    for (const Step& member : object.children) {
      const std::optional<Fragment> fragment = Find(member);
      if (!fragment) {
        lead = WriteMember(member, lead);
      } else if (fragment->bytes > 0) {
        if (lead != 0) sink_.Char(lead);
        lead = ',';
        sink_.Copy(*fragment);
      }
    }
    return lead;
  }

  bool IsPresent(const Step& step) {
    if (step.never_empty) return true;
    switch (step.kind) {
      case Step::Kind::kConstant:
        return false;
      case Step::Kind::kColumn:
      case Step::Kind::kTemplate:
        return std::ranges::none_of(step.cells,
                                    [&](const Cell& cell) { return CodeOf(cell, cursor_) == 0; });
      case Step::Kind::kArray:
        return cursor_.ChooseFirst(step.filters) &&
               !cursor_.ForEach(step.levels, [&] { return IsBlank(step, cursor_); });
      default:
        return std::ranges::any_of(
            step.children, [&](const Step& child) { return child.keep || IsPresent(child); });
    }
  }

 private:
  // The next list of elements most likely lies just past this one, and its live nodes will be too
  // scattered for the processor to foresee.
  static void Prefetch(const Step& array, Nodes nodes) {
    constexpr size_t kLine = 64;
    if (nodes.size() < 4) return;
    for (const Step& member : array.children.front().children) {
      if (member.fragments.empty() || member.level != array.levels.front()) continue;
      const Fragment* last = &member.fragments[nodes.back()];
      for (size_t line = 1; line <= 24; ++line) {
        __builtin_prefetch(last->pieces + 1024 + line * kLine);
        __builtin_prefetch(reinterpret_cast<const char*>(last) + 1024 + line * kLine / 2);
      }
    }
  }

  // A value is three dependent reads away. CodeOf asks for the first, and this for the others.
  void PrefetchValues(const Step& column) {
    const PrintedColumn& printed = *column.printed;
    __builtin_prefetch(&printed.starts[*CodeAhead(column.cells.front(), cursor_, 8)]);
    __builtin_prefetch(printed[*CodeAhead(column.cells.front(), cursor_, 4)].data());
  }

  void WriteObject(const Step& object) {
    if (WriteMembers(object, '{') == '{') sink_.Char('{');
    sink_.Char('}');
  }

  [[gnu::noinline]] char WriteMember(const Step& member, char lead) {
    if (member.kind == Step::Kind::kByNode || member.kind == Step::Kind::kByKey) {
      return WriteMembers(member, lead);
    }
    if (!member.keep && !IsPresent(member)) return lead;
    if (lead != 0) sink_.Char(lead);
    sink_.Fixed(member.key);
    Write(member);
    return ',';
  }

  void WriteArray(const Step& array) {
    if (array.levels.empty()) {  // No column tells elements apart, so there is one.
      sink_.Char('[');
      Write(array.children.front());
    } else if (!cursor_.ChooseFirst(array.filters)) {
      sink_.Char('[');
    } else if constexpr (requires { sink_.Defer(array); }) {
      IsPresent(array) ? sink_.Defer(array) : sink_.Char('[');
    } else if (WriteElements(array, cursor_.Select(*array.levels.front()), '[') == '[') {
      sink_.Char('[');
    }
    sink_.Char(']');
  }

  void WriteScalar(const Step& step) {
    if (!IsPresent(step)) return sink_.Fixed("null");
    if (step.kind == Step::Kind::kConstant) return sink_.Fixed(step.texts.front());
    if (step.kind == Step::Kind::kColumn) {
      if (!step.printed->few_values) PrefetchValues(step);
      const absl::string_view json = (*step.printed)[CodeOf(step.cells.front(), cursor_)];
      return step.printed->few_values ? sink_.Fixed(json) : sink_.Varying(json);
    }
    std::string text = step.texts.front();
    for (size_t i = 0; i < step.cells.size(); ++i) {
      text += step.cells[i].column->values[CodeOf(step.cells[i], cursor_)].text + step.texts[i + 1];
    }
    std::string json;
    AppendJsonString(text, json);
    sink_.Varying(json);
  }

  // Whether a fragment is found depends on the job and the data alone, never on what is cached.
  std::optional<Fragment> Find(const Step& step) {
    if (!step.fragments.empty()) return step.fragments[cursor_.node(*step.level)];
    // One cache's fragments must not point into another, which may be emptied first.
    if (step.kind != Step::Kind::kByKey || std::is_same_v<Sink, FragmentBuilder>) return {};
    KeyedFragments& cache = state_.keyed[step.cache];
    const Key key =
        step.key_of_node == nullptr ? 0 : (*step.key_of_node)[cursor_.node(*step.level)];
    if (cache.scope_stamp != cursor_.stamp(step.scope) ||
        cache.slots[key].generation != cache.generation) {
      Render(step, key, cache);
    }
    const KeyedFragments::Slot& slot = cache.slots[key];
    if (!slot.handle) return {};
    return cache.builder.Get(*slot.handle);
  }

  [[gnu::noinline]] void Render(const Step& step, Key key, KeyedFragments& cache) {
    if (cache.builder.memory() > KeyedFragments::kMostMemory) {
      cache.builder = FragmentBuilder(KeyedFragments::kLargestFragment);
      ++cache.generation;
    }
    if (cache.scope_stamp != cursor_.stamp(step.scope)) {
      cache.scope_stamp = cursor_.stamp(step.scope);
      cache.slots.resize(step.key_count);
      cache.builder.DropFragments();
      ++cache.generation;
    }
    Walker<FragmentBuilder>(state_, cache.builder).WriteMembers(step, 0);
    cache.slots[key] = {cache.generation, cache.builder.Finish()};
  }

  WalkState& state_;
  Cursor& cursor_;
  Sink& sink_;
};

}  // namespace fanjoin
