#include "common/job/parse_joins.h"

#include <re2/re2.h>

#include <algorithm>
#include <list>
#include <set>

#include "absl/strings/str_split.h"
#include "common/base/text.h"

namespace fanjoin {
namespace {

void AddEquality(Scope& scope, const Yaml& at, const std::string& text, Join& join) {
  static const RE2 kEquality(R"(\s*([^\s=]+)\s*==?\s*([^\s=]+)\s*)");
  std::string left_name;
  std::string right_name;
  if (!RE2::FullMatch(text, kEquality, &left_name, &right_name)) {
    at.Fail("expected a.x = b.x, not ", Quoted(text));
  }
  ColumnRef left = scope.FindColumn(at, left_name);
  ColumnRef right = scope.FindColumn(at, right_name);
  if (left.table == right.table) {
    at.Fail("a table cannot join itself; declare it under a second name");
  }
  if (join.parent.columns.empty()) join = {{.table = left.table}, {.table = right.table}};
  if (left.table == join.child.table) std::swap(left, right);
  if (left.table != join.parent.table || right.table != join.child.table) {
    at.Fail("one join connects two tables");
  }
  const Job& job = scope.job();
  if (job.column(left).type != job.column(right).type) {
    at.Fail(job.NameOf(left), " and ", job.NameOf(right), " must be declared with the same type");
  }
  join.parent.columns.push_back(left.column);
  join.child.columns.push_back(right.column);
}

Join ParseJoin(Scope& scope, const Yaml& node) {
  if (node.is_map()) node.AllowKeys({"on", "unmatched"});
  const Yaml on = node.is_map() ? node.Required("on") : node;
  Join join;
  const std::vector<std::string> equalities = absl::StrSplit(on.Text(), " and ");
  for (const std::string& equality : equalities) AddEquality(scope, on, equality, join);
  if (!node.is_map()) return join;
  const std::vector<TableSpec>& tables = scope.job().tables;
  for (const auto& [name, fate] : node["unmatched"].Entries()) {
    const size_t side =
        fate.Choose("table", name, {tables[join.parent.table].name, tables[join.child.table].name});
    (side == 0 ? join.parent : join.child).unmatched =
        static_cast<Unmatched>(fate.Choose("word", fate.Text(), {"dropped", "kept", "required"}));
  }
  return join;
}

}  // namespace

std::vector<Join> ParseJoins(Scope& scope, const Yaml& node) {
  std::list<std::pair<Join, Yaml>> loose;
  int root = INT32_MAX;
  for (const Yaml& item : node.List()) {
    const Join& join = loose.emplace_back(ParseJoin(scope, item), item).first;
    root = std::min({root, join.parent.table, join.child.table});
  }
  const auto name = [&](int table) { return scope.job().tables[table].name; };
  std::set<int> reached = {root};
  std::vector<Join> tree;
  while (!loose.empty()) {
    const auto next = std::ranges::find_if(loose, [&](const auto& entry) {
      return reached.contains(entry.first.parent.table) ||
             reached.contains(entry.first.child.table);
    });
    if (next == loose.end()) loose.front().second.Fail("no join leads here from ", name(root));
    auto& [join, at] = *next;
    if (!reached.contains(join.parent.table)) std::swap(join.parent, join.child);
    if (!reached.insert(join.child.table).second) {
      at.Fail("this join makes a cycle: ", name(join.parent.table), " and ", name(join.child.table),
              " are joined already; for several columns, write a.x = b.x and a.y = b.y");
    }
    if (join.child.unmatched == Unmatched::kKept) {
      at.Fail("only the side nearer the first table, ", name(root), ", can be kept");
    }
    tree.push_back(join);
    loose.erase(next);
  }
  return tree;
}

}  // namespace fanjoin
