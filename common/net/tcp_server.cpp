#include "common/net/tcp_server.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <future>
#include <list>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>  // Asio 1.81 uses std::exchange without including it

#include "common/net/tcp_connection.hpp"

namespace canary {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Clock = TcpConnection::Clock;
using Watch = asio::posix::stream_descriptor;

constexpr auto rounds_interval = 100ms;
constexpr auto quiet_after = 400ms;
constexpr auto time_to_speak = 1s;
// A peer that has closed its side may still be reading, but more likely it has given up.
constexpr auto gone_after = 1s;

struct Port {
  Watch watch;
  ConversationMaker make_conversation;
  std::uint32_t turned_away = 0;
  // Accepted since its queue was last empty. The queue has been no longer than that.
  std::uint32_t streak = 0;
  std::uint32_t longest_streak = 0;  // since the last sweep

  TcpServer::Missed take_stock() {
    const auto dropped = dropped_by_kernel(watch.native_handle());
    const auto queue = accept_queue_of(watch.native_handle());
    const auto longest = std::max(std::exchange(longest_streak, 0), streak + queue.length);
    return {dropped, turned_away, longest >= queue.room};
  }
};

struct Client;
using Clients = std::list<std::shared_ptr<Client>>;  // the one idle longest is first

struct Client {
  Watch watch;
  Port& port;
  Address source;
  std::optional<TcpConnection> connection;  // until it is closed
  Clock::time_point accepted = Clock::now();
  std::size_t held_bytes = 0;
  Clients::iterator among_all;
  Clients::iterator among_source;
};

// Waits for readiness, never for data: bytes stay in the kernel until a conversation hears them,
// so a drain cannot overtake a read that has completed but was not yet handled.
asio::awaitable<void> ready(Watch& watch, Watch::wait_type event) {
  boost::system::error_code cancelled;
  co_await watch.async_wait(event, asio::redirect_error(asio::use_awaitable, cancelled));
}

}  // namespace

class TcpServer::Loop {
 public:
  Loop(std::vector<TcpPort>& ports, const ConnectionLimits& limits) : limits_(limits) {
    for (auto& [listener, make_conversation] : ports) {
      ports_.push_back({Watch(context_, listener.release()), std::move(make_conversation)});
      spawn(accept_for_ever(ports_.back()));
    }
    spawn(make_rounds());
    thread_ = std::thread([this] { context_.run(); });
  }

  ~Loop() {
    asio::post(context_, [this] {
      drain();
      for (auto& port : ports_) port.watch.close();
      for (const auto& client : Clients(clients_)) close(*client);
      context_.stop();
    });
    thread_.join();
  }

  std::vector<Missed> sweep(bool with_drain) {
    std::packaged_task<std::vector<Missed>()> task([&] {
      if (with_drain) drain();
      std::vector<Missed> missed;
      for (auto& port : ports_) missed.push_back(port.take_stock());
      return missed;
    });
    auto result = task.get_future();
    asio::post(context_, [task = std::move(task)]() mutable { task(); });
    return result.get();
  }

 private:
  // An exception here means that memory ran out. Ending the process makes that a gap.
  void spawn(asio::awaitable<void> task) {
    asio::co_spawn(context_, std::move(task), [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    });
  }

  asio::awaitable<void> rest() {
    asio::steady_timer timer(context_, rounds_interval);
    co_await timer.async_wait(asio::use_awaitable);
  }

  asio::awaitable<void> accept_for_ever(Port& port) {
    for (;;) {
      co_await ready(port.watch, Watch::wait_read);
      if (!accept(port, 16)) co_await rest();
    }
  }

  asio::awaitable<void> converse(std::shared_ptr<Client> client) {
    while (client->connection) {
      // While a reply is unsent we read no more, so a peer that never reads cannot fill memory.
      const bool writing = client->connection->wants_to_write();
      const bool only_waiting = !writing && client->connection->peer_closed();
      co_await ready(client->watch, writing        ? Watch::wait_write
                                    : only_waiting ? Watch::wait_error
                                                   : Watch::wait_read);
      if (!client->connection) break;
      if (only_waiting && client->connection->waiting()) {
        close(*client);  // the peer has reset the connection
        break;
      }
      client->connection->flush();
      if (!writing && client->connection->read_block()) touch(*client);
      settle(*client);
      make_room();
    }
  }

  void make_room() {
    while (held_bytes_ > limits_.held_bytes && evict(clients_, true)) {
    }
  }

  asio::awaitable<void> make_rounds() {
    for (;;) {
      co_await rest();
      const auto now = Clock::now();
      for_each_client([&](Client& client, TcpConnection& connection) {
        if (connection.waiting()) {
          if (connection.peer_closed() && now - connection.last_heard() > gone_after) close(client);
          return;
        }
        const auto deadline = connection.is_held() ? limits_.held_deadline : limits_.deadline;
        if (now - connection.last_progress() > deadline) return close(client);
        if (now - connection.last_heard() > quiet_after) connection.pause();
      });
    }
  }

