#include "common/job/parse_condition.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/text.h"
#include "common/value/date.h"

namespace fanjoin {
namespace {

using Test = Condition::Test;

bool IsQuoted(const std::string& word) { return word.starts_with('\'') || word.starts_with('"'); }

class ConditionParser {
 public:
  ConditionParser(Scope& scope, const Yaml& node, std::optional<int> table)
      : scope_(scope), node_(node), table_(table) {
    static const RE2 kWord(R"(\s*('[^']*'|"[^"]*"|[<>!=]=|<>|[<>=(),]|[^\s<>!=(),'"]+))");
    const std::string text(Trimmed(node.Text()));
    re2::StringPiece rest(text);
    for (std::string word; RE2::Consume(&rest, kWord, &word);) words_.push_back(word);
    if (!rest.empty()) node.Fail("cannot read the condition from ", Quoted(rest.ToString()));
  }

  void ParseInto(Conditions& conditions) {
    do {
      taken_.clear();
      conditions.push_back(ParseOne());
      conditions.back().text = absl::StrJoin(taken_, " ");
    } while (Accept("and"));
    if (!words_.empty()) {
      node_.Fail("unexpected ", Quoted(words_.front()), "; text with spaces needs quotes");
    }
  }

 private:
  std::string Take() {
    if (words_.empty()) node_.Fail("the condition ", Quoted(node_.Text()), " ends too soon");
    taken_.push_back(words_.front());
    words_.pop_front();
    return taken_.back();
  }

  bool Accept(absl::string_view word) {
    return !words_.empty() && words_.front() == word && !Take().empty();
  }

  void Expect(const std::string& word) { node_.Choose("word", Take(), {word}); }

  std::string TakeText() {
    const std::string word = Take();
    if (IsQuoted(word)) return word.substr(1, word.size() - 2);
    return word.starts_with('$') ? scope_.FindParameter(node_, word).value.text : word;
  }

  Condition ParseOne() {
    Condition condition{.subject = scope_.FindColumn(node_, Take(), table_)};
    const Type type = scope_.job().column(condition.subject).type;
    if (Accept("is")) {
      const bool inverted = Accept("not");
      condition.negated = inverted != (node_.Choose("word", Take(), {"filled", "empty"}) == 1);
      return condition;
    }
    condition.negated = Accept("not");
    if (Accept("matches")) {
      condition.test = Test::kMatches;
      condition.pattern = ParsePattern(node_, TakeText());
    } else if (Accept("contains")) {
      if (type != Type::kList) node_.Fail("`contains` is for lists; for text, use `matches`");
      condition.test = Test::kContains;
      condition.operands = {TextValue(TakeText())};
    } else if (Accept("passes")) {
      Expect("luhn");
      condition.test = Test::kLuhn;
      condition.operands = {TextValue(Accept("after") ? TakeText() : "")};
    } else if (Accept("in")) {
      Expect("(");
      condition.test = Test::kIn;
      do {
        condition.operands.push_back(TakeOperand(condition.subject));
      } while (Accept(","));
      Expect(")");
    } else {
      ParseComparison(condition);
    }
    return condition;
  }

  void ParseComparison(Condition& condition) {
    static constexpr std::array kTests = {Test::kIn,      Test::kIn,    Test::kIn,
                                          Test::kIn,      Test::kBelow, Test::kAtMost,
                                          Test::kAtLeast, Test::kAbove};
    const std::string word = Take();
    condition.test =
        kTests[node_.Choose("comparison", word, {"=", "==", "!=", "<>", "<", "<=", ">=", ">"})];
    if (word == "!=" || word == "<>") condition.negated = !condition.negated;
    if (words_.empty() || !scope_.NamesColumn(words_.front())) {
      condition.operands = {TakeOperand(condition.subject)};
      return;
    }
    const ColumnRef other = scope_.FindColumn(node_, Take(), condition.subject.table);
    if (scope_.job().column(other).type != scope_.job().column(condition.subject).type) {
      node_.Fail("columns of different types cannot be compared");
    }
    condition.other_column = other.column;
  }

  Value TakeOperand(ColumnRef subject) {
    const TableSpec& table = scope_.job().tables[subject.table];
    const ColumnSpec& column = table.columns[subject.column];
    const std::string text = TakeText();
    const std::string& word = taken_.back();
    if (column.allowed.empty() && std::ranges::count(table.columns, word, &ColumnSpec::name) > 0) {
      node_.Fail("write ", table.name, ".", word, " for the column, or '", word, "' for the text");
    }
    if (word.starts_with('$') && column.type == Type::kText &&
        scope_.FindParameter(node_, word).type != Type::kText) {
      node_.Fail(word, " is not text, but ", column.name, " is: declare the column's type");
    }
    if (!column.allowed.empty()) node_.Choose("value", text, column.allowed);
    Value value = ParseLiteral(node_, column.type, text);
    while (column.type == Type::kDate && !value.empty() && (Accept("+") || Accept("-"))) {
      value = Shift(value, taken_.back() == "-" ? -1 : 1);
    }
    return value;
  }

  // The period is `90 days`, `$count days`, or a parameter that holds both words.
  Value Shift(const Value& date, int sign) {
    std::vector<std::string> period = absl::StrSplit(TakeText(), ' ', absl::SkipEmpty());
    if (period.size() == 1 && !words_.empty()) period.push_back(TakeText());
    int count = 0;
    if (period.size() != 2 || !absl::SimpleAtoi(period[0], &count) || count < 0) {
      node_.Fail(Quoted(absl::StrJoin(period, " ")),
                 " is not a period such as 90 days or 6 months");
    }
    absl::StatusOr<Value> shifted = ShiftDate(date, sign * count, period[1]);
    if (!shifted.ok()) node_.Fail("the shifted date ", shifted.status().message());
    return *std::move(shifted);
  }

  Scope& scope_;
  const Yaml& node_;
  std::optional<int> table_;
  std::deque<std::string> words_;
  std::vector<std::string> taken_;
};

}  // namespace

Conditions ParseConditions(Scope& scope, const Yaml& node, std::optional<int> table) {
  Conditions conditions;
  for (const Yaml& item : node.List()) ConditionParser(scope, item, table).ParseInto(conditions);
  return conditions;
}

}  // namespace fanjoin
