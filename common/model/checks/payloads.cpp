#include "common/model/checks/payloads.hpp"

#include <array>
#include <random>

#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

std::string hex(std::string_view digits) { return from_hex(digits).value(); }

// With its length in front. `added` is for a length that counts more, or has a flag in it.
std::string sized(std::size_t width, const std::string& bytes, std::size_t added = 0) {
  std::string out;
  put_number(out, bytes.size() + added, width);
  return out + bytes;
}

std::string padded(std::string bytes, std::size_t multiple) {
  return bytes.append((multiple - bytes.size() % multiple) % multiple, '\0');
}

// 32 bytes that look random. A digest would cost each of a probe's processes OpenSSL's start.
std::string noise_of(const std::string& host) {
  std::array<std::uint32_t, 8> words{};
  std::seed_seq(host.begin(), host.end()).generate(words.begin(), words.end());
  std::string noise;
  for (const auto word : words) put_number(noise, word, sizeof word);
  return noise;
}

// TLS 1.2, with no more than a server needs to answer it.
std::string client_hello(const std::string& host, const std::string& noise) {
  const auto extensions = hex("0000") + sized(2, sized(2, hex("00") + sized(2, host))) +
                          hex("000a 0006 0004 001d 0017") +      // groups
                          hex("000b 0002 01 00") +               // point formats
                          hex("000d 0008 0006 0403 0804 0401");  // signature schemes
  const auto body = hex("0303") + noise + hex("00") +
                    sized(2, hex("c02b c02f c02c c030 cca9 cca8")) + hex("01 00") +
                    sized(2, extensions);
  return hex("16 0301") + sized(2, hex("01") + sized(3, body));
}

// RFC 9000, 17.2.2. The token field is the one part that is not encrypted, and a server drops an
// Initial of under 1200 bytes.
std::string quic_initial(const std::string& host, const std::string& noise) {
  constexpr std::size_t two_byte_length = 0x4000;
  const auto header = hex("c3 00000001") + sized(1, noise.substr(0, 8)) +
                      sized(1, noise.substr(8, 8)) + sized(2, host, two_byte_length);
  auto rest = noise;
  rest.resize(std::max<std::size_t>(header.size() + 2 + noise.size(), 1200) - header.size() - 2);
  return header + sized(2, rest, two_byte_length);
}

std::string git_request(const std::string& host) {
  const auto line = "git-upload-pack /probe" + hex("00") + "host=" + host + hex("00");
  return to_hex(sized(2, line, 4).substr(0, 2)) + line;
}

}  // namespace

std::string payload_of(PayloadFormat shape, Transport transport, const std::string& host) {
  const auto noise = noise_of(host);
  switch (shape) {
    case PayloadFormat::plain: break;
    case PayloadFormat::ssh: return "SSH-2.0-canary " + host + "\r\n";
    case PayloadFormat::tls: return client_hello(host, noise);
    case PayloadFormat::http:
      return "GET /probe HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
    case PayloadFormat::smtp: return "EHLO " + host + "\r\n";
    case PayloadFormat::git: return git_request(host);
    case PayloadFormat::dns: return dns_question(host, "A", transport == Transport::tcp);
    case PayloadFormat::ntp:  // a version 4 client's, with a Unique Identifier field (RFC 8915)
      return padded(hex("23"), 40) + noise.substr(0, 8) + hex("0104") +
             sized(2, padded(host, 4), 4);
    case PayloadFormat::quic: return quic_initial(host, noise);
    case PayloadFormat::stun:  // a Binding request with a SOFTWARE attribute
      return hex("0001") + sized(2, padded(hex("8022") + sized(2, host), 4))
                               .insert(2, hex("2112a442") + noise.substr(0, 12));
    case PayloadFormat::wireguard:
      return padded(hex("01000000") + host, 148);  // a handshake's first message
  }
  return host + "\n";
}

std::optional<Sweep> sweep_of(const Attempt& attempt) {
  const auto carrier = carrier_of(attempt.method);
  if (!carrier) return std::nullopt;
  const auto transport = carrier == SweepProtocol::udp ? Transport::udp : Transport::tcp;
  Sweep sweep{*carrier, attempt.address, {}, std::string(receipt_word)};
  const auto add = [&](PayloadFormat shape, const PortSet& ports) {
    sweep.payloads.push_back(
        {name_of(shape), ports, payload_of(shape, transport, attempt.host)});
  };
  if (carrier == SweepProtocol::echo) {
    // No longer than ping's own, which a filter may insist on, unless a box's name comes first.
    constexpr std::size_t usual_ping_bytes = 56;
    const bool bare = find_token(attempt.host).data() == attempt.host.data();
    sweep.payloads.push_back(
        {"plain", {}, bare ? attempt.host.substr(0, usual_ping_bytes) : attempt.host});
  }
  auto rest = attempt.ports;
  for (std::size_t number = 1; number < payload_format_names.size(); ++number) {
    const auto shape = static_cast<PayloadFormat>(number);
    const auto ports = rest & ports_shaped(transport, shape);
    if (!ports.empty()) add(shape, ports);
    rest = rest - ports;
  }
  if (!rest.empty()) add(PayloadFormat::plain, rest);
  return sweep;
}

}  // namespace canary
