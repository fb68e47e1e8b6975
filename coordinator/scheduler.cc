// What becomes of tasks and workers as results come in. scheduler_offers.cc hands the work out.
#include "coordinator/scheduler.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace fanjoin {
namespace {

using State = Scheduler::Task::State;

// So many different files failing in a row point to the worker, and not to the files.
constexpr size_t kStreakThatSetsAside = 3;
constexpr size_t kErrorsKept = 8;
// A task that comes back has waited once already, and goes before all that have not.
constexpr uint64_t kSecondTurn = uint64_t{1} << 62;

}  // namespace

void Scheduler::Add(uint64_t id, uint64_t estimate) {
  if (!task_with_id_.emplace(id, tasks_.size()).second) return;
  backlog_.Push(tasks_.size(), id, estimate);
  tasks_.push_back({.id = id, .estimate = estimate});
  ++totals_.tasks;
  totals_.estimate += estimate;
}

void Scheduler::Move(uint32_t index, State state) {
  Task& task = tasks_[index];
  const auto count = [&](uint64_t sign) {
    if (task.state == State::kGivenUp) totals_.given_up += sign;
    if (task.state != State::kDone) return;
    totals_.done += sign;
    totals_.estimate_done += sign * task.estimate;
    totals_.json_bytes += sign * task.json_bytes;
    totals_.stored_bytes += sign * task.stored_bytes;
  };
  count(-1);
  if (task.state == State::kBackingOff) backing_off_.erase(index);
  task.state = state;
  count(1);
  if (state == State::kBackingOff) backing_off_.insert(index);
  if (state == State::kQueued) backlog_.Push(index, task.id, kSecondTurn + task.estimate);
  if (state == State::kDone) troubled_.erase(index);
}

void Scheduler::End(uint64_t ticket, Span::Outcome outcome) {
  Attempt attempt = attempts_.extract(ticket).mapped();
  attempt.span.end = latest_;
  if (attempt.span.outcome == Span::Outcome::kRunning) attempt.span.outcome = outcome;
  history_.Add(attempt.span);
  attempt.worker->tickets.erase(ticket);
  attempt.worker->weight -= attempt.weight;
  Task& task = tasks_[attempt.task];
  std::erase(task.tickets, ticket);
  if (!task.tickets.empty() || task.state != State::kRunning) return;
  Move(attempt.task,
       task.failures > task.losses || MustRunAlone(task) ? State::kBackingOff : State::kQueued);
}

bool Scheduler::Record(const proto::FileRecord& file) {
  const auto found = task_with_id_.find(file.id());
  if (found == task_with_id_.end() || tasks_[found->second].state == State::kDone) return false;
  Task& task = tasks_[found->second];
  task.json_bytes = file.json_bytes();
  task.stored_bytes = file.stored_bytes();
  Move(found->second, State::kDone);
  while (!task.tickets.empty()) End(task.tickets.back());
  return true;
}

bool Scheduler::Receive(const proto::SyncRequest& request, absl::Time now) {
  latest_ = now;
  Worker& worker = workers_[request.worker()];
  worker.name = request.worker();
  if (request.sequence() <= worker.sequence) return false;
  worker.sequence = request.sequence();
  worker.threads = std::max(request.threads(), 1U);
  worker.last_heard = now;
  worker.unfinished_bytes = request.unfinished_bytes();
  if (worker.alive == request.leaving()) {
    worker.alive = !request.leaving();
    events_.push_back(absl::StrCat("worker ", worker.name, worker.alive ? " joined" : " left"));
    Rank();
  }
  for (const proto::Result& result : request.results()) {
    result.error().empty() ? Succeed(worker, result, now) : Fail(worker, result, now);
  }
  std::vector<uint64_t> holding;
  if (worker.alive) holding.assign(request.holding().begin(), request.holding().end());
  absl::c_sort(holding);
  std::vector<uint64_t> dropped;
  absl::c_set_difference(worker.tickets, holding, std::back_inserter(dropped));
  for (const uint64_t ticket : dropped) End(ticket);
  return true;
}

// Every attempt writes the same bytes, so even one whose lease ran out has done the job.
void Scheduler::Succeed(Worker& worker, const proto::Result& result, absl::Time now) {
  const auto task = task_with_id_.find(result.file().id());
  if (task == task_with_id_.end() || result.ticket() < tasks_[task->second].least_ticket) return;
  if (const auto attempt = attempts_.find(result.ticket()); attempt != attempts_.end()) {
    seconds_spent_ += absl::ToDoubleSeconds(now - attempt->second.span.start);
    weight_spent_ += static_cast<double>(attempt->second.weight);
    attempt->second.span.outcome = Span::Outcome::kDone;
  }
  if (!Record(result.file())) return;
  records_.push_back(result.file());
  ++worker.files_done;
  Trust(worker);
}

void Scheduler::Trust(Worker& worker) {
  worker.streak.clear();
  worker.failed_trials = 0;
  if (std::exchange(worker.set_aside, false)) {
    events_.push_back(absl::StrCat("worker ", worker.name, " is given work again"));
    Rank();
  }
}

