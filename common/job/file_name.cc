#include "common/job/file_name.h"

#include "absl/strings/ascii.h"

namespace fanjoin {

std::string FileNamePart(absl::string_view text) {
  constexpr size_t kLongest = 60;
  std::string part;
  for (const char c : text) {
    if (part.size() == kLongest) break;
    if (absl::ascii_isalnum(c)) {
      part += c;
    } else if (!part.empty() && part.back() != '-') {
      part += '-';
    }
  }
  if (part.ends_with('-')) part.pop_back();
  return part;
}

}  // namespace fanjoin
