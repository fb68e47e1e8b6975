#include "common/fleet/credentials.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "common/base/text.h"

namespace fanjoin {

absl::Status CredentialsCommand(const Options& options) {
  RETURN_IF_ERROR(CreateCredentials(options.out));
  Print(absl::StrCat(
      "Made token, tls.crt and tls.key. Pass --credentials ", ShellWord(options.out),
      " to the coordinator.\nWorkers, status, retry and cancel need a copy without tls.key."));
  return absl::OkStatus();
}

}  // namespace fanjoin
