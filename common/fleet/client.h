#pragma once

#include <memory>
#include <string>

#include "common/base/file.h"
#include "common/fleet/credentials.h"
#include "proto/fleet.pb.h"

namespace fanjoin {

// A connection to a coordinator. kUnavailable means that it did not answer, and may yet; any other
// error is its answer. Thread-safe.
class FleetClient {
 public:
  // `folder` has the credentials, or is empty on loopback. Nothing is sent until the first call.
  static absl::StatusOr<FleetClient> Connect(const std::string& address, const std::string& folder);

  absl::StatusOr<proto::JoinReply> Join(const std::string& build) const;
  absl::Status Fetch(const std::string& checksum, BlockReader read) const;
  absl::StatusOr<proto::SyncReply> Sync(const proto::SyncRequest& request) const;
  absl::StatusOr<proto::RunStatus> GetStatus() const;
  absl::StatusOr<proto::RetryReply> Retry(const proto::RetryRequest& request) const;
  absl::Status Cancel() const;

 private:
  struct Channel;
  std::shared_ptr<Channel> channel_;
};

// gRPC logs each failed connection; its errors reach the user through statuses instead.
void SilenceGrpc();

}  // namespace fanjoin
