#include "common/store/store.h"

#include <re2/re2.h>

#include "common/base/hash.h"
#include "common/store/folder_store.h"
#include "common/store/object_store.h"

namespace fanjoin {
namespace {

class DiscardingStore : public Store {
 public:
  absl::StatusOr<std::string> BeginSession(Shard /*shard*/) override { return RandomHex(8); }
  absl::Status JoinSession(const std::string& /*session*/) override { return absl::OkStatus(); }
  absl::StatusOr<Draft> Create(const std::string& name) override { return Draft(name); }
  std::vector<absl::Status> Publish(absl::Span<Draft> drafts) override {
    return std::vector<absl::Status>(drafts.size());
  }
  absl::Status Read(const std::string& name, BlockReader /*read*/) override {
    return absl::NotFoundError(name);
  }
  absl::StatusOr<std::map<std::string, uint64_t>> List(const std::string& /*folder*/) override {
    return std::map<std::string, uint64_t>();
  }
  absl::Status Delete(const std::string& /*name*/) override { return absl::OkStatus(); }
};

}  // namespace

std::string NewSession(Shard shard) {
  return absl::StrCat(shard.count, "-", shard.index, "-", RandomHex(8));
}

bool Rivals(Shard shard, const std::string& session) {
  const std::string peers = absl::StrCat(shard.count, "-");
  return !session.starts_with(peers) || session.starts_with(absl::StrCat(peers, shard.index, "-"));
}

bool IsObjectStorage(const std::string& location) {
  return RE2::PartialMatch(location, R"(^[A-Za-z_][\w-]*:)");
}

absl::Status Store::Put(const std::string& name, absl::string_view bytes) {
  ASSIGN_OR_RETURN(Draft draft, Create(name));
  RETURN_IF_ERROR(draft.Append(bytes));
  RETURN_IF_ERROR(draft.Close());
  return Publish({&draft, 1}).front();
}

absl::StatusOr<std::string> Store::Get(const std::string& name) {
  std::string bytes;
  RETURN_IF_ERROR(Read(name, [&](absl::string_view block) {
    absl::StrAppend(&bytes, block);
    return absl::OkStatus();
  }));
  return bytes;
}

absl::StatusOr<std::string> Store::ChecksumOf(const std::string& name) {
  return ChecksumOfBlocks([&](BlockReader read) { return Read(name, read); });
}

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& location) {
  if (location.empty()) return std::make_unique<DiscardingStore>();
  if (!IsObjectStorage(location)) return OpenFolderStore(location);
  if (location.find("://") != std::string::npos &&
      !RE2::PartialMatch(location, "^s3://[^/:@]+(/|$)")) {
    return Refusal(
        "object storage is s3://bucket/prefix, or remote:bucket/prefix for a remote of rclone's");
  }
  return OpenObjectStore(location);
}

}  // namespace fanjoin
