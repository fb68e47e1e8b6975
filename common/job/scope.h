#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/job/job.h"
#include "common/job/yaml.h"

namespace fanjoin {

struct Parameter {
  Type type;
  Value value;
};

// Resolves the names in a job that is being read. Each `at` is the node to blame in an error.
class Scope {
 public:
  explicit Scope(Job& job) : job_(job) {}

  Job& job() { return job_; }
  void Define(const std::string& name, Parameter parameter);

  // `word` starts with `$`.
  const Parameter& FindParameter(const Yaml& at, const std::string& word) const;
  int FindTable(const Yaml& at, const std::string& name) const;

  // A column that its table has not declared is added, as text. With `table`, the name need not
  // start with a table's, and may not start with another's.
  ColumnRef FindColumn(const Yaml& at, const std::string& name, std::optional<int> table = {});
  std::vector<ColumnRef> FindColumns(const Yaml& names, std::optional<int> table = {});
  std::vector<int> FindColumnsOf(int table, const Yaml& names);
  bool NamesColumn(const std::string& word) const;  // Is it `table.something`?

  // The node's text, or the parameter's if it names one. An absent node gives nothing.
  std::string Setting(const Yaml& node) const;
  int64_t Count(const Yaml& node, int64_t fallback) const;

  // The columns found since the last call, each with its line.
  std::map<ColumnRef, int> TakeMentions() { return std::exchange(mentions_, {}); }

 private:
  Job& job_;
  std::map<std::string, Parameter> parameters_;
  std::map<ColumnRef, int> mentions_;
};

// Refuses a name that could not be told from what surrounds it in `table.column` or `$name`.
void CheckName(const Yaml& at, const std::string& name);

Pattern ParsePattern(const Yaml& at, const std::string& text);

// Reads a value that the job or the command line spells out, and blames `at` for a bad one.
Value ParseLiteral(const Yaml& at, Type type, const std::string& text);

}  // namespace fanjoin
