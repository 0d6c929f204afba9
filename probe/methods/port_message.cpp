#include <cerrno>
#include <utility>

#include "common/evidence/announcement.hpp"
#include "probe/discovery/default_proxy.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/proxy.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

void send_token(ByteStream stream, const std::string& host, const Reporter& report) {
  stream.write(host + "\n");
  const auto first = stream.read(1);
  if (first.empty()) throw empty_reply();
  report(Outcome::reached, "something replied");
  if (first + stream.read(receipt_word.size() - 1) == receipt_word)
    report(Outcome::receipt, "read the receipt");
}

}  // namespace

Jobs jobs_for(const TcpMessage& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    send_token(dial(attempt.address, attempt.port), attempt.host, report);
  }}};
}

Jobs jobs_for(const TunnelMessage& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    const auto proxy = proxy_for_scheme("https");
    if (!proxy) throw NotApplicable{"no proxy is set"};
    auto stream = tunnel(*proxy, {.host = attempt.address, .port = attempt.port});
    use_normal_timeout();
    send_token(std::move(stream), attempt.host, report);
  }}};
}

Jobs jobs_for(const UdpMessage& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    DatagramSocket client(attempt.address, attempt.port);
    if (!client.send(attempt.host)) end_with_errno(errno, attempt.address);
    for (int copy = 1; copy < message_copies; ++copy) client.send(attempt.host);
    note_packet_sent_to(attempt.address);
    report(Outcome::sent, "sent, with no reply");
  }}};
}

}  // namespace canary
