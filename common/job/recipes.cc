#include "common/job/recipes.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/built_in.h"

namespace fanjoin {
namespace {

std::string Expand(absl::string_view text, const std::string& indent) {
  std::string expanded;
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    absl::string_view rest = absl::StripLeadingAsciiWhitespace(line);
    const std::string deeper = indent + std::string(line.size() - rest.size(), ' ');
    if (!absl::ConsumePrefix(&rest, "#include ")) {
      absl::StrAppend(&expanded, line.empty() ? "" : indent, line, "\n");
      continue;
    }
    const std::vector<std::string> words = absl::StrSplit(rest, ' ');
    std::vector<std::pair<std::string, std::string>> replacements;
    for (size_t i = 1; i < words.size(); ++i) replacements.push_back(absl::StrSplit(words[i], '='));
    const char* shared = BuiltInFiles().at("recipes/shared/" + words.front() + ".yaml");
    expanded += Expand(absl::StrReplaceAll(shared, replacements), deeper);
  }
  return expanded;
}

}  // namespace

std::vector<std::string> RecipeNames() {
  std::vector<std::string> names;
  for (const auto& [name, text] : BuiltInFiles()) {
    const std::filesystem::path path = name;
    if (path.parent_path() == "recipes") names.push_back(path.stem());
  }
  return names;
}

std::optional<std::string> RecipeText(const std::string& name) {
  const auto files = BuiltInFiles();
  const auto found = files.find("recipes/" + name + ".yaml");
  if (found == files.end() || absl::StrContains(name, '/')) return std::nullopt;
  return Expand(found->second, "");
}

std::map<std::string, std::string> RecipeSamples(const std::string& name) {
  const std::string recipe = RecipeText(name).value_or("");
  std::map<std::string, std::string> samples;
  for (const auto& [file, text] : BuiltInFiles()) {
    const std::filesystem::path path = file;
    if (path.parent_path() == "recipes/samples" &&
        absl::StrContains(recipe, "file: " + path.filename().string())) {
      samples[path.filename()] = text;
    }
  }
  return samples;
}

}  // namespace fanjoin
