#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "absl/strings/string_view.h"
#include "common/document/fragment.h"
#include "worker/deflate/block.h"

namespace fanjoin {

// A walker's sink that gathers JSON, and hints of where its phrases start, into blocks small enough
// to stay in cache. Where the blocks end depends on the text alone.
class TextBuffer {
 public:
  static constexpr size_t kBlock = 128 << 10;

  // Takes each block, and returns whether it wants more.
  using Consumer = std::function<bool(const Block&)>;

  // Without `for_deflate`, blocks come with no history before them.
  void Begin(bool for_deflate, Consumer consumer);
  void End() { Flush(/*last=*/true); }

  void Char(char c) { *next_++ = c; }
  void Fixed(absl::string_view text);
  void Varying(absl::string_view text) {
    if (text.size() > FragmentBuilder::kLongestPiece) return AppendLong(text);
    MakeRoom();
    next_ += text.copy(next_, text.size());
  }
  void Copy(const Fragment& fragment) {
    fragment.ForEachPiece([&](const Piece& piece, const char* own) {
      MakeRoom();
      char* const to = next_;
      Hint* const hint = next_hint_;
      *hint = {Offset(to), piece.phrase_size, piece.phrase_tag, piece.piece_tag};
      next_hint_ = hint + (piece.phrase_size >= kShortestHinted);
      next_ = CopyInSteps<16>(own, piece.own_size,
                              CopyInSteps<64>(piece.phrase, piece.phrase_size, to));
    });
  }
  bool full() {
    MakeRoom();
    return refused_;
  }

 private:
  static constexpr size_t kShortestHinted = 4;
  static constexpr size_t kCapacity = kBlock + 2 * FragmentBuilder::kLongestPiece;

  // Reads and writes up to a step too much, which is far quicker than stopping exactly.
  template <size_t kStep>
  static char* CopyInSteps(const char* from, size_t size, char* to) {
    static_assert(kStep <= Interner::kPadding);
    size_t done = 0;
    do {
      std::memcpy(to + done, from + done, kStep);
    } while ((done += kStep) < size);
    return to + size;
  }

  uint32_t Offset(const char* at) const { return at - begin_; }

  // Afterwards, a piece and the punctuation that can follow it will fit.
  void MakeRoom() {
    if (next_ >= limit_) Flush(/*last=*/false);
  }
  void AppendLong(absl::string_view text);
  void Flush(bool last);

  std::vector<char> bytes_ = std::vector<char>(Block::kSlack + kWindow + kCapacity + Block::kSlack);
  char* const begin_ = bytes_.data() + Block::kSlack + kWindow;
  char* const limit_ = begin_ + kBlock;
  char* next_ = begin_;
  std::vector<Hint> hints_ = std::vector<Hint>(kCapacity / kShortestHinted);
  Hint* next_hint_ = hints_.data();
  bool for_deflate_ = false;
  Consumer consumer_;
  bool refused_ = false;
};

}  // namespace fanjoin
