// The job files that are built into the binary.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fanjoin {

std::vector<std::string> RecipeNames();

// A recipe as a plain job file. In the sources, a line `#include NAME WORD=other ...` stands for
// recipes/shared/NAME.yaml, at that line's indentation and with those words replaced.
std::optional<std::string> RecipeText(const std::string& name);

// The sample inputs of a recipe, by file name.
std::map<std::string, std::string> RecipeSamples(const std::string& name);

}  // namespace fanjoin
