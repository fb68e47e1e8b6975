#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <queue>

namespace fanjoin {

// The tasks that wait for a worker, hashed to partitions, and largest first in each.
class Backlog {
 public:
  static constexpr size_t kPartitions = 256;

  void Push(uint32_t task, uint64_t file_id, uint64_t estimate);

  // The largest task in the partitions of worker `rank` of `workers`, or else in any.
  std::optional<uint32_t> Pop(size_t rank, size_t workers);

  size_t size() const { return size_; }

 private:
  size_t Largest(size_t first, size_t step) const;

  std::array<std::priority_queue<std::pair<uint64_t, uint32_t>>, kPartitions> partitions_;
  std::array<uint64_t, kPartitions> largest_{};  // One more than the top estimate; 0 when empty.
  size_t size_ = 0;
};

}  // namespace fanjoin
