// Results go to stdout; progress and problems go to stderr.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "proto/fleet.pb.h"

namespace fanjoin {

// These add the newline, and are thread-safe.
void Print(absl::string_view result);
void Log(const std::string& line);

// On a terminal, redraws a bar. Otherwise, logs a line now and then.
void ShowProgress(double fraction, const std::string& text);
void ClearProgress();

// "120 of 200 files, 5.9 GB, 4.1 GB/s, 1.0 s left"
std::string ProgressText(const proto::RunStatus& status);

}  // namespace fanjoin
