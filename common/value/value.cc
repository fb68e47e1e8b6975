#include "common/value/value.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/value/date.h"
#include "common/value/number.h"

namespace fanjoin {
namespace {

// Exports write ="0450" to keep a spreadsheet from dropping the zero.
absl::string_view Unguarded(absl::string_view cell) {
  cell = Trimmed(cell);
  const bool guarded = absl::StartsWith(cell, "=\"") && cell.find('"', 2) == cell.size() - 1;
  return guarded ? Trimmed(cell.substr(2, cell.size() - 3)) : cell;
}

absl::StatusOr<Value> ParseBoolean(absl::string_view cell) {
  const auto is = [&](absl::string_view word) { return absl::EqualsIgnoreCase(cell, word); };
  if (std::ranges::any_of(std::array{"true", "t", "yes", "y", "1"}, is)) return Value{1, "true"};
  if (std::ranges::any_of(std::array{"false", "f", "no", "n", "0"}, is)) return Value{0, "false"};
  return Refusal("is not true or false");
}

// Makes `choice` whichever of the two has more votes, and says whether both had some.
template <typename Choice, typename Vote>
bool Elect(absl::Span<const absl::string_view> cells, const Vote& vote, Choice first, Choice second,
           Choice& choice) {
  size_t for_first = 0;
  size_t for_second = 0;
  for (const absl::string_view cell : cells) {
    const Choice cast = vote(Unguarded(cell));
    for_first += cast == first;
    for_second += cast == second;
  }
  if (for_first + for_second > 0) choice = for_first >= for_second ? first : second;
  return for_first > 0 && for_second > 0;
}

}  // namespace

Notation Settle(Type type, Notation stated, absl::Span<const absl::string_view> cells) {
  if ((type == Type::kInteger || type == Type::kDecimal) && stated.decimal_mark == 0) {
    stated.disputed = Elect(cells, EvidentDecimalMark, '.', ',', stated.decimal_mark);
  } else if (type == Type::kDate && stated.date_order == DateOrder::kUnknown) {
    stated.disputed = Elect(cells, EvidentDateOrder, DateOrder::kMonthFirst, DateOrder::kDayFirst,
                            stated.date_order);
  }
  return stated;
}

absl::StatusOr<Value> ParseValue(Type type, absl::string_view cell, const Notation& notation) {
  cell = Unguarded(cell);
  if (cell.empty()) return Value{};
  if (!IsUtf8(cell)) {
    return Refusal(
        "is not valid UTF-8: save the file as UTF-8, or set the table's `encoding`, "
        "such as windows-1252");
  }
  if (type == Type::kText) {
    if (!absl::StrContains(cell, '\r')) return TextValue(std::string(cell));
    return TextValue(absl::StrReplaceAll(cell, {{"\r\n", "\n"}}));
  }
  if (type == Type::kList) return ListValue(absl::StrSplit(cell, absl::ByAnyChar("|,")));
  if (cell.front() == '#') {
    return Refusal("is an error mark: a spreadsheet changed it, so export the value again");
  }
  if (type == Type::kBoolean) return ParseBoolean(cell);
  if (type == Type::kDate) return ParseDate(cell, notation);
  return ParseNumber(type, cell, notation);
}

Value TextValue(std::string text) {
  uint64_t prefix = 0;
  for (size_t i = 0; i < sizeof prefix; ++i) {
    prefix = prefix << 8 | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0);
  }
  return {static_cast<int64_t>(prefix ^ uint64_t{1} << 63), std::move(text)};
}

Value IntegerValue(int64_t number) { return {number, absl::StrCat(number)}; }

Value ListValue(std::vector<std::string> items) {
  for (std::string& item : items) item = std::string(Trimmed(item));
  std::erase(items, "");
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return TextValue(absl::StrJoin(items, "|"));
}

std::vector<absl::string_view> Items(Type type, const Value& value) {
  if (value.empty()) return {};
  if (type == Type::kList) return absl::StrSplit(value.text, '|');
  return {value.text};
}

void AppendJson(Type type, const Value& value, std::string& json) {
  if (value.empty()) return;
  if (type == Type::kList) {
    char lead = '[';
    for (const absl::string_view item : Items(type, value)) {
      json += std::exchange(lead, ',');
      AppendJsonString(item, json);
    }
    json += ']';
  } else if (type == Type::kText || type == Type::kDate) {
    AppendJsonString(value.text, json);
  } else {
    json += value.text;
  }
}

}  // namespace fanjoin
