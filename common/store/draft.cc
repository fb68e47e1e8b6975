#include "common/store/draft.h"

#include <fcntl.h>
#include <unistd.h>

namespace fanjoin {

absl::StatusOr<Draft> Draft::Create(std::string name, const std::filesystem::path& path) {
  Draft draft(std::move(name));
  ASSIGN_OR_RETURN(draft.file_, File::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  draft.path_ = path;
  return draft;
}

Draft::Draft(Draft&& other) noexcept
    : name_(std::move(other.name_)),
      path_(std::exchange(other.path_, {})),
      file_(std::move(other.file_)),
      size_(other.size_),
      written_back_(other.written_back_) {}

Draft::~Draft() {
  if (!path_.empty()) unlink(path_.c_str());
}

absl::Status Draft::Append(absl::string_view bytes) {
  constexpr uint64_t kWriteBackEvery = 8 << 20;
  size_ += bytes.size();
  if (!file_) return absl::OkStatus();
  RETURN_IF_ERROR(file_->Write(bytes));
  if (size_ - written_back_ >= kWriteBackEvery) StartWriteBack();
  return absl::OkStatus();
}

// The disk works while we do, so the sync that comes later has little left to wait for.
void Draft::StartWriteBack() {
  sync_file_range(file_->descriptor(), static_cast<off_t>(written_back_), 0, SYNC_FILE_RANGE_WRITE);
  written_back_ = size_;
}

absl::Status Draft::Close() {
  if (!file_) return absl::OkStatus();
  absl::Status status = file_->Close();
  file_.reset();
  return status;
}

}  // namespace fanjoin
