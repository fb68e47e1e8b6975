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
  // Exports are often sorted, so a run of equal texts is looked up once.
  constexpr size_t kAtOnce = 64;
  std::array<Entry, kAtOnce> runs;
  std::array<uint8_t, kAtOnce> run_of_text{};
  while (!texts.empty()) {
    const size_t some = std::min(texts.size(), kAtOnce);
    size_t count = 0;
    for (size_t i = 0; i < some; ++i) {
      if (i == 0 || texts[i] != texts[i - 1]) {
        entries_.prefetch(runs[count++] = Entry::Of(texts[i]));
      }
      run_of_text[i] = count - 1;
    }
    for (size_t run = 0; run < count; ++run) runs[run].number = Add(runs[run]);
    for (size_t i = 0; i < some; ++i) numbers.push_back(runs[run_of_text[i]].number);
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
