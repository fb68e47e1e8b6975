// What the build puts into the binary. cmake/built_in.cmake writes the definitions.
#pragma once

#include <map>
#include <string>

namespace fanjoin {

// The version, and a hash of the sources. Two binaries with the same name write the same bytes.
const char* BuildName();

// The text of each embedded file, by its path in the repository.
std::map<std::string, const char*> BuiltInFiles();

}  // namespace fanjoin
