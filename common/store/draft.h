#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "common/base/file.h"

namespace fanjoin {

// A temporary file that a store will publish under `name`. It is removed unless that happens.
class Draft {
 public:
  // A draft that keeps nothing.
  explicit Draft(std::string name) : name_(std::move(name)) {}
  static absl::StatusOr<Draft> Create(std::string name, const std::filesystem::path& path);

  Draft(Draft&& other) noexcept;
  Draft& operator=(Draft&& other) = delete;
  ~Draft();

  absl::Status Append(absl::string_view bytes);
  // Call it before publishing.
  absl::Status Close();
  // For the store: the temporary file has been moved away.
  void Release() { path_.clear(); }

  const std::string& name() const { return name_; }
  const std::filesystem::path& path() const { return path_; }
  uint64_t size() const { return size_; }

 private:
  void StartWriteBack();

  std::string name_;
  std::filesystem::path path_;
  std::optional<File> file_;
  uint64_t size_ = 0;
  uint64_t written_back_ = 0;
};

}  // namespace fanjoin
