#pragma once

#include <filesystem>
#include <memory>

#include "common/store/store.h"

namespace fanjoin {

// A store on a file system. It publishes by write, sync and rename, from the session's own folder,
// so removing that folder shuts out the session's attempts wherever they run.
absl::StatusOr<std::unique_ptr<Store>> OpenFolderStore(const std::filesystem::path& root);

}  // namespace fanjoin
