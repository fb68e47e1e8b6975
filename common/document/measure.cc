#include "common/document/measure.h"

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

}  // namespace

uint64_t MeasureDocument(WalkState& state, const Step& document, uint64_t limit) {
  Counter counter{limit};
  Walker(state, counter).Write(document);
  return counter.bytes;
}

uint64_t MeasureElements(WalkState& state, const Step& array, Nodes nodes, uint64_t limit) {
  Counter counter{limit};
  Walker(state, counter).WriteElements(array, nodes, ',');
  return counter.bytes;
}

}  // namespace fanjoin
