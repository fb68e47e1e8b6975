#include "common/store/lease.h"

#include "common/base/hash.h"
#include "common/base/stop.h"

namespace fanjoin {
namespace {

constexpr absl::Duration kRenewEvery = absl::Seconds(3);
constexpr absl::Duration kLength = absl::Seconds(15);

}  // namespace

std::string Lease::NameOf(const std::string& session) {
  return absl::StrCat(kStateFolder, "/leases/", session);
}

absl::StatusOr<std::unique_ptr<Lease>> Lease::Take(Store& store, Shard shard) {
  std::unique_ptr<Lease> lease(new Lease(store, shard));
  RETURN_IF_ERROR(store.Put(NameOf(lease->session_), RandomHex(8)));
  lease->renewer_ =
      std::jthread([self = lease.get()](const std::stop_token& stop) { self->Renew(stop); });
  RETURN_IF_ERROR(lease->OutwaitRivals(shard));
  return lease;
}

Lease::~Lease() {
  if (!renewer_.joinable()) return;
  renewer_ = {};
  store_.Delete(NameOf(session_)).IgnoreError();
}

absl::Status Lease::OutwaitRivals(Shard shard) {
  ASSIGN_OR_RETURN(const auto leases, store_.List(NameOf("")));
  std::map<std::string, std::string> rivals;  // What each held when it was first seen.
  for (const auto& [session, size] : leases) {
    if (session != session_ && Rivals(shard, session)) rivals[NameOf(session)] = "";
  }
  for (const absl::Time end = SteadyNow() + kLength; !rivals.empty();) {
    for (auto rival = rivals.begin(); rival != rivals.end();) {
      const absl::StatusOr<std::string> now = store_.Get(rival->first);
      if (!now.ok() && !absl::IsNotFound(now.status())) return now.status();
      if (now.ok() && rival->second.empty()) rival->second = *now;
      if (now.ok() && *now != rival->second) {
        return Failure("OUT is busy: another run or coordinator is writing there");
      }
      if (now.ok() && SteadyNow() > end) RETURN_IF_ERROR(store_.Delete(rival->first));
      rival = now.ok() ? std::next(rival) : rivals.erase(rival);
    }
    if (!rivals.empty() && !SleepUnlessStopped(absl::Milliseconds(500))) return Failure("stopped");
  }
  return absl::OkStatus();
}

void Lease::Renew(const std::stop_token& stop) {
  while (!lost_ && SleepUnlessStopped(kRenewEvery, stop)) {
    lost_ = absl::IsNotFound(store_.Get(NameOf(session_)).status());
    if (!lost_) store_.Put(NameOf(session_), RandomHex(8)).IgnoreError();
  }
}

}  // namespace fanjoin
