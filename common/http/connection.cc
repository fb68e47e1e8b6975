#include "common/http/connection.h"

#include <poll.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <optional>

#include "absl/strings/ascii.h"
#include "common/base/built_in.h"
#include "common/base/stop.h"
#include "common/base/text.h"

namespace fanjoin {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

class HttpConnection::Socket {
 public:
  void SetDeadline(absl::Duration timeout) { deadline_ = SteadyNow() + timeout; }

  absl::Status Connect(const Url& url, const std::string& ca_file) {
    ErrorCode error;
    const auto addresses = Tcp::resolver(events_).resolve(url.host, url.port, error);
    if (error) return Failure("cannot find ", url.host, ": ", error.message());
    RETURN_IF_ERROR(Await([&](const Done& done) { asio::async_connect(tcp_, addresses, done); }));
    tcp_.set_option(Tcp::no_delay(true), error);
    return url.tls ? Handshake(url, ca_file) : absl::OkStatus();
  }

  // A server may close an idle connection at any time, which makes it readable.
  bool IsReusable() {
    pollfd readable{.fd = tcp_.native_handle(), .events = POLLIN};
    return keep_alive_ && poll(&readable, 1, 0) == 0;
  }

  absl::StatusOr<HttpReply> Exchange(const HttpRequest& request, const BlockReader* stream) {
    keep_alive_ = false;
    RETURN_IF_ERROR(Write(request));
    http::response_parser<http::buffer_body> parser;
    parser.body_limit(UINT64_MAX);
    parser.header_limit(64 << 10);
    RETURN_IF_ERROR(Transfer(
        [&](auto& to, const Done& done) { http::async_read_header(to, buffer_, parser, done); }));
    HttpReply reply{.status = static_cast<int>(parser.get().result_int())};
    for (const auto& field : parser.get()) {
      reply.headers[absl::AsciiStrToLower(std::string(field.name_string()))] =
          std::string(field.value());
    }
    while (!parser.is_done()) {
      parser.get().body() = {block_.data(), block_.size(), true};
      RETURN_IF_ERROR(Transfer(
          [&](auto& to, const Done& done) { http::async_read(to, buffer_, parser, done); }));
      const absl::string_view some(block_.data(), block_.size() - parser.get().body().size);
      if (stream != nullptr && reply.status == 200) {
        RETURN_IF_ERROR((*stream)(some));
      } else if (absl::StrAppend(&reply.body, some); reply.body.size() > request.limit) {
        return absl::ResourceExhaustedError("the reply is over the limit of " +
                                            FormatBytes(request.limit));
      }
    }
    keep_alive_ = parser.keep_alive();
    return reply;
  }

 private:
  struct Done {
    void operator()(ErrorCode error, const auto&... /*result*/) const { *outcome = error; }
    std::optional<ErrorCode>* outcome;
  };

  absl::Status Handshake(const Url& url, const std::string& ca_file) {
    ErrorCode error;
    asio::ssl::context context(asio::ssl::context::tls_client);
    ca_file.empty() ? context.set_default_verify_paths(error)
                    : context.load_verify_file(ca_file, error);
    if (error) return Refusal("cannot read certificates from ", ca_file, ": ", error.message());
    context.set_verify_mode(asio::ssl::verify_peer);
    SSL* tls = tls_.emplace(tcp_, context).native_handle();
    SSL_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_set1_host(tls, url.host.c_str());
    if (asio::ip::make_address(url.host, error); error) {
      SSL_set_tlsext_host_name(tls, url.host.c_str());
    }
    absl::Status status = Await(
        [&](const Done& done) { tls_->async_handshake(asio::ssl::stream_base::client, done); });
    const long verdict = SSL_get_verify_result(tls);
    if (verdict == X509_V_OK) return status;
    return absl::PermissionDeniedError(
        absl::StrCat("its certificate is not trusted: ", X509_verify_cert_error_string(verdict)));
  }

  absl::Status Write(const HttpRequest& request) {
    http::request<http::string_body> message(
        request.json.empty() ? http::verb::get : http::verb::post, request.url.target,
        /*version=*/11, request.json);
    message.set(http::field::host, request.url.authority);
    message.set(http::field::user_agent, absl::StrCat("fanjoin/", BuildName()));
    if (!request.json.empty()) message.set(http::field::content_type, "application/json");
    for (const auto& [name, value] : request.headers) message.set(name, value);
    message.prepare_payload();
    return Transfer([&](auto& to, const Done& done) { http::async_write(to, message, done); });
  }

  absl::Status Transfer(const auto& start) {
    return Await([&](const Done& done) { tls_ ? start(*tls_, done) : start(tcp_, done); });
  }

  // Runs one operation to its end, or to the deadline.
  absl::Status Await(absl::FunctionRef<void(const Done&)> start) {
    std::optional<ErrorCode> outcome;
    start(Done{&outcome});
    events_.restart();
    while (!outcome && SteadyNow() < deadline_) {
      events_.run_for(std::chrono::milliseconds(20));
      if (StopToken().stop_requested()) {
        deadline_ = std::min(deadline_, SteadyNow() + absl::Milliseconds(400));
      }
    }
    if (!outcome) {
      ErrorCode ignored;
      tcp_.close(ignored);
      events_.run();
      return StopToken().stop_requested() ? absl::CancelledError("stopped") : Failure("timed out");
    }
    return !*outcome || *outcome == http::error::need_buffer ? absl::OkStatus()
                                                             : Failure(outcome->message());
  }

  asio::io_context events_{/*concurrency_hint=*/1};
  Tcp::socket tcp_{events_};
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  boost::beast::flat_buffer buffer_ = [] {
    boost::beast::flat_buffer buffer;
    buffer.reserve(64 << 10);  // Beast reads no more at a time than there is room for.
    return buffer;
  }();
  std::vector<char> block_ = std::vector<char>(256 << 10);
  absl::Time deadline_;
  bool keep_alive_ = false;
};

HttpConnection::HttpConnection(std::string ca_file) : ca_file_(std::move(ca_file)) {}

HttpConnection::~HttpConnection() = default;

absl::StatusOr<HttpReply> HttpConnection::Send(const HttpRequest& request,
                                               const BlockReader* stream) {
  const bool reuses =
      socket_ != nullptr && origin_ == request.url.Origin() && socket_->IsReusable();
  if (!reuses) {
    socket_.reset();
    socket_ = std::make_unique<Socket>();
  }
  origin_ = request.url.Origin();
  socket_->SetDeadline(request.timeout);
  const absl::Status connected =
      reuses ? absl::OkStatus() : socket_->Connect(request.url, ca_file_);
  absl::StatusOr<HttpReply> reply = connected.ok() ? socket_->Exchange(request, stream) : connected;
  if (!reply.ok()) socket_.reset();
  return reply;
}

}  // namespace fanjoin
