#include <gtest/gtest.h>

#include <random>

#include "tests/support/deflate_round_trip.h"

namespace fanjoin {
namespace {

std::string Noise(size_t size, uint32_t seed) {
  std::mt19937 random(seed);
  std::string text(size, '\0');
  for (char& c : text) c = static_cast<char>(random());
  return text;
}

// The size of the stream, once zlib and the narrower processors have agreed with it.
size_t RoundTrip(const std::string& text, const std::vector<Hint>& hints,
                 size_t block_size = 1 << 18) {
  const std::string stream = DeflateWithHints(text, hints, block_size);
  EXPECT_TRUE(InflatesTo(stream, text));
  for (const LaneWidth lanes : {LaneWidth::kPlain, std::min(LaneWidth::kAvx2, WidestLanes())}) {
    EXPECT_TRUE(DeflateWithHints(text, hints, block_size, lanes) == stream);
  }
  return stream.size();
}

TEST(HintedDeflater, TakesNothingAndNoise) {
  RoundTrip("", {});
  RoundTrip("x", {{0, 1, 0, 0}});
  EXPECT_LT(RoundTrip(Noise(300'000, 1), {}), 303'000);
  // The codes are fitted to text that is nothing like what follows.
  RoundTrip(std::string(1 << 18, 'a') + Noise(300'000, 2), {});
}

TEST(HintedDeflater, MatchesUpToTheWindowsEdgeAndNoFurther) {
  for (const size_t block_size : {1000, 1 << 18}) {
    const auto size_at = [&](uint32_t distance) {
      const std::string phrase = Noise(200, 3);
      return RoundTrip(phrase + Noise(distance - 200, 4) + phrase,
                       {{0, 200, 1, 1}, {distance, 200, 1, 1}}, block_size);
    };
    EXPECT_LT(size_at(kWindow) + 150, size_at(kWindow + 1));
  }
}

TEST(HintedDeflater, MatchesAtEveryLength) {
  for (uint32_t length = 1; length < 800; ++length) {
    const std::string phrase = Noise(length, length);
    const auto size = static_cast<uint16_t>(length);
    const size_t alone = RoundTrip(phrase + "<>", {});
    EXPECT_LT(RoundTrip(phrase + "<" + phrase + ">", {{0, size, 1, 1}, {length + 1, size, 1, 1}}),
              alone + 40)
        << length;
  }
}

TEST(HintedDeflater, IsRightWhateverTheHintsSay) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    std::vector<Hint> hints;
    for (size_t n = random() % 2000; n > 0; --n) {
      const auto word = static_cast<uint16_t>(random() % 40);
      const auto tag = static_cast<uint16_t>(random() % 4 == 0 ? random() % 40 : word);
      hints.push_back({static_cast<uint32_t>(text.size()), static_cast<uint16_t>(random() % 300),
                       tag, static_cast<uint16_t>(random() % 99)});
      text += "\"" + Noise(size_t{word} * 7, word) + std::string(random() % 5, 'z');
    }
    SCOPED_TRACE(seed);
    RoundTrip(text, hints, 1 + random() % 70'000);
  }
}

}  // namespace
}  // namespace fanjoin
