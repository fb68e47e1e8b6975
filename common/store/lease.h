#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "common/store/store.h"

namespace fanjoin {

// A shard's lock on a store that has no locks: an object that its holder keeps rewriting.
//
// A starter writes its own, and then watches any rival's. One that changes is alive, and OUT is
// busy. One that stays the same for the length of a lease is dead, and is removed. So no two clocks
// are ever compared.
class Lease {
 public:
  static absl::StatusOr<std::unique_ptr<Lease>> Take(Store& store, Shard shard);
  static std::string NameOf(const std::string& session);
  ~Lease();

  const std::string& session() const { return session_; }
  // Another starter took its holder for dead.
  bool lost() const { return lost_; }

 private:
  Lease(Store& store, Shard shard) : store_(store), session_(NewSession(shard)) {}
  absl::Status OutwaitRivals(Shard shard);
  void Renew(const std::stop_token& stop);

  Store& store_;
  const std::string session_;
  std::atomic<bool> lost_ = false;
  std::jthread renewer_;
};

}  // namespace fanjoin
