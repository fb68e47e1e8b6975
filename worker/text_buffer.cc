#include "worker/text_buffer.h"

#include "common/base/hash.h"

namespace fanjoin {

void TextBuffer::Begin(bool for_deflate, Consumer consumer) {
  for_deflate_ = for_deflate;
  consumer_ = std::move(consumer);
  refused_ = false;
}

void TextBuffer::Fixed(absl::string_view text) {
  if (text.size() >= kShortestHinted && text.size() <= FragmentBuilder::kLongestPiece) {
    MakeRoom();
    const auto tag = static_cast<uint16_t>(StableHash(text));
    *next_hint_++ = {Offset(next_), static_cast<uint16_t>(text.size()), tag, tag};
  }
  Varying(text);
}

void TextBuffer::AppendLong(absl::string_view text) {
  for (size_t done = 0; done < text.size(); done += FragmentBuilder::kLongestPiece) {
    Varying(text.substr(done, FragmentBuilder::kLongestPiece));
  }
}

void TextBuffer::Flush(bool last) {
  refused_ = refused_ ||
             !consumer_({{begin_, Offset(next_)}, absl::MakeSpan(hints_.data(), next_hint_), last});
  if (for_deflate_ && !last) std::memcpy(begin_ - kWindow, next_ - kWindow, kWindow);
  next_ = begin_;
  next_hint_ = hints_.data();
}

}  // namespace fanjoin
