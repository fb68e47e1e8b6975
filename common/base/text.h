// Text and figures, for people to read.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace fanjoin {

bool IsUtf8(absl::string_view text);

// Without white space at either end, no-break and zero-width spaces included.
absl::string_view Trimmed(absl::string_view text);

// In double quotes, cut short when long, and with nothing left that a terminal would obey.
std::string Quoted(absl::string_view text);

// As one word of a shell command.
std::string ShellWord(absl::string_view text);

std::string FormatCount(uint64_t count);                      // 1,234,567
std::string Counted(uint64_t count, absl::string_view noun);  // 1 row, 2 rows
std::string FormatBytes(uint64_t bytes);                      // 9.95 GB
std::string FormatElapsed(absl::Duration duration);           // 2.4 s, 3 min 20 s

}  // namespace fanjoin
