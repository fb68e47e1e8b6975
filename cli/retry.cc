#include "cli/commands.h"
#include "cli/console.h"
#include "common/fleet/client.h"

namespace fanjoin {

absl::Status RetryCommand(const Options& options) {
  ASSIGN_OR_RETURN(const FleetClient client,
                   FleetClient::Connect(options.address, options.credentials));
  proto::RetryRequest request;
  request.mutable_files()->Add(options.only.begin(), options.only.end());
  ASSIGN_OR_RETURN(const proto::RetryReply reply, client.Retry(request));
  for (const std::string& file : reply.files()) Print(file + " will be written again");
  if (reply.files().empty()) Print("nothing to write again");
  return absl::OkStatus();
}

}  // namespace fanjoin
