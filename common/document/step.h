// A document, compiled against an index.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "common/document/fragment.h"
#include "common/join/level.h"

namespace fanjoin {

// The JSON of each value of a column.
struct PrintedColumn {
  std::string text;
  std::vector<size_t> starts;  // By code, and then the end.
  size_t longest = 0;
  bool few_values = false;  // So few that they belong in phrases.

  absl::string_view operator[](Code code) const {
    return {text.data() + starts[code], starts[code + 1] - starts[code]};
  }
};

// A column, and the level whose chosen node settles its value.
struct Cell {
  const Level* level = nullptr;
  const Column* column = nullptr;
};

struct Step {
  enum class Kind : uint8_t {
    kConstant,
    kColumn,
    kTemplate,
    kObject,
    kArray,
    // Some members of an object, whose text one node settles. They are rendered before the run,
    // for every node of `level`, and all threads share them.
    kByNode,
    // Some members of an object, whose text one join key settles until the choice at depth `scope`
    // changes. Each thread renders them when it first needs them.
    kByKey,
  };

  Kind kind = Kind::kConstant;
  bool keep = false;
  bool never_empty = false;
  std::string key;  // In quotes, with its colon.

  // kConstant has one text, as JSON. kTemplate has raw text around its cells. The cells of a
  // kArray are its element's columns, if a row can have them all empty.
  std::vector<std::string> texts;
  std::vector<Cell> cells;
  const PrintedColumn* printed = nullptr;
  std::vector<Step> children;

  // kArray. Each filter has at most one node to choose.
  std::vector<const Level*> filters;
  std::vector<const Level*> levels;
  // If not empty, measuring can sum this array over all the elements of the enclosing one. By the
  // key of its one gate: the bytes of the kByNode members of all its nodes.
  std::vector<uint64_t> bytes_of_key;

  // kByNode and kByKey.
  const Level* level = nullptr;
  std::vector<Fragment> fragments;                // By node; none if they would pass the bound.
  const std::vector<Key>* key_of_node = nullptr;  // Null where there is just one text in a scope.
  Key key_count = 1;
  int scope = kNoDepth;
  int cache = 0;  // Numbers the kByKey steps.
};

}  // namespace fanjoin
