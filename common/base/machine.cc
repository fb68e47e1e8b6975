#include "common/base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace fanjoin {
namespace {

namespace fs = std::filesystem;

// The folders of this process's control groups and of their ancestors, in cgroup v1 and v2.
std::vector<fs::path> ControlGroups(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    fs::path folder = root / "sys/fs/cgroup" / fields[1];
    folders.push_back(folder);
    for (const fs::path& name : fs::path(fields[2]).relative_path()) {
      folders.push_back(folder /= name);
    }
  }
  return folders;
}

// Zero for a missing file, and for the words and negative numbers that mean "no limit".
int64_t ReadLimit(const fs::path& file, int field = 0) {
  std::ifstream text(file);
  int64_t limit = 0;
  for (int i = 0; i <= field; ++i) text >> limit;
  return text ? std::max<int64_t>(limit, 0) : 0;
}

}  // namespace

int UsableCores(const fs::path& root) {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& group : ControlGroups(root)) {
    const int64_t quota = ReadLimit(group / "cpu.max") + ReadLimit(group / "cpu.cfs_quota_us");
    const int64_t period = ReadLimit(group / "cpu.max", 1) + ReadLimit(group / "cpu.cfs_period_us");
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(cores);
}

uint64_t UsableMemory(const fs::path& root) {
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : ControlGroups(root)) {
    const uint64_t limit =
        ReadLimit(group / "memory.max") + ReadLimit(group / "memory.limit_in_bytes");
    if (limit > 0) bytes = std::min(bytes, limit);
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

uint64_t PeakMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * uint64_t{1024};
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string Environment(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value == nullptr ? "" : value;
}

fs::path UserFolder(const char* variable, const char* usual) {
  if (Environment(variable).starts_with('/')) return fs::path(Environment(variable)) / "fanjoin";
  return fs::path("/") / Environment("HOME") / usual / "fanjoin";
}

}  // namespace fanjoin
