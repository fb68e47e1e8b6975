#include "common/table/column.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace fanjoin {

void Column::Encode(std::vector<Value> candidates) {
  std::vector<Code> recoded(candidates.size());
  for (const Code code : codes.of_row) recoded[code] = 1;

  struct Entry {
    int64_t order;
    Code candidate;
  };
  std::vector<Entry> used;
  for (Code code = 0; code < candidates.size(); ++code) {
    if (recoded[code] != 0) used.push_back({candidates[code].order, code});
  }
  boost::sort::pdqsort_branchless(used.begin(), used.end(), [&](const Entry& a, const Entry& b) {
    if (a.order != b.order) return a.order < b.order;
    return candidates[a.candidate].text < candidates[b.candidate].text;
  });

  values = {Value{}};
  values.reserve(used.size() + 1);
  for (const Entry& entry : used) {
    Value& value = candidates[entry.candidate];
    if (value != values.back()) values.push_back(std::move(value));
    recoded[entry.candidate] = values.size() - 1;
  }
  for (Code& code : codes.of_row) code = recoded[code];
  codes.count = values.size();
}

}  // namespace fanjoin
