// Early returns for absl::Status, and the one convention about codes: kInvalidArgument means that
// the call, the job or the inputs are wrong. Any other code is a failure that a rerun may get past.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

#define FANJOIN_PASTE(a, b) a##b
#define FANJOIN_RESULT(line) FANJOIN_PASTE(result_, line)
#define ASSIGN_OR_RETURN(target, expression)                                    \
  auto FANJOIN_RESULT(__LINE__) = (expression);                                 \
  if (!FANJOIN_RESULT(__LINE__).ok()) return FANJOIN_RESULT(__LINE__).status(); \
  target = *std::move(FANJOIN_RESULT(__LINE__))

namespace fanjoin {

// The call, the job or the inputs are wrong.
template <typename... Text>
absl::Status Refusal(const Text&... text) {
  return absl::InvalidArgumentError(absl::StrCat(text...));
}

// Something failed while running.
template <typename... Text>
absl::Status Failure(const Text&... text) {
  return absl::UnavailableError(absl::StrCat(text...));
}

}  // namespace fanjoin
