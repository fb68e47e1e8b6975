#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "common/store/store.h"
#include "proto/fleet.pb.h"

namespace fanjoin {

// Publishes finished drafts on a thread of its own, so that nobody renders slower for a sync or an
// upload. What gathers meanwhile goes as one batch. The scheduler's leases bound how much can.
class Publisher {
 public:
  using Report = std::function<void(std::vector<proto::Result>)>;

  Publisher(Store& store, Report report);

  // Drafts that still wait when the publisher is destroyed are dropped.
  void Add(Draft draft, proto::Result result);

 private:
  void Work(const std::stop_token& stop);

  Store& store_;
  Report report_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<Draft> drafts_;
  std::vector<proto::Result> results_;
  std::jthread thread_;
};

}  // namespace fanjoin
