#include "common/net/tcp_server.hpp"

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <future>
#include <list>
#include <thread>
#include <utility>  // Asio 1.81 uses std::exchange without including it

#include "common/net/idle_order.hpp"
#include "common/net/tcp_connection.hpp"

namespace canary {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Clock = TcpConnection::Clock;
using Waiter = asio::posix::stream_descriptor;

constexpr auto timeout_scan_interval = 100ms;
constexpr auto quiet_after = 400ms;
constexpr auto grace_period = 1s;
// A peer that has closed its side may still be reading, but more likely it has given up.
constexpr auto gone_after = 1s;

}  // namespace

// Named, because TcpLoop has members of these types.
namespace tcp_loop {

struct Port {
  Waiter waiter;
  ConversationMaker make_conversation;
  std::uint32_t rejected = 0;
  std::uint32_t shed = 0;
  std::uint32_t evicted_idle = 0;
  // Accepted since its queue was last empty. The queue has been no longer than that.
  std::uint32_t streak = 0;
  std::uint32_t longest_streak = 0;  // since the last collection

  TcpServer::Losses take_losses() {
    const auto dropped = dropped_by_kernel(waiter.native_handle());
    const auto queue = accept_queue_of(waiter.native_handle());
    const auto longest = std::max(std::exchange(longest_streak, 0), streak + queue.length);
    return {dropped, rejected, shed, evicted_idle, longest >= queue.room};
  }
};

struct Client;
using Table = IdleOrder<std::shared_ptr<Client>>;

struct Client {
  Descriptor socket;  // until it is first waited for: one that ends at once needs no waiter
  Waiter waiter;
  Port& port;
  std::optional<TcpConnection> connection;  // until it is closed
  Clock::time_point accepted = Clock::now();
  std::size_t held_bytes = 0;
  Table::Position position;

  // Its time in the kernel's queue counts.
  [[nodiscard]] bool is_in_grace_period() {
    return Clock::now() - accepted < grace_period &&
           time_since_data(socket ? socket.get() : waiter.native_handle()) < grace_period;
  }
};

// The first client that is not waiting for a reply, or failing that the first. Null if there is
// none.
std::shared_ptr<Client> longest_idle(const Table::Items& among, bool for_memory) {
  const auto found = std::ranges::find_if(among, [&](const auto& client) {
    return !client->connection->waiting() && (!for_memory || client->held_bytes > 0);
  });
  return found != among.end() ? *found : among.empty() ? nullptr : among.front();
}

}  // namespace tcp_loop

// One thread of a TcpServer, with its own ports and connections.
class TcpLoop {
  using Port = tcp_loop::Port;
  using Client = tcp_loop::Client;

 public:
  TcpLoop(std::vector<TcpPort> ports, const ConnectionLimits& limits) : limits_(limits) {
    for (auto& [listener, make_conversation] : ports) {
      ports_.push_back({Waiter(context_, listener.release()), std::move(make_conversation)});
      spawn(accept_loop(ports_.back()));
    }
    spawn(scan_for_timeouts());
    thread_ = std::thread([this] { context_.run(); });
  }

  ~TcpLoop() {
    asio::post(context_, [this] {
      drain();
      for (auto& port : ports_) port.waiter.close();
      for_each_client([this](Client& client, TcpConnection&) { close(client); });
      context_.stop();
    });
    thread_.join();
  }

  std::future<std::vector<TcpServer::Losses>> collect_losses(bool with_drain) {
    std::packaged_task<std::vector<TcpServer::Losses>()> task([this, with_drain] {
      if (with_drain) drain();
      std::vector<TcpServer::Losses> losses;
      for (auto& port : ports_) losses.push_back(port.take_losses());
      return losses;
    });
    auto result = task.get_future();
    asio::post(context_, [task = std::move(task)]() mutable { task(); });
    return result;
  }

 private:
  // An exception here means that memory ran out. Ending the process makes that a gap.
  void spawn(asio::awaitable<void> task) {
    asio::co_spawn(context_, std::move(task), [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    });
  }

  asio::awaitable<void> wait_an_interval() {
    asio::steady_timer timer(context_, timeout_scan_interval);
    co_await timer.async_wait(asio::use_awaitable);
  }

