#include "common/base/hash.h"

#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>  // The same functions, on the widest vectors that the processor has.
#endif

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace fanjoin {
namespace {

std::string ToHex(XXH128_hash_t hash) {
  return absl::StrFormat("%016x%016x", hash.high64, hash.low64);
}

}  // namespace

uint64_t StableHash(absl::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Checksum::Checksum()
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  XXH3_128bits_reset(state_.get());
}

void Checksum::Add(absl::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

void Checksum::AddField(absl::string_view field) {
  Add(absl::StrCat(field.size(), ":"));
  Add(field);
}

std::string Checksum::Hex() const { return ToHex(XXH3_128bits_digest(state_.get())); }

std::string Checksum::Of(absl::string_view bytes) {
  return ToHex(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string RandomHex(size_t bytes) {
  std::random_device source("/dev/urandom");
  std::string hex;
  while (hex.size() < 2 * bytes) absl::StrAppendFormat(&hex, "%02x", source() & 0xff);
  return hex;
}

}  // namespace fanjoin
