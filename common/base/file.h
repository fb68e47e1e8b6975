#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "common/base/status.h"

namespace fanjoin {

// "cannot <action> <path>: <errno in words>". A missing file is kNotFound.
absl::Status SystemError(absl::string_view action, const std::filesystem::path& path);

// Owns a file descriptor.
class File {
 public:
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags,
                                   mode_t mode = 0666);
  // A private temporary file that no folder lists. Its path works in this process, while it is
  // open.
  static absl::StatusOr<File> CreateNameless();

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  absl::Status Write(absl::string_view bytes) const;
  absl::Status Sync() const;
  // A network file system may report a failed write only now.
  absl::Status Close();

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  File(int descriptor, std::filesystem::path path)
      : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  std::filesystem::path path_;
};

// Takes a stream's bytes, a block at a time. An error ends the stream.
using BlockReader = absl::FunctionRef<absl::Status(absl::string_view)>;

absl::Status ReadBlocks(const std::filesystem::path& path, BlockReader read);
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t limit);
absl::StatusOr<std::string> ChecksumOfBlocks(absl::FunctionRef<absl::Status(BlockReader)> stream);
absl::StatusOr<std::string> ChecksumOfFile(const std::filesystem::path& path);

// `flags` is O_EXCL to keep an existing file, or O_TRUNC to replace it.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view bytes, int flags,
                       mode_t mode = 0666);
absl::Status CreateFolders(const std::filesystem::path& path);
std::filesystem::path TemporaryFolder();

}  // namespace fanjoin
