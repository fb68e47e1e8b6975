#include "cli/commands.h"
#include "cli/console.h"
#include "common/fleet/client.h"

namespace fanjoin {

absl::Status CancelCommand(const Options& options) {
  ASSIGN_OR_RETURN(const FleetClient client,
                   FleetClient::Connect(options.address, options.credentials));
  RETURN_IF_ERROR(client.Cancel());
  Print("cancelled; the coordinator's own command continues the run");
  return absl::OkStatus();
}

}  // namespace fanjoin
