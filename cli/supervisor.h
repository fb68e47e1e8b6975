#pragma once

#include <memory>

#include "absl/time/clock.h"
#include "cli/load.h"
#include "coordinator/coordinator.h"
#include "coordinator/page_server.h"

namespace fanjoin {

// What `run` and `coordinator` share: all of a run but how its workers are reached.
class Supervisor {
 public:
  explicit Supervisor(const Options& options) : options_(options), loader_(options) {}

  // Loads the job and claims OUT.
  absl::Status Start(Policy policy);

  // Shows progress until the run ends or `stop` is requested, and then says how it went.
  absl::Status Finish(const std::stop_token& stop);

  const JobLoader& loader() const { return loader_; }
  Store& store() { return *store_; }
  Coordinator& coordinator() { return *coordinator_; }

 private:
  absl::Status ServePage();
  absl::Status CheckRoom();
  std::string Summary(const proto::RunStatus& status) const;
  std::string Failures(const proto::RunStatus& status) const;
  std::string RerunCommand() const;

  const Options& options_;
  const absl::Time started_ = absl::Now();
  JobLoader loader_;
  proto::Manifest description_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Coordinator> coordinator_;
  std::atomic<bool> is_running_ = false;
  std::unique_ptr<PageServer> page_;
};

}  // namespace fanjoin
