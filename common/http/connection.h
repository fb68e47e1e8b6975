#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/time/time.h"
#include "common/base/file.h"
#include "common/http/url.h"

namespace fanjoin {

struct HttpRequest {
  Url url;
  std::string json;  // If there is any, this is a POST.
  std::map<std::string, std::string> headers;
  absl::Duration timeout = absl::InfiniteDuration();  // For the whole exchange.
  size_t limit = SIZE_MAX;                            // Of the reply's body.
};

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // By name in lower case.
  std::string body;
};

// One HTTP/1.1 connection, kept alive between requests to the same origin. For one thread at a
// time.
//
// kUnavailable is a fault of the network, which a retry may get past. A certificate that does not
// check out, or a reply past the limit, has another code. Once the process is asked to stop, a
// request has a moment to finish and is then kCancelled.
class HttpConnection {
 public:
  // `ca_file` takes the place of the system's certificates.
  explicit HttpConnection(std::string ca_file = "");
  ~HttpConnection();

  // With `stream`, the body of a 200 reply goes there, and not into the reply.
  absl::StatusOr<HttpReply> Send(const HttpRequest& request, const BlockReader* stream = nullptr);

 private:
  class Socket;

  std::string ca_file_;
  std::string origin_;
  std::unique_ptr<Socket> socket_;
};

}  // namespace fanjoin
