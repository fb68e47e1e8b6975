#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "coordinator/backlog.h"
#include "coordinator/history.h"
#include "proto/fleet.pb.h"

namespace fanjoin {

struct Policy {
  absl::Duration heartbeat = absl::Seconds(1);
  absl::Duration lease = absl::Seconds(10);
  absl::Duration backoff = absl::Seconds(1);     // After a first failure; it doubles from there.
  absl::Duration straggling = absl::Seconds(3);  // No younger attempt is a straggler.
  uint32_t attempts = 4;
  uint32_t trials = 8;  // How often a worker that is set aside fails before it is no hope at all.
  bool logs_workers = true;
};

// Decides which worker writes which file. It is a plain state machine: events and the time come in
// as arguments, and it has no clock, thread, socket or disk. It is not thread-safe.
class Scheduler {
 public:
  struct Task {
    enum class State : uint8_t { kQueued, kBackingOff, kRunning, kDone, kGivenUp };

    uint64_t id = 0;
    uint64_t estimate = 0;
    uint64_t json_bytes = 0;  // With the next, once it is done.
    uint64_t stored_bytes = 0;
    State state = State::kQueued;
    bool has_failed = false;    // With an error, on any worker.
    uint32_t failures = 0;      // Those that count against it.
    uint32_t losses = 0;        // Of those, the ones where its worker fell silent.
    uint64_t least_ticket = 0;  // Earlier attempts' results do not count.
    absl::Time not_before;
    std::vector<uint64_t> tickets;                            // Of its live attempts.
    std::vector<std::pair<std::string, std::string>> errors;  // By which worker, and what.
  };

  struct Worker {
    std::string name;
    bool alive = false;
    uint64_t sequence = 0;
    uint32_t threads = 1;
    size_t rank = 0;  // Among the workers that are alive and not set aside.
    absl::Time last_heard;
    absl::btree_set<uint64_t> tickets;
    uint64_t weight = 0;  // Of what it holds.
    uint64_t unfinished_bytes = 0;
    uint64_t files_done = 0;
    std::vector<uint32_t> streak;  // Tasks that it was first to fail, since its last success.
    bool set_aside = false;
    uint32_t failed_trials = 0;
    absl::Time next_trial;
  };

  struct Totals {
    uint64_t tasks = 0;
    uint64_t done = 0;
    uint64_t given_up = 0;
    uint64_t estimate = 0;
    uint64_t estimate_done = 0;
    uint64_t json_bytes = 0;
    uint64_t stored_bytes = 0;
  };

  explicit Scheduler(Policy policy) : policy_(policy) {}

  void Add(uint64_t id, uint64_t estimate);

  // Marks a file done, and says whether that is news. Live results and the ledger's both come here.
  bool Record(const proto::FileRecord& file);

  // Takes in a worker's state. False means that a later request has overtaken this one.
  bool Receive(const proto::SyncRequest& request, absl::Time now);
  // What the worker should do, after Receive.
  proto::SyncReply Answer(const proto::SyncRequest& request, absl::Time now);

  // Takes back the work of the workers that have been silent for a lease.
  void Expire(absl::Time now);

  // Has the file written again, with fresh attempts. False for an unknown ID.
  bool Retry(uint64_t id);

  // What has happened since the last call: files finished, and lines for the log.
  std::vector<proto::FileRecord> TakeRecords() { return std::exchange(records_, {}); }
  std::vector<std::string> TakeEvents() { return std::exchange(events_, {}); }

  // Every task is done or given up.
  bool settled() const { return totals_.done + totals_.given_up == totals_.tasks; }
  // There are workers, and every one has failed all its trials.
  bool stalled() const;

  bool Has(uint64_t id) const { return task_with_id_.contains(id); }
  const Totals& totals() const { return totals_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  const std::map<std::string, Worker>& workers() const { return workers_; }
  // The unfinished tasks that have failed at least once.
  const std::set<uint32_t>& troubled() const { return troubled_; }

  // The latest attempts that have ended, and the oldest that have not.
  std::vector<Span> Timeline() const;
  uint64_t FileOf(uint64_t ticket) const { return attempts_.at(ticket).span.file; }

 private:
  struct Attempt {
    uint32_t task;
    Worker* worker;
    Span span;
    uint64_t weight;
    bool alone;  // Its worker holds nothing else, so if the worker dies, this is to blame.
  };

  void Succeed(Worker& worker, const proto::Result& result, absl::Time now);
  void Fail(Worker& worker, const proto::Result& result, absl::Time now);
  void SetAside(Worker& worker, absl::Time now);
  void Trust(Worker& worker);
  void Lose(Worker& worker, absl::Time now);
  void Charge(uint32_t index, bool may_give_up, absl::Time now);
  void Note(uint32_t index, const std::string& worker, const std::string& error);

  // Ends an attempt. If that leaves its task with none, the task is queued again.
  void End(uint64_t ticket, Span::Outcome outcome = Span::Outcome::kCalledOff);
  void Move(uint32_t index, Task::State state);
  void Rank();

  void Start(uint32_t index, Worker& worker, absl::Time now, proto::SyncReply& reply);
  bool WantsMore(const Worker& worker) const;
  bool MustRunAlone(const Task& task) const;
  bool IsBetterElsewhere(const Task& task, const std::string& worker) const;
  void OfferRetries(Worker& worker, absl::Time now, proto::SyncReply& reply);
  void OfferStragglers(Worker& worker, absl::Time now, proto::SyncReply& reply);
  absl::Duration Backoff(uint32_t failures) const;

  const Policy policy_;
  std::vector<Task> tasks_;
  absl::flat_hash_map<uint64_t, uint32_t> task_with_id_;
  Backlog backlog_;  // May hold tasks that are no longer queued.
  std::set<uint32_t> backing_off_;
  std::set<uint32_t> troubled_;
  std::map<uint64_t, Attempt> attempts_;  // By ticket, and so oldest first.
  uint64_t next_ticket_ = 1;
  std::map<std::string, Worker> workers_;
  size_t healthy_workers_ = 0;
  Totals totals_;
  History history_;
  absl::Time latest_;         // The time of the last event.
  double seconds_spent_ = 0;  // On finished attempts, with the next: the fleet's usual pace.
  double weight_spent_ = 1;
  std::vector<proto::FileRecord> records_;
  std::vector<std::string> events_;
};

}  // namespace fanjoin
