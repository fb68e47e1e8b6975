#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace fanjoin {

// Keeps one copy of each distinct text, and numbers them from 0 in order of arrival. The copies
// stay where they are until the interner is destroyed, even if it is moved.
class Interner {
 public:
  // So many bytes may be read past the end of a copy.
  static constexpr size_t kPadding = 64;

  uint32_t Add(absl::string_view text) { return Add(Entry::Of(text)); }

  // Appends the texts' numbers. This is far quicker than one at a time, since their waits for
  // memory overlap.
  void AddAll(absl::Span<const absl::string_view> texts, std::vector<uint32_t>& numbers);

  // Frees what only adding needs. Nothing may be added afterwards.
  void Seal() { entries_ = decltype(entries_)(); }

  const std::vector<absl::string_view>& texts() const { return texts_; }
  size_t bytes() const { return bytes_; }

 private:
  // With its hash at hand, the table grows without reading the text.
  struct Entry {
    static Entry Of(absl::string_view text);
    bool operator==(const Entry& other) const { return text == other.text; }
    template <typename State>
    friend State AbslHashValue(State state, const Entry& entry) {
      return State::combine(std::move(state), entry.hash);
    }

    absl::string_view text;
    uint32_t hash = 0;
    uint32_t number = 0;
  };

  uint32_t Add(const Entry& wanted);
  absl::string_view Copy(absl::string_view text);

  absl::flat_hash_set<Entry> entries_;
  std::vector<absl::string_view> texts_;
  std::vector<std::unique_ptr<char[]>> blocks_;
  char* free_ = nullptr;
  size_t room_ = 0;
  size_t bytes_ = 0;
};

}  // namespace fanjoin