  asio::awaitable<void> accept_loop(Port& port) {
    for (boost::system::error_code cancelled;;) {
      co_await port.waiter.async_wait(Waiter::wait_read,
                                      asio::redirect_error(asio::use_awaitable, cancelled));
      bool has_more = true;
      for (int i = 0; i < 16 && has_more && !must_wait(); ++i) has_more = accept(port);
      if (std::exchange(is_out_of_resources_, false) || must_wait()) co_await wait_an_interval();
    }
  }

  // Waits for readiness, never for data: bytes stay in the kernel until a conversation reads them,
  // so a drain cannot overtake a read that has completed but was not yet handled.
  void serve(std::shared_ptr<Client> client) {
    if (!client->connection) return;
    auto& waiter = client->waiter;
    if (client->socket) waiter.assign(client->socket.release());
    // While a reply is unsent we read no more, so a peer that never reads cannot fill memory.
    const bool writing = client->connection->wants_to_write();
    const bool only_waiting = !writing && client->connection->peer_closed();
    const auto event = writing        ? Waiter::wait_write
                       : only_waiting ? Waiter::wait_error
                                      : Waiter::wait_read;
    waiter.async_wait(event, [this, client = std::move(client), writing,
                              only_waiting](const boost::system::error_code&) mutable {
      if (!client->connection) return;
      if (only_waiting && client->connection->waiting()) return close(*client);  // it was reset
      const auto progress = client->connection->last_progress();
      client->connection->flush();
      // A client that is reading a long reply sends nothing, and yet is not idle.
      const bool is_active = writing ? client->connection->last_progress() != progress
                                     : client->connection->read_block();
      if (is_active) table_.touch(client->position);
      update_accounting(*client);
      make_room();
      serve(std::move(client));
    });
  }

  void make_room() {
    while (table_.held_bytes() > limits_.held_bytes)
      evict(longest_idle(table_.memory_candidates(), true));
  }

  asio::awaitable<void> scan_for_timeouts() {
    for (;;) {
      co_await wait_an_interval();
      const auto now = Clock::now();
      for_each_client([&](Client& client, TcpConnection& connection) {
        if (connection.waiting()) {
          if (connection.peer_closed() && now - connection.last_received() > gone_after)
            close(client);
          return;
        }
        const auto deadline = connection.is_held() ? limits_.held_deadline : limits_.deadline;
        if (now - connection.last_progress() > deadline) return close(client);
        if (now - connection.last_received() > quiet_after) connection.pause();
      });
    }
  }

  // `action` may close the client that it is given, and no other.
  template <typename Action>
  void for_each_client(const Action& action) {
    for (auto next = table_.all().begin(); next != table_.all().end();) {
      const auto client = *next++;
      if (client->connection) action(*client, *client->connection);
    }
  }

  [[nodiscard]] bool is_full() const { return table_.all().size() >= limits_.connections; }
  [[nodiscard]] bool must_wait() const {
    return is_full() && longest_idle(table_.eviction_candidates(), false)->is_in_grace_period();
  }

