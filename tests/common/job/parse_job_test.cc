#include "common/job/parse_job.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/job/recipes.h"
#include "tests/support/job_folder.h"

namespace fanjoin {
namespace {

using testing::HasSubstr;

std::string ErrorOf(const std::string& text,
                    const std::map<std::string, std::string>& parameters = {}) {
  return std::string(ParseJob({"job.yaml", text, parameters}).status().message());
}

constexpr const char* kTables = "tables: {a: {file: a.csv}, b: {file: b.csv}, c: {file: c.csv}}\n";

std::string WithDocument(const std::string& document) {
  return absl::StrCat(kTables, "outputs: {o: {bucket: [], file: o.json, document: ", document,
                      "}}");
}

TEST(ParseJob, NamesTheLineAndTheNearestName) {
  EXPECT_EQ(ErrorOf("tables:\n  a:\n    fiel: a.csv\n"),
            "job.yaml:3: unknown key \"fiel\"; the nearest is \"file\"");
  EXPECT_THAT(ErrorOf(WithDocument("[bb.x]")),
              HasSubstr("job.yaml:2: unknown table \"bb\"; the nearest is \"b\""));
  EXPECT_THAT(ErrorOf(WithDocument("{x: hello}")), HasSubstr("{$text: \"hello\"}"));
  EXPECT_THAT(ErrorOf(WithDocument("[{x: a.x, y: b.y}]")),
              HasSubstr("no join leads from a to b.y"));
}

TEST(ParseJob, ShowsANewcomerWhatToWrite) {
  EXPECT_THAT(ErrorOf("tables: {a: a.csv}"), HasSubstr("such as {file: ...}"));
  EXPECT_THAT(ErrorOf("tables: {a: {file: a.csv, columns: {x: {type: float}}}}"),
              HasSubstr("the choices are text, integer, decimal"));
  EXPECT_THAT(ErrorOf("outputs:\n  o:\n    file: {a.x}.json\n"), HasSubstr("put quotes around"));
}

TEST(ParseJob, RefusesJoinsThatAreNoTree) {
  EXPECT_THAT(ErrorOf(absl::StrCat(kTables, "joins:\n- a.x = b.x\n- b.x = c.x\n- c.x = a.x\n")),
              HasSubstr("job.yaml:5: this join makes a cycle"));
  EXPECT_THAT(ErrorOf(absl::StrCat(kTables, "joins: [{on: a.x = b.x, unmatched: {b: kept}}]")),
              HasSubstr("only the side nearer"));
}

TEST(ParseJob, ListsEveryMissingParameterAtOnce) {
  const std::string error =
      ErrorOf(*RecipeText("cms-by-network"), {{"reporting_entity_name", "X"}});
  EXPECT_THAT(error, testing::AllOf(HasSubstr("--set reporting_entity_type="),
                                    HasSubstr("--set base_url=")));
}

TEST(ParseJob, RefusesAFileNameThatCouldLeaveOut) {
  for (const char* name : {"../o.json", "a/b.json", "_manifest.json", ".o"}) {
    EXPECT_THAT(
        ErrorOf(absl::StrCat(kTables, "outputs: {o: {bucket: [], document: 1, file: ", name, "}}")),
        HasSubstr("a file name"));
  }
}

TEST(ParseJob, RefusesWhatIsPastItsLimits) {
  std::string bomb = "a0: &a0 [x, x, x, x]\n";
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&bomb, "a", i, ": &a", i, absl::StrCat(" [*a", i - 1, ", *a", i - 1, "]\n"));
  }
  EXPECT_THAT(ErrorOf(bomb), HasSubstr("aliases expanded"));
  EXPECT_THAT(ErrorOf("a: &a [*a]"), HasSubstr("nests deeper"));
  EXPECT_THAT(ErrorOf(WithDocument(std::string(70, '[') + "a.x" + std::string(70, ']'))),
              HasSubstr("nests deeper"));
  EXPECT_THAT(ErrorOf(std::string(100'000, '[')), HasSubstr("nests deeper"));
  EXPECT_THAT(ErrorOf("format: 2\nnew_key: 1"), HasSubstr("format 1"));
}

TEST(Condition, KeepsTheRowsThatItSays) {
  const JobFolder folder(
      Files{{"t.csv", "id,n,m,day,tags\n1,5,5,2027-01-31,a|b\n2,10,3,2027-03-01,b\n3,,1,,\n"}});
  const auto kept = [&](const std::string& where) {
    return folder.Result(
        absl::StrCat(R"(
parameters: {start: {type: date, default: 2027-01-31}, period: {default: 1 month}}
tables:
  t:
    file: t.csv
    columns: {id: {type: integer}, n: {type: integer, optional: true}, m: {type: integer},
              day: {type: date, optional: true}, tags: {type: list, optional: true}}
    where: ")",
                     where, "\"\noutputs: {o: {bucket: [], file: o.json, document: [t.id]}}"));
  };
  EXPECT_EQ(kept("n < 10"), "[1]");
  EXPECT_EQ(kept("n != 5"), "[2,3]");
  EXPECT_EQ(kept("n > t.m"), "[2]");
  EXPECT_EQ(kept("n is empty"), "[3]");
  EXPECT_EQ(kept("id not in (1, 3) and n >= 10"), "[2]");
  EXPECT_EQ(kept("day <= $start + $period"), "[1]");
  EXPECT_EQ(kept("day = $start + $period + 1 day"), "[2]");
  EXPECT_EQ(kept("tags contains a"), "[1]");
  EXPECT_EQ(kept("tags matches 'b'"), "[2]");
  EXPECT_THAT(kept("n > m"), HasSubstr("write t.m for the column"));
}

}  // namespace
}  // namespace fanjoin
