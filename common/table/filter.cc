#include "common/table/filter.h"

#include <re2/re2.h>

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "common/base/parallel.h"
#include "common/table/pattern.h"

namespace fanjoin {
namespace {

using Test = Condition::Test;

bool PassesLuhn(absl::string_view prefix, absl::string_view digits) {
  static constexpr std::array kDoubled = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
  int sum = 0;
  bool doubled = false;
  for (const absl::string_view text : {digits, prefix}) {
    for (auto digit = text.rbegin(); digit != text.rend(); ++digit, doubled = !doubled) {
      if (!absl::ascii_isdigit(*digit)) return false;
      sum += doubled ? kDoubled[*digit - '0'] : *digit - '0';
    }
  }
  return sum % 10 == 0;
}

// The empty value passes no test, and so passes every negated one.
bool Passes(const Condition& condition, Type type, const Value& value,
            absl::Span<const Value> operands) {
  if (value.empty()) return false;
  const auto matches = [&](absl::string_view text) {
    return RE2::FullMatch({text.data(), text.size()}, *condition.pattern);
  };
  switch (condition.test) {
    case Test::kFilled:
      return true;
    case Test::kIn:
      return absl::c_linear_search(operands, value);
    case Test::kBelow:
      return value < operands[0];
    case Test::kAtMost:
      return value <= operands[0];
    case Test::kAtLeast:
      return !operands[0].empty() && value >= operands[0];
    case Test::kAbove:
      return !operands[0].empty() && value > operands[0];
    case Test::kContains:
      return absl::c_linear_search(Items(type, value), operands[0].text);
    case Test::kMatches:
      return type == Type::kList ? absl::c_all_of(Items(type, value), matches)
                                 : matches(value.text);
    case Test::kLuhn:
      return PassesLuhn(operands[0].text, value.text);
  }
  return false;
}

}  // namespace

Filter::Filter(const Table& table, const Condition& condition)
    : condition_(condition), subject_(table.columns[condition.subject.column]) {
  if (condition.other_column) {
    other_ = &table.columns[*condition.other_column];
    return;
  }
  holds_.resize(subject_.values.size());
  ParallelForRuns(holds_.size(), 64 << 10, [&](size_t begin, size_t end) {
    Condition own = condition;
    own.pattern = PatternFor(end - begin, own.pattern);
    for (size_t code = begin; code < end; ++code) {
      holds_[code] = Passes(own, subject_.type, subject_.values[code], own.operands) != own.negated;
    }
  });
}

bool Filter::ComparesAt(Row row) const {
  return Passes(condition_, subject_.type, subject_[row], {&(*other_)[row], 1}) !=
         condition_.negated;
}

bool Filter::HoldsWhereFilled() const {
  return other_ == nullptr && std::find(holds_.begin() + 1, holds_.end(), 0) == holds_.end();
}

std::vector<Row> Matching(const Table& table, const Conditions& conditions, std::vector<Row> rows) {
  for (const Condition& condition : conditions) {
    const Filter holds(table, condition);
    std::erase_if(rows, [&](Row row) { return !holds(row); });
  }
  return rows;
}

std::vector<Row> AllRows(const Table& table) {
  std::vector<Row> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace fanjoin
