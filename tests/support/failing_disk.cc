// Loaded with LD_PRELOAD, it makes the disk under $FAIL_UNDER fail. It counts the calls that
// create, write, sync and rename there, and fails those from number $FAIL_FROM to number $FAIL_TO.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

bool Fails(const std::string& path, int error) {
  static std::atomic<long> calls = 0;
  if (!path.starts_with(std::getenv("FAIL_UNDER"))) return false;
  const long call = ++calls;
  if (call < std::stol(std::getenv("FAIL_FROM")) || call > std::stol(std::getenv("FAIL_TO"))) {
    return false;
  }
  std::fputs("[fault]\n", stdout);
  errno = error;
  return true;
}

bool Fails(int descriptor, int error) {
  std::error_code ignored;
  return Fails(
      std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored), error);
}

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  if ((flags & O_CREAT) != 0 && Fails(path, ENOSPC)) return -1;
  return Real<int(const char*, int, ...)>("open")(path, flags, mode);
}

// A disk that fills up takes some of the bytes first.
ssize_t write(int descriptor, const void* bytes, size_t size) {
  const bool fails = Fails(descriptor, ENOSPC);
  const ssize_t written =
      Real<ssize_t(int, const void*, size_t)>("write")(descriptor, bytes, fails ? size / 2 : size);
  return fails ? -1 : written;
}

int fsync(int descriptor) {
  return Fails(descriptor, EIO) ? -1 : Real<int(int)>("fsync")(descriptor);
}

int syncfs(int descriptor) {
  return Fails(descriptor, EIO) ? -1 : Real<int(int)>("syncfs")(descriptor);
}

int rename(const char* from, const char* to) {
  return Fails(to, EIO) ? -1 : Real<int(const char*, const char*)>("rename")(from, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
