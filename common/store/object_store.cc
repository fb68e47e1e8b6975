#include "common/store/object_store.h"

#include <re2/re2.h>

#include <atomic>

#include "absl/strings/strip.h"
#include "common/base/json.h"
#include "common/base/scratch_folder.h"
#include "common/base/stop.h"
#include "common/store/lease.h"
#include "common/store/rclone.h"

namespace fanjoin {
namespace {

namespace fs = std::filesystem;
using google::protobuf::Struct;

constexpr absl::Duration kPatience = absl::Minutes(5);

std::string Json(absl::string_view text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

// A .gz is a download as it stands. With a Content-Encoding, a browser would unpack it.
std::string ContentType(const std::string& name) {
  if (name.ends_with(".gz")) return "application/gzip";
  return name.ends_with(".json") ? "application/json" : "application/octet-stream";
}

// The store has answered, and would answer the same again.
bool IsFinal(const absl::Status& status) {
  static const RE2 kRefused(
      R"(status code: (40[0-79]|41\d)|Error 40[0-79]|NoCredentialProviders|didn't find section|Auth\w+(Failed|Failure|Mismatch))");
  return !absl::IsUnavailable(status) || RE2::PartialMatch(std::string(status.message()), kRefused);
}

class ObjectStore : public Store {
 public:
  ObjectStore(std::string location, std::unique_ptr<ScratchFolder> scratch,
              std::unique_ptr<Rclone> rclone)
      : location_(std::move(location)), scratch_(std::move(scratch)), rclone_(std::move(rclone)) {
    absl::string_view path = absl::StripSuffix(location_, "/");
    is_s3_ = absl::ConsumePrefix(&path, "s3://");
    remote_ = absl::StrCat(is_s3_ ? Rclone::kS3Remote : "", is_s3_ ? ":" : "", path);
  }
  ObjectStore(const ObjectStore&) = delete;
  ObjectStore& operator=(const ObjectStore&) = delete;
  ~ObjectStore() override {
    closing_ = true;
    lease_.reset();
  }

  absl::Status CheckAccess() {
    const absl::Status status =
        rclone_->Call("operations/list", Naming(std::string(kStateFolder))).status();
    if (absl::IsNotFound(status) && is_s3_) return Refusal(location_, ": there is no such bucket");
    if (status.ok() || absl::IsNotFound(status)) return absl::OkStatus();
    return IsFinal(status) ? Refusal(location_, ": ", status.message())
                           : Failure(location_, ": ", status.message());
  }

  absl::StatusOr<std::string> BeginSession(Shard shard) override {
    ASSIGN_OR_RETURN(lease_, Lease::Take(*this, shard));
    held_lease_ = lease_.get();
    return lease_->session();
  }

  absl::Status JoinSession(const std::string& session) override {
    const absl::Status status = Get(Lease::NameOf(session)).status();
    return absl::IsNotFound(status)
               ? absl::NotFoundError(location_ + " is not the coordinator's storage")
               : status;
  }

  absl::StatusOr<Draft> Create(const std::string& name) override {
    return Draft::Create(name, NewScratchPath());
  }

  std::vector<absl::Status> Publish(absl::Span<Draft> drafts) override {
    std::map<std::string, std::vector<Draft*>> by_type;
    for (Draft& draft : drafts) by_type[ContentType(draft.name())].push_back(&draft);
    std::vector<absl::Status> verdicts(drafts.size());
    for (const auto& [type, some] : by_type) {
      const fs::path batch = NewScratchPath();
      const absl::Status status = Upload(some, type, batch);
      for (const Draft* draft : some) verdicts[draft - drafts.data()] = status;
      std::error_code ignored;
      fs::remove_all(batch, ignored);
    }
    return verdicts;
  }

  absl::Status Read(const std::string& name, BlockReader read) override {
    uint64_t delivered = 0;
    return Retry([&] {
      uint64_t seen = 0;  // A retry starts over, and passes by what the reader has had.
      return rclone_->Get(remote_, name, [&](absl::string_view block) {
        seen += block.size();
        if (seen <= delivered) return absl::OkStatus();
        const absl::Status status =
            read(block.substr(block.size() - (seen - std::exchange(delivered, seen))));
        return status.ok() ? status : absl::InternalError(status.message());
      });
    });
  }

  absl::StatusOr<std::map<std::string, uint64_t>> List(const std::string& folder) override {
    absl::StatusOr<Struct> answer =
        Call("operations/list", Naming(std::string(absl::StripSuffix(folder, "/"))));
    std::map<std::string, uint64_t> sizes;
    if (absl::IsNotFound(answer.status())) return sizes;
    RETURN_IF_ERROR(answer.status());
    for (const auto& entry : (*answer->mutable_fields())["list"].list_value().values()) {
      const auto& fields = entry.struct_value().fields();
      sizes[fields.at("Name").string_value()] =
          static_cast<uint64_t>(fields.at("Size").number_value());
    }
    return sizes;
  }

  absl::Status Delete(const std::string& name) override {
    const absl::Status status = Call("operations/deletefile", Naming(name)).status();
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  }

  // Only a file too large for one request can leave an unfinished upload. MinIO lists those for a
  // whole bucket or for one key, but not for a folder.
  void RemoveDebris(NameTest is_ours) override {
    const auto command = [&](absl::string_view name, absl::string_view path) {
      return rclone_->Call("backend/command",
                           absl::StrCat(R"({"fs":)", Json(path),
                                        R"(,"opt":{"max-age":"0s"},"command":)", Json(name), "}"));
    };
    const std::string bucket = remote_.substr(0, remote_.find('/'));
    Struct answer = command("list-multipart-uploads", bucket).value_or(Struct());
    for (const auto& [name, uploads] :
         (*answer.mutable_fields())["result"].struct_value().fields()) {
      for (const auto& upload : uploads.list_value().values()) {
        const std::string path =
            absl::StrCat(bucket, "/", upload.struct_value().fields().at("Key").string_value());
        absl::string_view file = path;
        if (absl::ConsumePrefix(&file, remote_ + "/") && is_ours(file)) {
          // Without the slash, rclone would take the file's folder, and clear its neighbours too.
          command("cleanup", path + "/").IgnoreError();
        }
      }
    }
  }

  bool ShutsOutLateAttempts() const override { return false; }

 private:
  fs::path NewScratchPath() { return scratch_->path() / absl::StrCat(scratch_names_++); }

  std::string Naming(const std::string& name) const {
    return absl::StrCat(R"({"fs":)", Json(remote_), R"(,"remote":)", Json(name),
                        R"(,"opt":{"filesOnly":true,"noModTime":true,"noMimeType":true}})");
  }

  absl::Status Upload(const std::vector<Draft*>& drafts, const std::string& type,
                      const fs::path& batch) {
    if (const Lease* lease = held_lease_; lease != nullptr && lease->lost()) {
      return Failure("another run has taken over ", location_);
    }
    for (Draft* draft : drafts) {
      RETURN_IF_ERROR(CreateFolders((batch / draft->name()).parent_path()));
      if (rename(draft->path().c_str(), (batch / draft->name()).c_str()) != 0) {
        return SystemError("move", draft->path());
      }
      draft->Release();
    }
    // S3 checks the MD5 that each upload carries, so rclone need not work it out a second time.
    return Call("sync/copy",
                absl::StrCat(R"({"srcFs":)", Json(batch.string()), R"(,"dstFs":)", Json(remote_),
                             R"(,"_config":{"IgnoreChecksum":)", is_s3_ ? "true" : "false",
                             R"(,"UploadHeaders":[{"Key":"Content-Type","Value":)", Json(type),
                             "}]}}"))
        .status();
  }

  absl::StatusOr<Struct> Call(const std::string& method, const std::string& json) {
    absl::StatusOr<Struct> answer;
    RETURN_IF_ERROR(Retry([&] { return (answer = rclone_->Call(method, json)).status(); }));
    return answer;
  }

  absl::Status Retry(absl::FunctionRef<absl::Status()> attempt) {
    const absl::Time start = SteadyNow();
    absl::Status status = attempt();
    while (!IsFinal(status) && !closing_ && SteadyNow() - start < kPatience &&
           SleepUnlessStopped(
               std::clamp((SteadyNow() - start) / 4, absl::Milliseconds(200), absl::Seconds(5)))) {
      status = attempt();
    }
    return {status.code(), absl::StrCat(location_, ": ", status.message())};
  }

  const std::string location_;
  std::string remote_;
  bool is_s3_ = false;
  std::unique_ptr<ScratchFolder> scratch_;
  std::atomic<uint64_t> scratch_names_ = 0;
  std::unique_ptr<Rclone> rclone_;
  std::atomic<bool> closing_ = false;
  std::unique_ptr<Lease> lease_;
  // For the lease's own thread, which starts first.
  std::atomic<const Lease*> held_lease_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenObjectStore(const std::string& location) {
  ASSIGN_OR_RETURN(auto rclone, Rclone::Start());
  ASSIGN_OR_RETURN(auto scratch, ScratchFolder::Create());
  auto store = std::make_unique<ObjectStore>(location, std::move(scratch), std::move(rclone));
  RETURN_IF_ERROR(store->CheckAccess());
  return store;
}

}  // namespace fanjoin
