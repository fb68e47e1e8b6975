#include "worker/slice_cache.h"

namespace fanjoin {
namespace {

int64_t CostOf(const EncodedSlice& slice) {
  constexpr int64_t kBookkeeping = 256;
  return static_cast<int64_t>(slice.bytes.capacity()) + kBookkeeping;
}

}  // namespace

std::shared_ptr<const EncodedSlice> SliceCache::Find(const std::string& identity) {
  const std::lock_guard lock(mutex_);
  const auto found = by_identity_.find(identity);
  if (found == by_identity_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->second;
}

void SliceCache::Insert(const std::string& identity, std::shared_ptr<const EncodedSlice> slice) {
  const std::lock_guard lock(mutex_);
  if (by_identity_.contains(identity)) return;
  room_ -= CostOf(*slice);
  by_identity_[identity] = entries_.emplace(entries_.begin(), identity, std::move(slice));
  while (room_ < 0) {
    room_ += CostOf(*entries_.back().second);
    by_identity_.erase(entries_.back().first);
    entries_.pop_back();
  }
}

}  // namespace fanjoin
