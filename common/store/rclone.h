#pragma once

#include <google/protobuf/struct.pb.h>
#include <sys/types.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/http/connection.h"

namespace fanjoin {

// One `rclone rcd`, which lives no longer than this process, so that no file costs a process of its
// own. It listens on loopback, under a password that only its environment holds. Thread-safe.
class Rclone {
 public:
  // The remote that the AWS_* variables describe.
  static constexpr const char* kS3Remote = "fanjoins3";

  static absl::StatusOr<std::unique_ptr<Rclone>> Start();
  ~Rclone();

  // Calls a method of rclone's remote control, with a JSON object. What is missing is kNotFound.
  absl::StatusOr<google::protobuf::Struct> Call(const std::string& method, const std::string& json);
  absl::Status Get(const std::string& remote, const std::string& name, BlockReader read);

 private:
  Rclone() = default;
  absl::StatusOr<HttpReply> Send(const std::string& target, const std::string& json,
                                 const BlockReader* read);

  pid_t child_ = -1;
  std::jthread log_reader_;
  Url url_;
  std::string authorization_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpConnection>> idle_;
};

}  // namespace fanjoin
