// How users' values become parts of file names.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace fanjoin {

// The text's ASCII letters and digits, with one `-` for each run of anything else between them,
// cut to a length that lets several parts fit one name. It may be empty.
std::string FileNamePart(absl::string_view text);

}  // namespace fanjoin
