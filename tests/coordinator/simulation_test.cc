// The real scheduler in a whole fleet, on one thread and simulated time, from a seed.
#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <random>

#include "absl/strings/str_cat.h"
#include "coordinator/scheduler.h"

namespace fanjoin {
namespace {

using State = Scheduler::Task::State;

class Simulation {
 public:
  explicit Simulation(uint64_t seed) : random_(seed) {
    for (size_t n = 1 + Below(40); n > 0; --n) {
      files_[random_()] = OneIn(25) ? Nature::kFails : OneIn(40) ? Nature::kKills : Nature::kSound;
    }
    machines_.resize(1 + Below(5));
    for (size_t i = 0; i < machines_.size(); ++i) {
      machines_[i].full_disk = i > 0 && OneIn(4);
      After(Below(3000), [this, i] { Boot(i); });
    }
    StartCoordinator();
    Tick();
  }

  void Run() {
    while (!HasEnded() && now_ < kDeadline && !testing::Test::HasFailure()) {
      const auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
      if (scheduler_->totals().given_up > 0) RetrySoundFiles();
    }
    ASSERT_TRUE(HasEnded()) << "the job never ends:" << Troubles();
    for (const Scheduler::Task& task : scheduler_->tasks()) {
      const bool sound = files_.at(task.id) == Nature::kSound;
      EXPECT_EQ(task.state == State::kDone, sound) << "a sound file is lost, or a bad one done";
      EXPECT_EQ(ledger_.contains(task.id) || unflushed_.contains(task.id), sound);
    }
  }

 private:
  enum class Nature { kSound, kFails, kKills };
  struct Machine {
    bool full_disk = false;
    bool up = false;
    int life = 0;
    int session = 0;
    int64_t frozen_until = 0;
    uint64_t last_answered = 0;
    proto::SyncRequest request;
    std::map<uint64_t, uint64_t> held;  // Files, by ticket.
    std::vector<proto::Result> results;
  };

  // In milliseconds. Things go wrong at random until kCalm.
  static constexpr int64_t kCalm = 90'000;
  static constexpr int64_t kAftermath = 40'000;
  static constexpr int64_t kDeadline = 3'600'000;

