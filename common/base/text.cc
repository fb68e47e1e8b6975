#include "common/base/text.h"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace fanjoin {

bool IsUtf8(absl::string_view text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text.data(),
                                                             static_cast<int>(text.size()));
}

absl::string_view Trimmed(absl::string_view text) {
  if (!text.empty() && absl::ascii_isgraph(text.front()) && absl::ascii_isgraph(text.back())) {
    return text;
  }
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    text = absl::StripAsciiWhitespace(text);
    for (const absl::string_view space : {"\u00a0", "\u202f", "\u200b", "\ufeff"}) {
      text = absl::StripSuffix(absl::StripPrefix(text, space), space);
    }
  }
  return text;
}

std::string Quoted(absl::string_view text) {
  constexpr size_t kLongest = 80;
  size_t size = std::min(text.size(), kLongest);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  const absl::string_view shown = text.substr(0, size);
  const std::string escaped =
      IsUtf8(shown) ? absl::Utf8SafeCHexEscape(shown) : absl::CHexEscape(shown);
  return absl::StrCat("\"", absl::StrReplaceAll(escaped, {{"\\'", "'"}}),
                      size < text.size() ? "..." : "", "\"");
}

std::string ShellWord(absl::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) ||
           absl::string_view("-_./=:,@+").find(c) != absl::string_view::npos;
  });
  if (plain) return std::string(text);
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

std::string FormatCount(uint64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string Counted(uint64_t count, absl::string_view noun) {
  return absl::StrCat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatBytes(uint64_t bytes) {
  static constexpr std::array kUnits = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 999.5; ++unit) amount /= 1000;
  return absl::StrFormat("%.3g %s", amount, kUnits[unit]);
}

std::string FormatElapsed(absl::Duration duration) {
  const int64_t seconds = absl::ToInt64Seconds(duration);
  if (seconds < 10) return absl::StrFormat("%.1f s", absl::ToDoubleSeconds(duration));
  if (seconds < 60) return absl::StrCat(seconds, " s");
  if (seconds < 3600) return absl::StrCat(seconds / 60, " min ", seconds % 60, " s");
  return absl::StrCat(seconds / 3600, " h ", seconds / 60 % 60, " min");
}

}  // namespace fanjoin
