#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/fleet/client.h"
#include "common/store/records.h"

namespace fanjoin {
namespace {

absl::StatusOr<proto::RunStatus> AskCoordinator(const Options& options) {
  if (options.address.empty()) return Refusal("give an OUT to read, or --coordinator HOST:PORT");
  ASSIGN_OR_RETURN(const FleetClient client,
                   FleetClient::Connect(options.address, options.credentials));
  return client.GetStatus();
}

absl::StatusOr<proto::RunStatus> ReadOutput(const std::string& out) {
  ASSIGN_OR_RETURN(const auto store, OpenStore(out));
  proto::RunStatus status;
  const auto count = [&](const auto& file) {
    status.set_files_done(status.files_done() + 1);
    status.set_json_bytes(status.json_bytes() + file.json_bytes());
    status.set_stored_bytes(status.stored_bytes() + file.stored_bytes());
  };
  const absl::StatusOr<proto::Manifest> manifest = ReadManifest(*store);
  if (manifest.ok()) {
    status.set_job(manifest->job());
    status.set_files(manifest->files_size());
    for (const proto::ManifestFile& file : manifest->files()) count(file);
  } else {
    if (!absl::IsNotFound(manifest.status())) return manifest.status();
    const absl::StatusOr<proto::RunRecord> run = ReadRunRecord(*store);
    if (absl::IsNotFound(run.status())) return Refusal(out, " holds no output of fanjoin");
    RETURN_IF_ERROR(run.status());
    ASSIGN_OR_RETURN(const auto records, ReadSegments(*store, run->generation()));
    status.set_job(run->job());
    status.set_files(run->files_size());
    for (const auto& [id, record] : records) count(record);
  }
  status.set_state(manifest.ok() ? "complete" : "incomplete");
  status.set_fraction_done(status.files() == 0 ? 1
                                               : static_cast<double>(status.files_done()) /
                                                     static_cast<double>(status.files()));
  return status;
}

std::string Format(const proto::RunStatus& status) {
  std::string text =
      absl::StrFormat("%s: %s, %d%%: %s\n", status.job(), status.state(),
                      static_cast<int>(100 * status.fraction_done()), ProgressText(status));
  for (const proto::WorkerStatus& worker : status.workers()) {
    absl::StrAppendFormat(&text, "worker %s: %s, %s held, %s done%s\n", worker.name(),
                          Counted(worker.threads(), "thread"), Counted(worker.holding(), "file"),
                          FormatCount(worker.files_done()),
                          worker.set_aside() ? ", set aside" : "");
  }
  for (const proto::FailureStatus& failure : status.failures()) {
    absl::StrAppendFormat(&text, "%s: %s (bucket %s): %s\n",
                          failure.given_up() ? "given up" : "to be retried", failure.file(),
                          failure.id(), *failure.errors().rbegin());
  }
  return text;
}

}  // namespace

absl::Status StatusCommand(const Options& options) {
  ASSIGN_OR_RETURN(const proto::RunStatus status,
                   options.out.empty() ? AskCoordinator(options) : ReadOutput(options.out));
  Print(options.json ? ToJson(status) : Format(status));
  return absl::OkStatus();
}

}  // namespace fanjoin