  size_t Below(size_t count) { return random_() % count; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  bool Mishap(size_t count) { return now_ < kCalm && OneIn(count); }
  absl::Time Time() const { return absl::FromUnixMillis(now_); }
  void After(size_t delay, std::function<void()> event) {
    events_.emplace(now_ + delay, std::move(event));
  }

  // Runs `event` unless the worker has died by then, and not while it is frozen.
  void OnMachine(size_t i, size_t delay, const std::function<void()>& event) {
    After(delay, [this, i, event, life = machines_[i].life] {
      if (machines_[i].life != life) return;
      now_ < machines_[i].frozen_until ? OnMachine(i, machines_[i].frozen_until - now_, event)
                                       : event();
    });
  }

  // A message may be lost, late or repeated.
  void Send(const std::function<void()>& arrive) {
    for (int copies = Mishap(8) ? 0 : Mishap(8) ? 2 : 1; copies > 0; --copies) {
      After(Mishap(10) ? Below(15'000) : Below(20), arrive);
    }
  }

  void StartCoordinator() {
    ++session_;
    unflushed_.clear();
    scheduler_.emplace(Policy{});
    for (const auto& [id, nature] : files_) scheduler_->Add(id, id % (600 << 20));
    for (const uint64_t id : ledger_) {
      proto::FileRecord record;
      record.set_id(id);
      EXPECT_TRUE(scheduler_->Record(record));
    }
  }

  // Bad luck can use up a sound file's attempts, and so can a fleet with no sound worker in it. The
  // operator then retries the file. In a calm fleet it must never happen.
  void RetrySoundFiles() {
    for (const Scheduler::Task& task : scheduler_->tasks()) {
      if (task.state != State::kGivenUp || files_.at(task.id) != Nature::kSound) continue;
      EXPECT_GE(task.errors.size(), Policy().attempts) << "given up too soon";
      EXPECT_TRUE(now_ < kCalm + kAftermath || !HasSoundWorker(/*even_set_aside=*/false))
          << "given up for nothing";
      scheduler_->Retry(task.id);
    }
  }

  // A fleet stalls when only bad files are left, and no worker has written a sound one.
  bool HasEnded() const {
    return scheduler_->settled() ||
           (scheduler_->stalled() && HasSoundWorker(/*even_set_aside=*/true));
  }

  bool HasSoundWorker(bool even_set_aside) const {
    return std::ranges::any_of(scheduler_->workers(), [&](const auto& worker) {
      return worker.second.alive && (even_set_aside || !worker.second.set_aside) &&
             worker.first.starts_with("sound");
    });
  }

  std::string Troubles() const {
    std::string text;
    for (const uint32_t index : scheduler_->troubled()) {
      const Scheduler::Task& task = scheduler_->tasks()[index];
      absl::StrAppend(&text, "\nfile ", index, " in state ", static_cast<int>(task.state), ", ",
                      task.failures, " failures:");
      for (const auto& [worker, error] : task.errors) {
        absl::StrAppend(&text, " ", worker, " ", error, ";");
      }
    }
    return text;
  }

  void Tick() {
    scheduler_->Expire(Time());
    if (OneIn(2)) ledger_.merge(unflushed_);
    if (Mishap(80)) StartCoordinator();
    const size_t i = Below(machines_.size());
    if (Mishap(40)) Crash(i);
    if (Mishap(60)) machines_[i].frozen_until = now_ + static_cast<int64_t>(Below(25'000));
    After(500, [this] { Tick(); });
  }

  void Boot(size_t i) {
    Machine& machine = machines_[i];
    machine = {
        .full_disk = machine.full_disk, .up = true, .life = machine.life + 1, .session = session_};
    machine.request.set_worker(
        absl::StrCat(machine.full_disk ? "full" : "sound", i, "-", machine.life));
    machine.request.set_threads(1 + Below(3));
    Sync(i);
  }

  void Crash(size_t i) {
    if (!std::exchange(machines_[i].up, false)) return;
    ++machines_[i].life;
    After(Below(20'000), [this, i] { Boot(i); });
  }

  void Sync(size_t i) {
    Machine& machine = machines_[i];
    proto::SyncRequest& request = machine.request;
    request.set_sequence(request.sequence() + 1);
    for (const proto::Result& result : std::exchange(machine.results, {})) {
      *request.add_results() = result;
    }
    request.clear_holding();
    for (const auto& [ticket, file] : machine.held) request.add_holding(ticket);
    Send([this, i, request, session = machine.session, life = machine.life] {
      Receive(i, request, session, life);
    });
    OnMachine(i, 300 + Below(700), [this, i] { Sync(i); });
  }

  void Receive(size_t i, const proto::SyncRequest& request, int session, int life) {
    proto::SyncReply reply;
    if (session != session_) {
      reply.set_order(proto::SyncReply::JOIN_AGAIN);
    } else if (scheduler_->Receive(request, Time())) {
      reply = scheduler_->Answer(request, Time());
    }
    for (const proto::FileRecord& record : scheduler_->TakeRecords()) {
      EXPECT_TRUE(written_.contains(record.id())) << "recorded, but never written";
      EXPECT_TRUE(!ledger_.contains(record.id()) && unflushed_.insert(record.id()).second)
          << "recorded twice";
    }
    Send([this, i, reply, life, sequence = request.sequence()] {
      if (machines_[i].life == life) {
        OnMachine(i, 0, [this, i, reply, sequence] { Obey(i, reply, sequence); });
      }
    });
  }

  void Obey(size_t i, const proto::SyncReply& reply, uint64_t sequence) {
    Machine& machine = machines_[i];
    // A call that has timed out gets no reply.
    if (sequence != machine.request.sequence() ||
        std::exchange(machine.last_answered, sequence) == sequence) {
      return;
    }
    if (reply.order() == proto::SyncReply::JOIN_AGAIN) return Boot(i);
    machine.request.clear_results();
    for (const uint64_t ticket : reply.abandon()) machine.held.erase(ticket);
    for (const proto::Attempt& attempt : reply.start()) {
      machine.held[attempt.ticket()] = attempt.file();
      OnMachine(i, Mishap(20) ? Below(60'000) : Below(4000),
                [this, i, attempt] { Finish(i, attempt); });
    }
  }

  void Finish(size_t i, const proto::Attempt& attempt) {
    Machine& machine = machines_[i];
    if (machine.held.erase(attempt.ticket()) == 0) return;
    const Nature nature = files_.at(attempt.file());
    if (nature == Nature::kKills && !machine.full_disk) return Crash(i);
    proto::Result& result = machine.results.emplace_back();
    result.set_ticket(attempt.ticket());
    result.mutable_file()->set_id(attempt.file());
    if (nature == Nature::kFails || machine.full_disk) return result.set_error("failed");
    if (machine.session == session_) written_.insert(attempt.file());
  }

  std::mt19937_64 random_;
  int64_t now_ = 0;
  std::multimap<int64_t, std::function<void()>> events_;
  std::map<uint64_t, Nature> files_;
  std::vector<Machine> machines_;
  std::optional<Scheduler> scheduler_;
  int session_ = 0;
  std::set<uint64_t> written_;
  std::set<uint64_t> ledger_;
  std::set<uint64_t> unflushed_;
};

TEST(Simulation, EndsWithEverySoundFileRecordedOnce) {
  for (uint64_t seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Simulation(seed).Run();
  }
}

}  // namespace
}  // namespace fanjoin
