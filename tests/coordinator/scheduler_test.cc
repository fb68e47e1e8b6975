#include "coordinator/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace fanjoin {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Ids = std::vector<uint64_t>;

constexpr uint64_t kHuge = uint64_t{1} << 40;  // A worker of one thread takes two such at a time.

class SchedulerTest : public testing::Test {
 protected:
  // Reports these results, and gives the files that the worker holds afterwards.
  Ids Sync(const std::string& worker, const Ids& done = {}, const Ids& failed = {}) {
    std::map<uint64_t, uint64_t>& held = tickets_[worker];
    proto::SyncRequest request;
    request.set_worker(worker);
    request.set_sequence(++sequence_);
    for (const Ids* files : {&done, &failed}) {
      for (const uint64_t file : *files) {
        proto::Result& result = *request.add_results();
        result.set_ticket(held.extract(file).mapped());
        result.mutable_file()->set_id(file);
        if (files == &failed) result.set_error("boom");
      }
    }
    for (const auto& [file, ticket] : held) request.add_holding(ticket);
    scheduler_.Receive(request, now_);
    const proto::SyncReply reply = scheduler_.Answer(request, now_);
    std::erase_if(held, [&](const auto& entry) {
      return std::ranges::count(reply.abandon(), entry.second) > 0;
    });
    for (const proto::Attempt& attempt : reply.start()) held[attempt.file()] = attempt.ticket();
    Ids files;
    for (const auto& [file, ticket] : held) files.push_back(file);
    return files;
  }

  void Wait(int seconds) { now_ += absl::Seconds(seconds); }

  Scheduler scheduler_{Policy{}};
  absl::Time now_;
  uint64_t sequence_ = 0;
  std::map<std::string, std::map<uint64_t, uint64_t>> tickets_;
};

TEST_F(SchedulerTest, GivesAWorkerItsOwnPartitionsLargestFirstAndThenOthers) {
  Sync("a");
  Sync("b");
  const auto in_partition = [](uint64_t partition) { return partition << 32; };
  for (uint64_t p = 0; p < 12; ++p) scheduler_.Add(in_partition(p), kHuge + p);
  EXPECT_THAT(Sync("a"), ElementsAre(in_partition(8), in_partition(10)));
  EXPECT_THAT(Sync("a", Sync("a")), ElementsAre(in_partition(4), in_partition(6)));
  EXPECT_THAT(Sync("a", Sync("a")), ElementsAre(in_partition(0), in_partition(2)));
  EXPECT_THAT(Sync("a", Sync("a")), ElementsAre(in_partition(9), in_partition(11)));
}

TEST_F(SchedulerTest, RetriesAfterABackOffAndOnAnotherWorker) {
  scheduler_.Add(1, kHuge);
  EXPECT_THAT(Sync("a"), ElementsAre(1));
  EXPECT_THAT(Sync("a", {}, {1}), IsEmpty());
  EXPECT_THAT(Sync("b"), IsEmpty());
  Wait(1);
  EXPECT_THAT(Sync("a"), IsEmpty());
  EXPECT_THAT(Sync("b"), ElementsAre(1));
}

TEST_F(SchedulerTest, HandsOutADeadWorkersFilesBeforeAnyOthers) {
  scheduler_.Add(1, kHuge);
  scheduler_.Add(2, kHuge);
  Sync("dead");
  for (uint64_t id = 3; id < 9; ++id) scheduler_.Add(id, 2 * kHuge);
  Wait(11);
  scheduler_.Expire(now_);
  EXPECT_THAT(Sync("other"), ElementsAre(1, 2));
}

TEST_F(SchedulerTest, GivesUpAfterItsAttemptsUntilItIsToldToRetry) {
  scheduler_.Add(1, kHuge);
  for (int attempt = 0; attempt < 4; ++attempt) {
    EXPECT_FALSE(scheduler_.settled());
    Sync("a", {}, Sync("a"));
    Wait(9);
  }
  EXPECT_EQ(scheduler_.totals().given_up, 1);
  scheduler_.Retry(1);
  Sync("a", Sync("a"));
  EXPECT_EQ(scheduler_.totals().done, 1);
}

TEST_F(SchedulerTest, SetsAsideAWorkerThatFailsEverythingAndGivesTheAttemptsBack) {
  for (uint64_t id = 1; id <= 5; ++id) scheduler_.Add(id, 1);
  EXPECT_THAT(Sync("full", {}, Sync("full")), IsEmpty());
  EXPECT_TRUE(scheduler_.workers().at("full").set_aside);
  for (const Scheduler::Task& task : scheduler_.tasks()) EXPECT_EQ(task.failures, 0);
  Wait(5);
  EXPECT_THAT(Sync("good"), testing::SizeIs(5));
}

TEST_F(SchedulerTest, CopiesAStragglerToAnIdleWorkerAndCallsOffTheLoser) {
  scheduler_.Add(1, kHuge);
  Sync("slow");
  EXPECT_THAT(Sync("idle"), IsEmpty());
  Wait(4);
  EXPECT_THAT(Sync("idle"), ElementsAre(1));
  Sync("idle", {1});
  EXPECT_THAT(Sync("slow"), IsEmpty());
  EXPECT_THAT(scheduler_.TakeRecords(), testing::SizeIs(1));
}

TEST_F(SchedulerTest, DoesNotTakeAnEarlierAttemptForTheRetryThatWasAskedFor) {
  scheduler_.Add(1, kHuge);
  Sync("a");
  scheduler_.Retry(1);
  EXPECT_THAT(Sync("a", {1}), ElementsAre(1));
  EXPECT_FALSE(scheduler_.settled());
}

}  // namespace
}  // namespace fanjoin
