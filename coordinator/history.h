#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace fanjoin {

// One attempt, for the timeline.
struct Span {
  enum class Outcome { kRunning, kDone, kFailed, kLost, kCalledOff };

  uint64_t file = 0;
  const std::string* worker = nullptr;
  absl::Time start;
  absl::Time end;
  Outcome outcome = Outcome::kRunning;
  bool repeat = false;  // A retry, or a copy of a straggler.
};

// The latest attempts, in bounded memory. Those worth a look are not pushed out by the ordinary
// ones.
class History {
 public:
  void Add(const Span& span) {
    constexpr size_t kKept = 500;
    const bool wrong =
        span.outcome == Span::Outcome::kFailed || span.outcome == Span::Outcome::kLost;
    std::deque<Span>& kind = kinds_[wrong ? 2 : span.repeat ? 1 : 0];
    if (kind.size() == kKept) kind.pop_front();
    kind.push_back(span);
  }

  std::vector<Span> spans() const {
    std::vector<Span> all;
    for (const std::deque<Span>& kind : kinds_) all.insert(all.end(), kind.begin(), kind.end());
    return all;
  }

 private:
  std::array<std::deque<Span>, 3> kinds_;
};

}  // namespace fanjoin
