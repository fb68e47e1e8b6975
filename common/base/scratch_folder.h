#pragma once

#include <filesystem>
#include <memory>

#include "common/base/file.h"

namespace fanjoin {

// A private temporary folder. It is removed with this object; if the process is killed first, by
// the next process that makes one.
class ScratchFolder {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchFolder>> Create();
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  ScratchFolder(std::filesystem::path path, File lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::filesystem::path path_;
  File lock_;
};

}  // namespace fanjoin
