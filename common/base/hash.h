// Hashes that are the same in every process and release, unlike absl::Hash.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"

struct XXH3_state_s;

namespace fanjoin {

uint64_t StableHash(absl::string_view bytes);

// XXH3-128 of a stream, in the hex digits that `xxhsum -H2` prints.
class Checksum {
 public:
  Checksum();
  void Add(absl::string_view bytes);
  // Adds the length too, so that no two lists of fields run together into the same bytes.
  void AddField(absl::string_view field);
  std::string Hex() const;

  static std::string Of(absl::string_view bytes);

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

// `bytes` unpredictable bytes, as hex digits.
std::string RandomHex(size_t bytes);

}  // namespace fanjoin
