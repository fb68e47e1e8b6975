#include "common/store/rclone.h"

#include <fcntl.h>
#include <google/protobuf/util/json_util.h>
#include <re2/re2.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/base/hash.h"
#include "common/base/machine.h"

namespace fanjoin {
namespace {

constexpr int kNotStarted = 127;

std::vector<std::string> ChildEnvironment(const std::string& password) {
  const auto first_of = [](const char* name, const char* other) {
    return Environment(name).empty() ? Environment(other) : Environment(name);
  };
  const std::string endpoint = first_of("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  const std::string s3 = "RCLONE_CONFIG_" + absl::AsciiStrToUpper(Rclone::kS3Remote) + "_";
  std::vector<std::string> variables = {
      "RCLONE_RC_USER=fanjoin", "RCLONE_RC_PASS=" + password, s3 + "TYPE=s3", s3 + "ENV_AUTH=true",
      s3 + "PROVIDER=" + (endpoint.empty() ? "AWS" : "Other"), s3 + "ENDPOINT=" + endpoint,
      s3 + "REGION=" + first_of("AWS_REGION", "AWS_DEFAULT_REGION"),
      s3 + "NO_CHECK_BUCKET=true",  // A misspelt bucket must not be created.
      s3 + "NO_HEAD=true",          // The store has checked the upload's MD5 already.
      // Up to S3's limit an object goes in one request, which leaves nothing behind if it is cut
      // off.
      s3 + "UPLOAD_CUTOFF=4999M"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // rclone's SDK takes a CA bundle only as rclone's own option, and fails on this variable.
    const std::string text =
        absl::StrReplaceAll(*variable, {{"AWS_CA_BUNDLE=", "RCLONE_CA_CERT="}});
    if (!text.starts_with("RCLONE_RC_")) variables.push_back(text);
  }
  return variables;
}

// The child is killed when the calling thread ends. It has its own process group, so that Ctrl-C
// leaves it to write the last of the ledger.
pid_t Spawn(std::vector<std::string> arguments, std::vector<std::string> environment, int log) {
  const auto pointers = [](std::vector<std::string>& words) {
    std::vector<char*> list(words.size() + 1);
    std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
    return list;
  };
  const std::vector<char*> argv = pointers(arguments);
  const std::vector<char*> envp = pointers(environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  if (getppid() == parent) execvpe(argv[0], argv.data(), envp.data());
  _exit(kNotStarted);
}

// Gives the address once the log shows it, or else the whole log; and then reads on to the end.
void FollowLog(int log, std::promise<absl::StatusOr<std::string>> address) {
  std::string text;
  std::string url;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(log, block.data(), block.size())) > 0;) {
    if (!url.empty()) continue;
    text.append(block.data(), size);
    if (RE2::PartialMatch(text, R"((http://127\.0\.0\.1:\d+)/)", &url)) address.set_value(url);
  }
  close(log);
  if (!url.empty()) return;
  address.set_value(text.empty() ? Refusal("object storage needs rclone, which is not on the PATH; "
                                           "install it with: sudo apt install rclone")
                                 : Refusal("rclone does not start: ", text));
}

absl::StatusOr<google::protobuf::Struct> ParseAnswer(const HttpReply& reply) {
  google::protobuf::Struct answer;
  if (!google::protobuf::util::JsonStringToMessage(reply.body, &answer).ok()) {
    return Failure("rclone answered with status ", reply.status);
  }
  if (reply.status == 200) return answer;
  const std::string error = absl::StrReplaceAll((*answer.mutable_fields())["error"].string_value(),
                                                {{"\n", " "}, {"\t", ""}});
  return reply.status == 404 ? absl::NotFoundError(error) : Failure(error);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Rclone>> Rclone::Start() {
  std::array<int, 2> log{};
  if (pipe2(log.data(), O_CLOEXEC) != 0) return SystemError("start", "rclone");
  const std::string password = RandomHex(16);
  std::unique_ptr<Rclone> rclone(new Rclone);
  rclone->authorization_ = "Basic " + absl::Base64Escape("fanjoin:" + password);
  // Small files wait on the store's latency, so many go at once, and none with a buffer of its own.
  rclone->child_ = Spawn(
      {"rclone", "rcd", "--rc-addr=127.0.0.1:0", "--rc-serve", "--log-level=NOTICE",
       "--ask-password=false", "--rc-server-read-timeout=24h", "--rc-server-write-timeout=24h",
       "--low-level-retries=2", "--contimeout=10s", "--timeout=1m", "--use-server-modtime",
       "--no-check-dest", "--transfers=64", "--buffer-size=0"},
      ChildEnvironment(password), log[1]);
  close(log[1]);
  std::promise<absl::StatusOr<std::string>> address;
  auto found = address.get_future();
  rclone->log_reader_ = std::jthread(FollowLog, log[0], std::move(address));
  ASSIGN_OR_RETURN(const std::string url, found.get());
  ASSIGN_OR_RETURN(rclone->url_, ParseUrl(url));
  return rclone;
}

Rclone::~Rclone() {
  if (child_ < 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

absl::StatusOr<HttpReply> Rclone::Send(const std::string& target, const std::string& json,
                                       const BlockReader* read) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<HttpConnection>());
  std::unique_ptr<HttpConnection> connection = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  HttpRequest request{.url = url_, .json = json, .headers = {{"Authorization", authorization_}}};
  request.url.target = target;
  absl::StatusOr<HttpReply> reply = connection->Send(request, read);
  lock.lock();
  idle_.push_back(std::move(connection));
  return reply;
}

absl::StatusOr<google::protobuf::Struct> Rclone::Call(const std::string& method,
                                                      const std::string& json) {
  ASSIGN_OR_RETURN(const HttpReply reply, Send("/" + method, json, nullptr));
  return ParseAnswer(reply);
}

absl::Status Rclone::Get(const std::string& remote, const std::string& name, BlockReader read) {
  ASSIGN_OR_RETURN(const HttpReply reply,
                   Send("/" + PercentEncoded("[" + remote + "]/" + name), "", &read));
  return reply.status == 200 ? absl::OkStatus() : ParseAnswer(reply).status();
}

}  // namespace fanjoin
