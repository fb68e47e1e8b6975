#include "common/base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "common/base/hash.h"
#include "common/base/machine.h"
#include "common/base/text.h"

namespace fanjoin {

absl::Status SystemError(absl::string_view action, const std::filesystem::path& path) {
  const int error = errno;
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          absl::StrCat("cannot ", action, " ", path.string(), ": ",
                       std::generic_category().message(error))};
}

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags, mode_t mode) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) return SystemError((flags & O_CREAT) != 0 ? "create" : "open", path);
  return File(descriptor, path);
}

absl::StatusOr<File> File::CreateNameless() {
  const std::filesystem::path path = TemporaryFolder() / ("fanjoin-" + RandomHex(8));
  ASSIGN_OR_RETURN(File file, Open(path, O_RDWR | O_CREAT | O_EXCL, 0600));
  unlink(path.c_str());
  file.path_ = absl::StrCat("/proc/self/fd/", file.descriptor_);
  return file;
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Write(absl::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return SystemError("write", path_);
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : SystemError("sync", path_);
}

absl::Status File::Close() {
  return close(std::exchange(descriptor_, -1)) == 0 ? absl::OkStatus()
                                                    : SystemError("write", path_);
}

absl::Status ReadBlocks(const std::filesystem::path& path, BlockReader read_block) {
  constexpr size_t kBlock = 256 << 10;
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  const auto block = std::make_unique_for_overwrite<char[]>(kBlock);
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.descriptor(), block.get(), kBlock));
    if (size <= 0) return size == 0 ? absl::OkStatus() : SystemError("read", path);
    RETURN_IF_ERROR(read_block({block.get(), static_cast<size_t>(size)}));
  }
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t limit) {
  std::string bytes;
  RETURN_IF_ERROR(ReadBlocks(path, [&](absl::string_view block) {
    absl::StrAppend(&bytes, block);
    if (bytes.size() <= limit) return absl::OkStatus();
    return Refusal(path.string(), " is over the limit of ", FormatBytes(limit));
  }));
  return bytes;
}

absl::StatusOr<std::string> ChecksumOfBlocks(absl::FunctionRef<absl::Status(BlockReader)> stream) {
  Checksum checksum;
  RETURN_IF_ERROR(stream([&](absl::string_view block) {
    checksum.Add(block);
    return absl::OkStatus();
  }));
  return checksum.Hex();
}

absl::StatusOr<std::string> ChecksumOfFile(const std::filesystem::path& path) {
  return ChecksumOfBlocks([&](BlockReader read) { return ReadBlocks(path, read); });
}

absl::Status WriteFile(const std::filesystem::path& path, absl::string_view bytes, int flags,
                       mode_t mode) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT | flags, mode));
  return file.Write(bytes);
}

absl::Status CreateFolders(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return Failure("cannot create ", path.string(), ": ", error.message());
  return absl::OkStatus();
}

std::filesystem::path TemporaryFolder() {
  return Environment("TMPDIR").empty() ? "/tmp" : Environment("TMPDIR");
}

}  // namespace fanjoin
