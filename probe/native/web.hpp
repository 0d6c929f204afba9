#pragma once

#include "common/model/plan/plan.hpp"
#include "probe/native/login.hpp"
#include "probe/native/proxy.hpp"
#include "probe/native/result.hpp"

// The attempts that speak HTTP. docs/formats.md says what each method does.
namespace canary {

struct Request {
  Url url;
  std::optional<Url> proxy;
  std::string host_header;  // empty: the URL's
  std::string server_name;  // likewise
  bool only_v6 = false;
  std::string header;           // one more, with its line's end
  std::optional<bool> tunnels;  // nothing: for an https:// URL alone

  // The proxy makes the request for us, and may answer in the target's place.
  [[nodiscard]] bool forwarded() const {
    return proxy && !proxy->is_socks() && !tunnels.value_or(url.scheme != "http");
  }
};

// Calls `make` with the request, and once more if its proxy asks for a Digest login.
template <typename Make>
auto with_login(Request request, const Make& make) {
  if (!request.proxy) return make(request);
  return with_login(*request.proxy, [&](const Url& proxy) {
    request.proxy = proxy;
    return make(request);
  });
}

ByteStream connect_for(const Request& request);
// With the handshake, if its URL asks for one.
void send_request(ByteStream& stream, const Request& request);
std::optional<std::string> header_in(const std::string& head, const std::string& lower_name);
// Reads on from the head. A page that merely quotes the word, as a proxy's may, is no receipt.
bool has_receipt(ByteStream& stream, const std::string& head);

void try_fetch(const Attempt& attempt, const Tell& tell);
void try_direct(const Attempt& attempt, const Tell& tell);
void try_relay(const Attempt& attempt, const Tell& tell);
void try_mediate(const Attempt& attempt, const Tell& tell);

}  // namespace canary
