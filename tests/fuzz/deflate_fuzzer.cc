// zlib inflates any text, under any hints, to itself. The input is a program that writes the text,
// so that a few bytes can make long matches and far ones.
#include <cstdlib>

#include "tests/support/deflate_round_trip.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace fanjoin;
  if (size == 0) return 0;
  std::string text;
  std::vector<Hint> hints;
  for (size_t i = 1; i + 4 <= size && text.size() < 100'000; i += 4) {
    const size_t number = data[i + 1] << 8 | data[i + 2];
    if (data[i] % 4 == 0 || text.empty()) {
      text.append(reinterpret_cast<const char*>(data) + i + 1, 3);
    } else if (data[i] % 4 == 1) {
      text.append(number / 2 + 1, static_cast<char>(data[i + 3]));
    } else {
      hints.push_back({static_cast<uint32_t>(text.size()), data[i + 3],
                       static_cast<uint16_t>(data[i] / 32), static_cast<uint16_t>(data[i] / 4)});
      const size_t distance = number % text.size() + 1;
      for (int n = 0; n <= 3 * data[i + 3]; ++n) text += text[text.size() - distance];
    }
  }
  if (!InflatesTo(DeflateWithHints(text, hints, size_t{data[0]} * data[0] + 200), text)) {
    std::abort();
  }
  return 0;
}
