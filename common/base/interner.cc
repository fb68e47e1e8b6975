#include "common/base/interner.h"

#include <array>

#define XXH_INLINE_ALL  // Most texts are so short that a call would double the cost.
#include <xxhash.h>

namespace fanjoin {

Interner::Entry Interner::Entry::Of(absl::string_view text) {
  return {text, static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()))};
}

uint32_t Interner::Add(const Entry& wanted) {
  const auto create = [&](const auto& construct) {
    const auto number = static_cast<uint32_t>(texts_.size());
    construct(Entry{texts_.emplace_back(Copy(wanted.text)), wanted.hash, number});
  };
  return entries_.lazy_emplace(wanted, create)->number;
}

[[gnu::flatten]] void Interner::AddAll(absl::Span<const absl::string_view> texts,
                                       std::vector<uint32_t>& numbers) {
  std::array<Entry, 32> ahead;
  while (!texts.empty()) {
    const size_t some = std::min(texts.size(), ahead.size());
    for (size_t i = 0; i < some; ++i) entries_.prefetch(ahead[i] = Entry::Of(texts[i]));
    for (size_t i = 0; i < some; ++i) numbers.push_back(Add(ahead[i]));
    texts.remove_prefix(some);
  }
}

absl::string_view Interner::Copy(absl::string_view text) {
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

}  // namespace fanjoin
