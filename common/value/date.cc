#include "common/value/date.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"

namespace fanjoin {
namespace {

constexpr absl::CivilDay kEpoch(1970, 1, 1);

// A date may be followed by a time of day, which is ignored.
std::string WithTime(absl::string_view date) {
  return absl::StrCat(
      date,
      R"((?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?)");
}

const RE2& YearLast() {
  static const RE2 kPattern(WithTime(R"((\d\d?)[-/.](\d\d?)[-/.](\d{4}))"));
  return kPattern;
}

// Zero for a word that is no month.
int MonthNamed(absl::string_view name) {
  static constexpr std::array kMonths = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
  for (int month = 1; month <= 12; ++month) {
    if (absl::StartsWithIgnoreCase(kMonths[month - 1], name)) return month;
  }
  return 0;
}

absl::StatusOr<Value> DateValue(int64_t year, int month, int day) {
  const absl::CivilDay date(year, month, day);
  if (year < 1 || year > 9999 || date.month() != month || date.day() != day) {
    return Refusal("is not a day in the calendar");
  }
  return Value{date - kEpoch, absl::StrFormat("%04d-%02d-%02d", year, month, day)};
}

DateOrder OrderOf(int first, int second) {
  if ((first > 12) == (second > 12)) return DateOrder::kUnknown;
  return first > 12 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

absl::StatusOr<Value> ParseYearLast(int first, int second, int year, const Notation& notation) {
  const DateOrder evident = OrderOf(first, second);
  const bool settled = notation.date_order != DateOrder::kUnknown && !notation.disputed;
  if (!settled && first != second && std::max(first, second) <= 12) {
    return Refusal(
        "reads both day-first and month-first: set `date_order` to month-first or "
        "day-first, or write YYYY-MM-DD");
  }
  const DateOrder order =
      notation.date_order == DateOrder::kUnknown ? evident : notation.date_order;
  if (evident != DateOrder::kUnknown && evident != order) {
    return Refusal(
        "has day and month in another order than the rest of the column, or than "
        "`date_order`");
  }
  return order == DateOrder::kDayFirst ? DateValue(year, second, first)
                                       : DateValue(year, first, second);
}

}  // namespace

DateOrder EvidentDateOrder(absl::string_view cell) {
  int first = 0;
  int second = 0;
  if (!RE2::FullMatch(std::string(cell), YearLast(), &first, &second)) return DateOrder::kUnknown;
  return OrderOf(first, second);
}

absl::StatusOr<Value> ParseDate(absl::string_view cell, const Notation& notation) {
  const std::string text(cell);
  int year = 0;
  int month = 0;
  int day = 0;
  static const RE2 kYearFirst(WithTime(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))"));
  if (RE2::FullMatch(text, kYearFirst, &year, &month, &day)) return DateValue(year, month, day);
  static const RE2 kCompact(WithTime(R"((\d{4})(\d\d)(\d\d))"));
  if (RE2::FullMatch(text, kCompact, &year, &month, &day)) return DateValue(year, month, day);
  if (RE2::FullMatch(text, YearLast(), &month, &day, &year)) {
    return ParseYearLast(month, day, year, notation);
  }
  static const RE2 kDayName(WithTime(R"((\d\d?)[- ]?([A-Za-z]{3,9})[.,]?[- ]?(\d{4}))"));
  static const RE2 kNameDay(WithTime(R"(([A-Za-z]{3,9})\.? (\d\d?),? (\d{4}))"));
  if (std::string name; RE2::FullMatch(text, kDayName, &day, &name, &year) ||
                        RE2::FullMatch(text, kNameDay, &name, &day, &year)) {
    return DateValue(year, MonthNamed(name), day);
  }
  static const RE2 kSerial(R"(\d{5}(?:\.\d+)?|2958465)");  // The last is 9999-12-31.
  if (RE2::FullMatch(text, kSerial)) {
    return Refusal("is a count of days: a spreadsheet changed it; format the column as YYYY-MM-DD");
  }
  static const RE2 kShortYear(WithTime(R"(\d\d?[-/. ](?:\d\d?|[A-Za-z]{3})[-/. ]\d\d)"));
  if (RE2::FullMatch(text, kShortYear)) {
    return Refusal("has a two-digit year, so its century is unknown: write YYYY-MM-DD");
  }
  return Refusal("is not a date: write YYYY-MM-DD");
}

absl::StatusOr<Value> ShiftDate(const Value& date, int count, absl::string_view unit) {
  unit = absl::StripSuffix(unit, "s");
  absl::CivilDay day = kEpoch + date.order;
  if (unit == "day" || unit == "week") {
    day += int64_t{count} * (unit == "day" ? 1 : 7);
  } else if (unit == "month" || unit == "year") {
    const absl::CivilMonth month =
        absl::CivilMonth(day) + int64_t{count} * (unit == "month" ? 1 : 12);
    day = std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1);
  } else {
    return Refusal("needs a period such as 90 days or 6 months");
  }
  return DateValue(day.year(), day.month(), day.day());
}

}  // namespace fanjoin
