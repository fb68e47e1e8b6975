#include "worker/publisher.h"

namespace fanjoin {

Publisher::Publisher(Store& store, Report report)
    : store_(store),
      report_(std::move(report)),
      thread_([this](const std::stop_token& stop) { Work(stop); }) {}

void Publisher::Add(Draft draft, proto::Result result) {
  const std::lock_guard lock(mutex_);
  drafts_.push_back(std::move(draft));
  results_.push_back(std::move(result));
  added_.notify_one();
}

void Publisher::Work(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, stop, [&] { return !drafts_.empty(); });
    if (stop.stop_requested()) return;
    std::vector<Draft> drafts = std::exchange(drafts_, {});
    std::vector<proto::Result> results = std::exchange(results_, {});
    lock.unlock();
    const std::vector<absl::Status> verdicts = store_.Publish(absl::MakeSpan(drafts));
    drafts.clear();
    for (size_t i = 0; i < results.size(); ++i) {
      results[i].set_error(std::string(verdicts[i].message()));
    }
    report_(std::move(results));
  }
}

}  // namespace fanjoin
