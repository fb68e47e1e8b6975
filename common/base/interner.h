#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace fanjoin {

// Keeps one copy of each distinct text, and numbers them from 0 in order of arrival. The copies
// stay where they are until the interner is destroyed, even if it is moved.
class Interner {
 public:
  // So many bytes may be read past the end of a copy.
  static constexpr size_t kPadding = 64;

  uint32_t Add(absl::string_view text) {
    // Exports repeat a value down many rows.
    if (last_ < texts_.size() && texts_[last_] == text) return last_;
    const auto entry = numbers_.lazy_emplace(text, [&](const auto& construct) {
      construct(Copy(text), static_cast<uint32_t>(texts_.size()));
    });
    if (entry->second == texts_.size()) texts_.push_back(entry->first);
    return last_ = entry->second;
  }

  const std::vector<absl::string_view>& texts() const { return texts_; }
  size_t bytes() const { return bytes_; }

 private:
  absl::string_view Copy(absl::string_view text) {
    if (text.size() + kPadding > room_) {
      room_ = text.size() + kPadding + bytes_ / 4 + 1024;
      bytes_ += room_;
      free_ = blocks_.emplace_back(std::make_unique<char[]>(room_)).get();
    }
    const absl::string_view copy(free_, text.size());
    free_ += text.copy(free_, text.size());
    room_ -= text.size();
    return copy;
  }

  absl::flat_hash_map<absl::string_view, uint32_t> numbers_;
  std::vector<absl::string_view> texts_;
  uint32_t last_ = 0;
  std::vector<std::unique_ptr<char[]>> blocks_;
  char* free_ = nullptr;
  size_t room_ = 0;
  size_t bytes_ = 0;
};

}  // namespace fanjoin
