#pragma once

#include <string>

#include "common/base/status.h"

namespace fanjoin {

struct Url {
  bool tls = false;
  std::string host;
  std::string port;
  std::string authority;  // For the Host header.
  std::string target;     // The path and the query, encoded.

  std::string Origin() const { return (tls ? "https://" : "http://") + authority; }
};

// Takes http and https, without a user or password. `text` may be relative to `base`.
absl::StatusOr<Url> ParseUrl(const std::string& text, const Url* base = nullptr);

// Leaves only letters, digits and `-._~` as they are.
std::string PercentEncoded(absl::string_view text);

}  // namespace fanjoin