  // `action` may close the client that it is given, and no other.
  template <typename Action>
  void for_each_client(const Action& action) {
    for (auto next = clients_.begin(); next != clients_.end();) {
      const auto client = *next++;
      if (client->connection) action(*client, *client->connection);
    }
  }

  // False if the process is out of descriptors or memory.
  bool accept(Port& port, int most) {
    for (int i = 0; i < most; ++i) {
      sockaddr_storage source{};
      socklen_t size = sizeof source;
      Descriptor socket(accept4(port.watch.native_handle(), reinterpret_cast<sockaddr*>(&source),
                                &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (socket || errno == ECONNABORTED)
        port.longest_streak = std::max(port.longest_streak, ++port.streak);
      if (socket) {
        admit(port, std::move(socket), Address(source));
      } else if (errno == EAGAIN) {
        port.streak = 0;
        break;
      } else if (errno != ECONNABORTED) {
        ++port.turned_away;
        evict(clients_, false);
        return false;
      }
    }
    return true;
  }

  void admit(Port& port, Descriptor socket, const Address& source) {
    const auto group = source.masked(source.is_v4() ? 32 : 64);
    const auto same = by_source_.find(group);
    if (same != by_source_.end() && same->second.size() >= limits_.connections_per_source) {
      evict(same->second, false);
    } else if (clients_.size() >= limits_.connections) {
      evict(clients_, false);
    }

    const auto destination = local_address(socket);
    auto client = std::make_shared<Client>(Client{Watch(context_, socket.release()), port, group});
    const auto resume = [this, weak = std::weak_ptr(client)] {
      asio::post(context_, [this, weak] {
        const auto resumed = weak.lock();
        if (!resumed || !resumed->connection) return;
        resumed->connection->resume();
        settle(*resumed);
        if (resumed->connection) resumed->watch.cancel();  // it may have to wait to write now
        make_room();
      });
    };
    client->connection.emplace(client->watch.native_handle(),
                               port.make_conversation({source, destination, resume}));
    client->among_all = clients_.insert(clients_.end(), client);
    client->among_source = by_source_[group].insert(by_source_[group].end(), client);
    spawn(converse(std::move(client)));
  }

  void touch(Client& client) {
    clients_.splice(clients_.end(), clients_, client.among_all);
    auto& same = by_source_[client.source];
    same.splice(same.end(), same, client.among_source);
  }

  void settle(Client& client) {
    if (!client.connection) return;
    if (client.connection->over()) return close(client);
    held_bytes_ -= std::exchange(client.held_bytes, client.connection->held_bytes());
    held_bytes_ += client.held_bytes;
  }

  // Closes the first that is idle, or failing that the first. False if there is none.
  bool evict(const Clients& among, bool for_memory) {
    auto found = std::ranges::find_if(among, [&](const auto& client) {
      return !client->connection->waiting() && (!for_memory || client->held_bytes > 0);
    });
    if (found == among.end()) found = among.begin();
    if (found == among.end()) return false;
    const auto client = *found;
    if (Clock::now() - client->accepted < time_to_speak) ++client->port.turned_away;
    close(*client);
    return true;
  }

  // The caller holds a reference to the client.
  void close(Client& client) {
    if (!client.connection) return;
    client.connection->end();
    client.connection.reset();
    client.watch.close();
    held_bytes_ -= client.held_bytes;
    const auto same = by_source_.find(client.source);
    same->second.erase(client.among_source);
    if (same->second.empty()) by_source_.erase(same);
    clients_.erase(client.among_all);
  }

  void drain() {
    for (auto& port : ports_) accept(port, SOMAXCONN + 1);
    for_each_client([&](Client& client, TcpConnection& connection) {
      connection.read_all();
      if (connection.has_spoken()) connection.pause();
      const bool writing = connection.wants_to_write();
      settle(client);
      if (writing && client.connection) client.watch.cancel();
    });
  }

  const ConnectionLimits limits_;
  asio::io_context context_{1};
  std::list<Port> ports_;
  Clients clients_;
  std::map<Address, Clients> by_source_;
  std::size_t held_bytes_ = 0;
  std::thread thread_;
};

TcpServer::TcpServer(std::vector<TcpPort> ports, const ConnectionLimits& limits)
    : loop_(std::make_unique<Loop>(ports, limits)) {}

TcpServer::~TcpServer() = default;

std::vector<TcpServer::Missed> TcpServer::sweep(bool drain) { return loop_->sweep(drain); }

}  // namespace canary
