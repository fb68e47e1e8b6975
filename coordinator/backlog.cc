#include "coordinator/backlog.h"

namespace fanjoin {

void Backlog::Push(uint32_t task, uint64_t file_id, uint64_t estimate) {
  // Shards go by the ID's remainder, so the partition takes other bits.
  const size_t partition = (file_id >> 32) % kPartitions;
  partitions_[partition].emplace(estimate + 1, task);
  largest_[partition] = partitions_[partition].top().first;
  ++size_;
}

size_t Backlog::Largest(size_t first, size_t step) const {
  size_t best = first;
  for (size_t partition = first; partition < kPartitions; partition += step) {
    if (largest_[partition] > largest_[best]) best = partition;
  }
  return best;
}

std::optional<uint32_t> Backlog::Pop(size_t rank, size_t workers) {
  if (size_ == 0) return std::nullopt;
  size_t best = Largest(rank % kPartitions, workers);
  if (largest_[best] == 0) best = Largest(0, 1);
  auto& partition = partitions_[best];
  const uint32_t task = partition.top().second;
  partition.pop();
  largest_[best] = partition.empty() ? 0 : partition.top().first;
  --size_;
  return task;
}

}  // namespace fanjoin
