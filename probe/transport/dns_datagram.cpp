#include "probe/transport/dns_datagram.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/dns_question.hpp"
#include "common/net/refusal.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

constexpr Duration query_spacing = 1s;
// A resolver works on each copy for seconds, and Docker does not remove a container until it is
// done.
constexpr int max_unanswered_copies = 5;
constexpr std::uint16_t closed_udp_port = 61327;
constexpr std::size_t query_id_bytes = 2;

bool is_known_resolver(const std::string& server) {
  return std::ranges::count(system_name_servers(), server) > 0 ||
         (!is_guessing() && !is_a_listener(server));
}

class DatagramExchange {
 public:
  DatagramExchange(const std::string& server, std::uint16_t port, const std::string& question)
      : server_(server), question_(question), client_(server, port) {}

  std::string run() {
    wait_for(is_resolver_ ? Awaited::resolver : Awaited::packet);
    for (int copy = 1, slow_copies = 0;; ++copy) {
      if (slow_copies < max_unanswered_copies || is_alive_ || packet_wait() == Duration()) {
        if (!client_.send(question_)) end_with_refusal();
        note_query(server_, QueryEvent::sent);
        if (copy > 1 && !is_alive_ && packet_wait() > Duration()) ask_for_signs_of_life();
      }
      const bool is_hurried = !is_resolver_ && copy < connection_copies();
      if (!is_hurried) ++slow_copies;
      if (auto reply = await_reply(is_hurried ? copy_spacing : query_spacing)) return *reply;
    }
  }

 private:
  [[noreturn]] void end_with_refusal() const {
    if (!is_refusal(errno)) end_with_errno(errno, server_);
    note_query(server_, QueryEvent::refused);
    throw AttemptEnded{Outcome::blocked, "the name server cannot be reached"};
  }

  // A resolver answers for localhost by itself. And if a host refuses a closed port just after
  // this one, then something took the query, since no limit on ICMP can have hidden its refusal.
  void ask_for_signs_of_life() {
    if (is_beyond_the_machine(server_) && !is_a_listener(server_)) return;
    if (!is_resolver_ && !is_a_listener(server_)) {
      if (!at_closed_port_) at_closed_port_.emplace(server_, closed_udp_port);
      at_closed_port_->send("");
    }
    // With another id, so that the reply is told apart.
    auto question = dns_question("localhost", "A", false);
    question.replace(0, query_id_bytes, {static_cast<char>(~question_[0]), question_[1]});
    if (!client_.send(question)) end_with_refusal();
  }

  std::optional<std::string> await_reply(Duration limit) {
    pollfd sockets[] = {{client_.number(), POLLIN, 0},
                        {at_closed_port_ && !is_resolver_ ? at_closed_port_->number() : -1, 0, 0}};
    if (!await_any(sockets, static_cast<int>(limit / 1ms))) return std::nullopt;
    if (sockets[0].revents == 0) {
      is_resolver_ = true;
      end_guessing();
      if (!is_alive_) wait_for(Awaited::resolver);
      return std::nullopt;
    }
    char reply[4096];
    const auto size = read(client_.number(), reply, sizeof reply);
    if (size < 0) end_with_refusal();
    note_possible_egress();
    note_message_taken(began_);
    if (size == 0 || reply[0] != static_cast<char>(~question_[0])) {
      note_packet();
      return std::string(reply, static_cast<std::size_t>(size));
    }
    if (!std::exchange(is_alive_, true)) note_connection();
    is_resolver_ = true;
    return std::nullopt;
  }

  const std::string& server_;
  const std::string& question_;
  DatagramSocket client_;
  std::optional<DatagramSocket> at_closed_port_;
  bool is_resolver_ = is_known_resolver(server_);
  bool is_alive_ = false;
  Duration began_ = boot_clock();
};

}  // namespace

std::string exchange_datagram(const std::string& server, std::uint16_t port,
                              const std::string& question) {
  return DatagramExchange(server, port, question).run();
}

}  // namespace canary
