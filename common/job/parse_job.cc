#include "common/job/parse_job.h"

#include <re2/re2.h>
#include <yaml-cpp/depthguard.h>

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "common/base/spelling.h"
#include "common/base/text.h"
#include "common/job/file_name.h"
#include "common/job/parse_document.h"
#include "common/job/parse_joins.h"
#include "common/job/parse_table.h"

namespace fanjoin {
namespace {

constexpr int kFormatVersion = 1;

Parameter ParseParameter(const Job& job, const std::string& name, const Yaml& node,
                         std::string text) {
  for (const Forbidden& forbidden : job.forbidden) {
    if (RE2::PartialMatch(text, *forbidden.pattern)) node.Fail(name, ": ", forbidden.message);
  }
  const std::string subject = absl::StrCat(name, " ", Quoted(text), ": ");
  if (const Yaml remove = node["remove"]) {
    RE2::GlobalReplace(&text, *ParsePattern(remove, remove.Text()), "");
  }
  const Type type = ParseType(node);
  const absl::StatusOr<Value> value = ParseValue(type, text, {.decimal_mark = '.'});
  if (!value.ok()) node.Fail(subject, value.status().message());
  if (value->empty()) {
    if (!node["optional"].Flag()) node.Fail(subject, "must not be empty");
    return {type, *value};
  }
  const std::vector<std::string> allowed = ParseAllowed(node);
  if (!allowed.empty() && !absl::c_linear_search(allowed, value->text)) {
    node.Fail(subject, "must be one of: ", absl::StrJoin(allowed, " "));
  }
  if (const Yaml pattern = node["pattern"];
      pattern && !RE2::FullMatch(value->text, *ParsePattern(pattern, pattern.Text()))) {
    node.Fail(subject, node["message"].TextOr("must match " + pattern.Text()));
  }
  return {type, *value};
}

void ParseParameters(Scope& scope, const Yaml& node,
                     const std::map<std::string, std::string>& set) {
  const auto entries = node.Entries();
  std::vector<std::string> names;
  for (const auto& [name, parameter] : entries) names.push_back(name);
  for (const auto& [name, text] : set) node.Choose("parameter", name, names);
  std::string missing;
  for (const auto& [name, parameter] : entries) {
    CheckName(parameter, name);
    parameter.AllowKeys(
        {"type", "default", "optional", "help", "values", "pattern", "message", "remove"});
    if (set.contains(name) || parameter["default"] || parameter["optional"].Flag()) {
      const std::string text = set.contains(name) ? set.at(name) : parameter["default"].TextOr("");
      scope.Define(name, ParseParameter(scope.job(), name, parameter, text));
    } else {
      absl::StrAppend(&missing, "\n  --set ", name, "=...  ", parameter["help"].TextOr(""));
    }
  }
  if (!missing.empty()) node.Fail("the job needs these parameters:", missing);
}

Template ParseFileName(Scope& scope, const Yaml& node) {
  static const RE2 kName(R"([A-Za-z0-9][\w.-]*)");
  Template name = ParseTemplate(scope, node, FileNamePart);
  if (!RE2::FullMatch(absl::StrJoin(name.texts, "x"), kName)) {
    node.Fail(
        "a file name starts with a letter or a digit, and holds only those, `.`, `_` and `-`");
  }
  return name;
}

size_t ParseSplit(const Yaml& node, const Shape& document) {
  std::vector<std::string> keys;
  for (const Shape& member : document.children) keys.push_back(member.key);
  const size_t index = node.Choose("top-level key", node.Text(), keys);
  const Shape& array = document.children[index];
  if (document.kind != Shape::Kind::kObject || array.kind != Shape::Kind::kArray) {
    node.Fail("`split` names a top-level array");
  }
  const std::vector<ColumnRef> columns = ElementColumns(array);
  const auto elsewhere = [&](ColumnRef column) { return column.table != columns.front().table; };
  if (columns.empty() || std::ranges::any_of(columns, elsewhere) || !array.where.empty()) {
    node.Fail("the array to split must take its direct columns from one table, and have no $where");
  }
  return index;
}

// Lets later outputs join this one's files.
void AddListing(Job& job, const OutputSpec& output) {
  TableSpec listing{.name = output.name,
                    .columns = {{.name = "file"}, {.name = "part", .type = Type::kInteger}},
                    .lists_output = static_cast<int>(job.outputs.size())};
  for (const ColumnRef key : output.bucket) {
    listing.columns.push_back({.name = job.column(key).name, .type = job.column(key).type});
  }
  job.tables.push_back(std::move(listing));
}

void ParseOutput(Scope& scope, const std::string& name, const Yaml& node,
                 const std::vector<Join>& shared_joins) {
  CheckName(node, name);
  node.AllowKeys(
      {"bucket", "file", "document", "joins", "split", "if_present", "notice_elements_over"});
  Job& job = scope.job();
  OutputSpec output{.name = name,
                    .joins = node["joins"] ? ParseJoins(scope, node["joins"]) : shared_joins};
  scope.TakeMentions();
  output.bucket = scope.FindColumns(node.Required("bucket"));
  output.file = ParseFileName(scope, node.Required("file"));
  output.document = ParseDocument(scope, node.Required("document"));
  if (const Yaml split = node["split"]) output.split = ParseSplit(split, output.document);
  if (const Yaml table = node["if_present"]) {
    output.if_present = scope.FindTable(table, table.Text());
  }
  output.notice_elements_over = scope.Count(node["notice_elements_over"], 0);

  const std::map<ColumnRef, int> mentions = scope.TakeMentions();
  if (!output.joins.empty()) {
    output.root = output.joins.front().parent.table;
  } else if (!mentions.empty()) {
    output.root = mentions.begin()->first.table;
  }
  const std::vector<int> tables = output.Tables();
  for (const auto& [column, line] : mentions) {
    if (absl::c_linear_search(tables, column.table)) continue;
    throw JobError{line, absl::StrCat("no join leads from ", job.tables[output.root].name, " to ",
                                      job.NameOf(column))};
  }
  output.is_index = std::ranges::any_of(
      tables, [&](int table) { return job.tables[table].lists_output.has_value(); });
  AddListing(job, output);
  job.outputs.push_back(std::move(output));
}

void Parse(const JobSource& source, Job& job) {
  const Yaml root = Yaml::Parse(source.text);
  Scope scope(job);
  if (scope.Count(root["format"], kFormatVersion) != kFormatVersion) {
    root["format"].Fail("this release reads job files of format ", kFormatVersion);
  }
  root.AllowKeys({"format", "name", "parameters", "forbid", "tables", "joins", "outputs"});
  job.canonical = root.Canonical();
  for (const Yaml& entry : root["forbid"].List()) {
    entry.AllowKeys({"pattern", "message"});
    job.forbidden.push_back({ParsePattern(entry, entry.Required("pattern").Text()),
                             entry["message"].TextOr("holds text that the job forbids")});
  }
  ParseParameters(scope, root["parameters"], source.parameters);
  for (const auto& [name, table] : root.Required("tables").Entries()) {
    ParseTable(scope, name, table);
  }
  if (job.tables.empty()) root.Fail("a job needs a table");
  const std::vector<Join> joins = ParseJoins(scope, root["joins"]);
  std::vector<std::string> names;
  for (const auto& [name, output] : root.Required("outputs").Entries()) {
    ParseOutput(scope, name, output, joins);
    names.push_back(name);
  }
  if (names.empty()) root.Fail("a job needs an output");
  job.name = root["name"].TextOr(absl::StrJoin(names, "+"));
}

}  // namespace

absl::StatusOr<Job> ParseJob(const JobSource& source) {
  Job job{.file = source.file};
  try {
    Parse(source, job);
  } catch (const JobError& error) {
    return Refusal(source.file, ":", error.line, ": ", error.message);
  } catch (const YAML::DeepRecursion& error) {
    return Refusal(source.file, ":", error.mark.line + 1, ": the job nests deeper than the limit");
  } catch (const YAML::Exception& error) {
    return Refusal(source.file, ":", error.mark.line + 1, ": not valid YAML: ", error.msg,
                   "; check the indentation, and put quotes around text that has { [ # or :");
  }
  return job;
}

}  // namespace fanjoin