void Scheduler::Fail(Worker& worker, const proto::Result& result, absl::Time now) {
  if (!worker.tickets.contains(result.ticket())) return;
  const uint32_t task = attempts_.at(result.ticket()).task;
  const bool first_to_fail = !std::exchange(tasks_[task].has_failed, true);
  Note(task, worker.name, result.error());
  End(result.ticket(), Span::Outcome::kFailed);
  if (worker.set_aside) {
    worker.next_trial = now + Backoff(++worker.failed_trials + 1);
    // So that its next trial is another file, in case this one is at fault.
    tasks_[task].not_before = worker.next_trial + policy_.backoff;
    if (tasks_[task].state == State::kQueued) Move(task, State::kBackingOff);
    return;
  }
  // A worker that has yet to write any file does not get the last word, while another could.
  Charge(task, worker.files_done > 0 || !IsBetterElsewhere(tasks_[task], worker.name), now);
  if (first_to_fail) worker.streak.push_back(task);
  if (worker.streak.size() == kStreakThatSetsAside) SetAside(worker, now);
}

void Scheduler::SetAside(Worker& worker, absl::Time now) {
  events_.push_back(
      absl::StrCat("worker ", worker.name, " is set aside, since every file fails there"));
  worker.set_aside = true;
  worker.next_trial = now + Backoff(1);
  for (const uint32_t index : std::exchange(worker.streak, {})) {
    Task& task = tasks_[index];
    if (task.failures > task.losses) --task.failures;
    task.not_before = worker.next_trial + policy_.backoff;
    if (task.state == State::kGivenUp) Move(index, State::kBackingOff);
  }
  while (!worker.tickets.empty()) End(*worker.tickets.begin());
  Rank();
}

void Scheduler::Note(uint32_t index, const std::string& worker, const std::string& error) {
  auto& errors = tasks_[index].errors;
  if (errors.size() == kErrorsKept) errors.erase(errors.begin());
  errors.emplace_back(worker, error);
  troubled_.insert(index);
}

void Scheduler::Charge(uint32_t index, bool may_give_up, absl::Time now) {
  Task& task = tasks_[index];
  task.not_before = now + Backoff(++task.failures);
  if (task.state == State::kRunning) return;  // A copy still runs elsewhere.
  if (may_give_up && task.failures >= policy_.attempts) {
    Move(index, State::kGivenUp);
  } else if (task.failures > task.losses || MustRunAlone(task)) {
    Move(index, State::kBackingOff);
  }
}

void Scheduler::Expire(absl::Time now) {
  latest_ = now;
  for (auto& [name, worker] : workers_) {
    if (worker.alive && now - worker.last_heard > policy_.lease) Lose(worker, now);
  }
}

// Any of the worker's files may have killed it. All are suspects, but only one that ran alone is
// ever given up for it.
void Scheduler::Lose(Worker& worker, absl::Time now) {
  events_.push_back(absl::StrCat("worker ", worker.name, " fell silent; others will write the ",
                                 worker.tickets.size(), " file(s) that it held"));
  worker.alive = false;
  while (!worker.tickets.empty()) {
    const uint64_t ticket = *worker.tickets.begin();
    const Attempt attempt = attempts_.at(ticket);
    End(ticket, Span::Outcome::kLost);
    Note(attempt.task, worker.name, "the worker died or fell silent");
    ++tasks_[attempt.task].losses;
    Charge(attempt.task, attempt.alone, now);
  }
  Rank();
}

bool Scheduler::Retry(uint64_t id) {
  const auto found = task_with_id_.find(id);
  if (found == task_with_id_.end()) return false;
  Task& task = tasks_[found->second];
  task.failures = task.losses = 0;
  task.has_failed = false;
  task.errors.clear();
  task.least_ticket = next_ticket_;
  troubled_.erase(found->second);
  while (!task.tickets.empty()) End(task.tickets.back());
  if (task.state != State::kQueued) Move(found->second, State::kQueued);
  return true;
}

void Scheduler::Rank() {
  healthy_workers_ = 0;
  for (auto& [name, worker] : workers_) {
    if (worker.alive && !worker.set_aside) worker.rank = healthy_workers_++;
  }
}

bool Scheduler::stalled() const {
  if (healthy_workers_ > 0) return false;
  bool any = false;
  for (const auto& [name, worker] : workers_) {
    if (worker.alive && worker.failed_trials < policy_.trials) return false;
    any = any || worker.alive;
  }
  return any;
}

std::vector<Span> Scheduler::Timeline() const {
  constexpr size_t kMostRunning = 500;
  std::vector<Span> spans = history_.spans();
  const size_t most = spans.size() + kMostRunning;
  for (const auto& [ticket, attempt] : attempts_) {
    if (spans.size() == most) break;
    spans.emplace_back(attempt.span).end = latest_;
  }
  return spans;
}

absl::Duration Scheduler::Backoff(uint32_t failures) const {
  return policy_.backoff * (1 << std::min(failures - 1, 5U));
}

}  // namespace fanjoin
