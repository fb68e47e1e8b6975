#include "common/http/url.h"

#include <boost/url/src.hpp>

namespace fanjoin {

absl::StatusOr<Url> ParseUrl(const std::string& text, const Url* base) {
  const auto reference = boost::urls::parse_uri_reference(text);
  if (!reference) return Refusal("not a valid URL");
  boost::urls::url url(*reference);
  if (base != nullptr &&
      !boost::urls::resolve(boost::urls::url(base->Origin() + base->target), *reference, url)) {
    return Refusal("not a valid URL");
  }
  const bool tls = url.scheme_id() == boost::urls::scheme::https;
  if ((!tls && url.scheme_id() != boost::urls::scheme::http) || url.encoded_host().empty()) {
    return Refusal("not an http or https URL");
  }
  if (url.has_userinfo()) return Refusal("a URL may not hold a user or password; use a header");
  const std::string target(url.encoded_target());
  return Url{.tls = tls,
             .host = url.host_address(),
             .port = url.port().empty() ? (tls ? "443" : "80") : std::string(url.port()),
             .authority = std::string(url.encoded_host_and_port()),
             .target = target.starts_with('/') ? target : "/" + target};
}

std::string PercentEncoded(absl::string_view text) {
  return boost::urls::encode({text.data(), text.size()}, boost::urls::unreserved_chars);
}

}  // namespace fanjoin
