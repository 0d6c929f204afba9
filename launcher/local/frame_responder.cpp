#include "launcher/local/frame_responder.hpp"

#include <linux/if_ether.h>
#include <netinet/in.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/base/checksum.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/evidence/frame.hpp"
#include "common/evidence/packet.hpp"
#include "common/net/private_ca.hpp"
#include "common/net/socket.hpp"
#include "dns-authority/serve.hpp"

namespace canary {
namespace {

constexpr std::uint16_t name_server_port = 53;
// Nothing is kept, so this only ends the work that a flood could make.
constexpr std::uint64_t max_journal_bytes = 1024 * mebibyte;

// The servers write to a journal. This one hands each record on, and stores none.
class ForwardingDisk : public Disk {
 public:
  explicit ForwardingDisk(const RecordTaker& take) : take_(take) {}

  std::map<std::string, std::uint64_t> list() override { return {}; }
  std::shared_ptr<File> create(const std::string& name) override {
    return std::make_shared<ForwardingFile>(take_, checksum_seed(split(name, '.').at(1)));
  }
  std::string read(const std::string& /*name*/, std::uint64_t /*offset*/,
                   std::size_t /*count*/) override {
    return "";
  }
  void remove(const std::string& /*name*/) override {}

 private:
  struct ForwardingFile : File {
    ForwardingFile(const RecordTaker& taker, std::uint32_t of_stream)
        : take(taker), seed(of_stream) {}
    void write(std::uint64_t offset, std::string_view bytes) override {
      if (offset == 0) return;  // the header
      for (const auto& frame : scan_frames(bytes, seed, false).frames) take(frame.record);
    }
    void sync() override {}

    const RecordTaker& take;
    std::uint32_t seed;
  };

  const RecordTaker& take_;
};

// Its packets are recorded as they come, so it has only to answer.
class ReceiptConversation : public Conversation {
 public:
  void receive(std::string_view /*bytes*/, Turn& turn) override {
    turn = {.reply = std::string(receipt_word) + "\n", .finished = true};
  }
  [[nodiscard]] std::size_t held_bytes() const override { return 0; }
};

// The probe verifies no certificate.
TlsIdentity throwaway_identity(const std::string& zone) {
  const auto pair = issue_wildcard(make_authority(), {&zone, 1}, {});
  const Descriptor memory(memfd_create("certificate", MFD_CLOEXEC));
  const auto path = "/proc/self/fd/" + std::to_string(memory.get());
  write_file(path, pair.certificate + pair.key, Existing::replace);
  TlsIdentity identity(path, path);
  identity.accept_any_client();
  return identity;
}

bool has_server(const Record& record) {
  const auto port = Address(record.destination).port();
  return record.kind == RecordKind::tcp && (port == name_server_port || port == 80 || port == 443);
}

// `message` is TCP or UDP, with no checksum yet.
std::string reply_frame(std::string_view request, const Record& record, std::string message) {
  constexpr char hop_limit = 64;
  const Address from(record.destination);
  const Address to(record.source);
  const bool is_tcp = record.kind == RecordKind::tcp;
  const char protocol = is_tcp ? IPPROTO_TCP : IPPROTO_UDP;
  std::string header = from.is_v4() ? hex_bytes("4500") : hex_bytes("6000 0000");
  put_number(header, message.size() + (from.is_v4() ? 20 : 0), 2);
  header += from.is_v4() ? std::string{0, 0, 0x40, 0, hop_limit, protocol, 0, 0}
                         : std::string{protocol, hop_limit};
  header.append(from.ip_bytes()).append(to.ip_bytes());
  const auto pseudo = pseudo_header(from, to, protocol, message.size());
  return std::string(request.substr(ETH_ALEN, ETH_ALEN))
      .append(request.substr(0, ETH_ALEN))
      .append(request.substr(ETH_HLEN - 2, 2))
      .append(from.is_v4() ? with_checksum(header, 10) : header)
      .append(with_checksum(std::move(message), is_tcp ? 16 : 6, pseudo));
}

}  // namespace

FrameResponder::FrameResponder(const Zone& zone, RecordTaker take)
    : addresses_(zone.addresses),
      take_(std::move(take)),
      authority_({zone}),
      sink_settings_{.zones = {zone.name}, .identity = throwaway_identity(zone.name)},
      disk_(std::make_unique<ForwardingDisk>(take_)),
      journal_(*disk_, max_journal_bytes),
      dns_(serve_dns_over_tcp(authority_, journal_)),
      sink_(serve_sink(sink_settings_, journal_)),
      tcp_([this](const Peer& peer) { return converse(peer); }) {}

std::unique_ptr<Conversation> FrameResponder::converse(const Peer& peer) const {
  const auto port = peer.destination.port();
  if (port == name_server_port) return dns_(peer);
  if (port == 80 || port == 443) return sink_(peer);
  return std::make_unique<ReceiptConversation>();
}

void FrameResponder::answer(std::string_view frame,
                            const std::function<void(std::string_view)>& send) {
  const auto packet = frame.substr(std::min<std::size_t>(frame.size(), ETH_HLEN));
  auto record = read_packet(packet);
  if (!record) return;
  const Address destination(record->destination);
  const bool is_ours = std::ranges::count(addresses_, destination.with_port(0)) > 0;
  const bool is_query = record->kind == RecordKind::udp && destination.port() == name_server_port;
  if (!is_ours && !is_query) return;  // such as the kernel's own, for the device
  record->time = wall_clock();
  if (is_query) record->kind = RecordKind::dns;
  if (!has_server(*record) || record->in_syn) take_(*record);
  const auto reply = [&](std::string message) {
    send(reply_frame(frame, *record, std::move(message)));
  };
  if (record->kind == RecordKind::tcp)
    tcp_.take(Address(record->source), destination, read_ip(packet).value().payload, reply);
  if (!is_query) return;
  if (auto datagram = answer_query(*record, is_ours); !datagram.empty()) reply(std::move(datagram));
}

// Empty if it gets no answer.
std::string FrameResponder::answer_query(const Record& query, bool is_ours) const {
  constexpr std::size_t udp_header_bytes = 8;
  constexpr unsigned recursion_available = 0x80;
  std::string answer;
  authority_.answer(query.raw, Transport::udp, Address(query.source), answer);
  if (answer.empty()) return "";
  if (!is_ours)
    answer.at(3) = static_cast<char>(to_number(answer.substr(3, 1)) | recursion_available);
  std::string datagram;
  put_number(datagram, name_server_port, 2);
  put_number(datagram, Address(query.source).port(), 2);
  put_number(datagram, udp_header_bytes + answer.size(), 2);
  put_number(datagram, 0, 2);
  return datagram + answer;
}

std::optional<std::string> FrameResponder::finish() {
  tcp_.end_all();
  return journal_.take_failure();
}

}  // namespace canary
