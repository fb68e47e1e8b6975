#include "coordinator/metrics.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace fanjoin {

std::string FormatMetrics(const proto::RunStatus& status) {
  std::string text;
  // Gauges all, since a retry can take a file back out of those that are done.
  const auto gauge = [&](const char* name, const char* help, auto value) {
    absl::StrAppendFormat(
        &text, "# HELP fanjoin_%1$s %2$s\n# TYPE fanjoin_%1$s gauge\nfanjoin_%1$s %3$.16g\n", name,
        help, static_cast<double>(value));
  };
  gauge("files", "Files to write.", status.files());
  gauge("files_done", "Files that are published.", status.files_done());
  gauge("files_given_up", "Files that have used up their attempts.", status.files_given_up());
  gauge("json_bytes", "JSON written, before compression.", status.json_bytes());
  gauge("stored_bytes", "Size of the published files.", status.stored_bytes());
  gauge("progress_ratio", "Estimated share of the work that is done.", status.fraction_done());
  gauge("workers", "Workers that are alive.", status.workers_size());
  gauge("workers_set_aside", "Workers that fail every file.",
        std::ranges::count_if(status.workers(), &proto::WorkerStatus::set_aside));
  if (status.has_seconds_left()) {
    gauge("remaining_seconds", "Estimated time left.", status.seconds_left());
  }
  return text;
}

}  // namespace fanjoin
