#include "common/base/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/text.h"

namespace fanjoin {

std::string Folded(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(Trimmed(name));
  return absl::StrJoin(absl::StrSplit(lower, absl::ByAnyChar(" -_\r\n"), absl::SkipEmpty()), "_");
}

size_t EditDistance(absl::string_view a, absl::string_view b) {
  constexpr size_t kLongestName = 100;  // Keeps a stray megabyte from costing its square.
  a = a.substr(0, kLongestName);
  b = b.substr(0, kLongestName);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string Nearest(absl::string_view name, const std::vector<std::string>& candidates) {
  const auto nearest = std::ranges::min_element(
      candidates, {}, [&](const std::string& other) { return EditDistance(name, other); });
  return nearest == candidates.end() ? "" : *nearest;
}

std::string NearestHint(absl::string_view name, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return "";
  return absl::StrCat("; the nearest is ", Quoted(Nearest(name, candidates)));
}

}  // namespace fanjoin
