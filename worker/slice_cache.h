#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"

namespace fanjoin {

// A slice as it is stored: deflated for a gzip file, and otherwise plain.
struct EncodedSlice {
  std::string bytes;
  uint64_t json_bytes = 0;
  uint32_t crc = 0;  // Of the JSON, for gzip.
};

// Keeps the most recently used slices, up to a bound. Thread-safe.
class SliceCache {
 public:
  explicit SliceCache(size_t bound) : room_(static_cast<int64_t>(bound)) {}

  std::shared_ptr<const EncodedSlice> Find(const std::string& identity);
  void Insert(const std::string& identity, std::shared_ptr<const EncodedSlice> slice);

 private:
  using Entry = std::pair<std::string, std::shared_ptr<const EncodedSlice>>;

  std::mutex mutex_;
  int64_t room_;
  std::list<Entry> entries_;  // The latest first.
  absl::flat_hash_map<std::string, std::list<Entry>::iterator> by_identity_;
};

}  // namespace fanjoin
