#include "common/base/machine.h"

#include <gtest/gtest.h>

#include "tests/support/job_folder.h"

namespace fanjoin {
namespace {

TEST(Machine, KeepsToTheLimitsOfAnEnclosingV2Group) {
  const JobFolder root({{"proc/self/cgroup", "0::/pod/app\n"},
                        {"sys/fs/cgroup/pod/cpu.max", "50000 100000\n"},
                        {"sys/fs/cgroup/pod/memory.max", "1000000\n"},
                        {"sys/fs/cgroup/pod/app/cpu.max", "max 100000\n"},
                        {"sys/fs/cgroup/pod/app/memory.max", "max\n"}});
  EXPECT_EQ(UsableCores(root.path()), 1);
  EXPECT_EQ(UsableMemory(root.path()), 1'000'000);
}

TEST(Machine, KeepsToTheLimitsOfAV1Container) {
  const JobFolder root({{"proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n"}});
  EXPECT_EQ(UsableCores(root.path()), 1);
  EXPECT_EQ(UsableMemory(root.path()), 2'000'000);
}

}  // namespace
}  // namespace fanjoin