  // False if the queue is empty, or the process is out of descriptors or memory.
  bool accept(Port& port) {
    sockaddr_storage source{};
    socklen_t size = sizeof source;
    Descriptor socket(accept4(port.waiter.native_handle(), reinterpret_cast<sockaddr*>(&source),
                              &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket || errno == ECONNABORTED) {
      port.longest_streak = std::max(port.longest_streak, ++port.streak);
      if (socket) admit(port, std::move(socket), Address(source));
      return true;
    }
    if (errno == EAGAIN) {
      port.streak = 0;
    } else {
      is_out_of_resources_ = true;
      ++port.rejected;
      evict(longest_idle(table_.eviction_candidates(), false));
    }
    return false;
  }

  void admit(Port& port, Descriptor socket, const Address& source) {
    const auto* same = table_.from(source);
    if (same != nullptr && same->size() >= limits_.connections_per_source) {
      evict(longest_idle(*same, false));
    } else if (is_full()) {
      evict(longest_idle(table_.eviction_candidates(), false));
    }

    const int number = socket.get();
    const auto destination = local_address(socket);
    auto client = std::make_shared<Client>(Client{std::move(socket), Waiter(context_), port});
    const auto resume = [this, weak = std::weak_ptr(client)] {
      asio::post(context_, [this, weak] {
        const auto resumed = weak.lock();
        if (!resumed || !resumed->connection) return;
        resumed->connection->resume();
        update_accounting(*resumed);
        if (resumed->connection) resumed->waiter.cancel();  // it may have to wait to write now
        make_room();
      });
    };
    const auto delay = [number] { return time_since_data(number); };
    const auto round_trip = [number] { return round_trip_of(number); };
    client->connection.emplace(
        number, port.make_conversation({source, destination, resume, delay, round_trip}));
    client->position = table_.add(source, client);
    client->connection->read_block();
    update_accounting(*client);
    make_room();
    serve(std::move(client));
  }

  void update_accounting(Client& client) {
    if (!client.connection) return;
    if (client.connection->over()) return close(client);
    const auto before = std::exchange(client.held_bytes, client.connection->held_bytes());
    table_.account(client.position, before, client.held_bytes);
  }

  void evict(const std::shared_ptr<Client>& client) {
    if (!client) return;
    auto& port = client->port;
    if (client->is_in_grace_period()) {
      ++(client->connection->is_inside_tls() ? port.shed : port.rejected);
    } else {
      ++port.evicted_idle;
    }
    close(*client);
  }

  // The caller holds a reference to the client.
  void close(Client& client) {
    if (!client.connection) return;
    client.connection->end();
    client.port.shed += client.connection->was_shed() ? 1 : 0;
    client.connection.reset();
    client.socket = Descriptor();
    client.waiter.close();
    table_.account(client.position, client.held_bytes, 0);
    table_.remove(client.position);
  }

  // Waits for room for at most one grace period. By then, every connection that was queued at the
  // start has had its own.
  void accept_all_queued() {
    const auto give_up_at = Clock::now() + grace_period + timeout_scan_interval;
    std::vector<std::uint32_t> lengths;
    for (auto& port : ports_) {
      const auto queue = accept_queue_of(port.waiter.native_handle());
      lengths.push_back(queue.room == 0 ? SOMAXCONN + 1 : queue.length);
    }
    auto left = lengths.begin();
    for (auto& port : ports_) {
      for (auto count = *left++; count > 0; --count) {
        while (must_wait() && Clock::now() < give_up_at) std::this_thread::sleep_for(10ms);
        if (!accept(port)) break;
      }
    }
  }

  void drain() {
    accept_all_queued();
    for_each_client([&](Client& client, TcpConnection& connection) {
      connection.read_all();
      if (connection.has_received()) connection.pause();
      const bool writing = connection.wants_to_write();
      update_accounting(client);
      if (writing && client.connection) client.waiter.cancel();
    });
  }

  const ConnectionLimits limits_;
  asio::io_context context_{1};
  std::list<Port> ports_;
  tcp_loop::Table table_;
  bool is_out_of_resources_ = false;
  std::thread thread_;
};

std::size_t thread_count(const ConnectionLimits& limits) {
  constexpr std::size_t least_connections = 64;
  constexpr std::size_t least_bytes = std::size_t{8} << 20U;
  return std::clamp<std::size_t>(
      std::min(std::min(limits.connections, limits.connections_per_source) / least_connections,
               limits.held_bytes / least_bytes),
      1, limits.threads);
}

TcpServer::TcpServer(std::vector<TcpPort> ports, const ConnectionLimits& limits)
    : port_count_(ports.size()) {
  const auto count = std::min(thread_count(limits), ports.size());
  for (std::size_t loop = 0; loop < count; ++loop) {
    auto share = limits;
    share.connections /= count;
    share.connections_per_source /= count;
    share.held_bytes /= count;
    std::vector<TcpPort> own;
    for (auto i = loop; i < ports.size(); i += count) own.push_back(std::move(ports[i]));
    loops_.push_back(std::make_unique<TcpLoop>(std::move(own), share));
  }
}

TcpServer::~TcpServer() = default;

std::vector<TcpServer::Losses> TcpServer::collect_losses(bool drain) {
  std::vector<std::future<std::vector<Losses>>> pending;
  pending.reserve(loops_.size());
  for (const auto& loop : loops_) pending.push_back(loop->collect_losses(drain));
  std::vector<Losses> losses(port_count_);
  for (std::size_t loop = 0; loop < pending.size(); ++loop) {
    const auto own = pending[loop].get();
    for (std::size_t i = 0; i < own.size(); ++i) losses[loop + i * pending.size()] = own[i];
  }
  return losses;
}

}  // namespace canary
