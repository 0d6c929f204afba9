#include "common/net/tcp_loop.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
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
using Watch = asio::posix::stream_descriptor;

constexpr auto rounds_interval = 100ms;
constexpr auto quiet_after = 400ms;
constexpr auto time_to_speak = 1s;
// A peer that has closed its side may still be reading, but more likely it has given up.
constexpr auto gone_after = 1s;

}  // namespace

// Named, because TcpLoop::Inner has members of these types.
namespace tcp_loop {

struct Port {
  Watch watch;
  ConversationMaker make_conversation;
  std::uint32_t turned_away = 0;
  std::uint32_t shed = 0;
  std::uint32_t crowded_out = 0;
  // Accepted since its queue was last empty. The queue has been no longer than that.
  std::uint32_t streak = 0;
  std::uint32_t longest_streak = 0;  // since the last sweep

  TcpServer::Missed take_stock() {
    const auto dropped = dropped_by_kernel(watch.native_handle());
    const auto queue = accept_queue_of(watch.native_handle());
    const auto longest = std::max(std::exchange(longest_streak, 0), streak + queue.length);
    return {dropped, turned_away, shed, crowded_out, longest >= queue.room};
  }
};

struct Client;
using Table = IdleOrder<std::shared_ptr<Client>>;

struct Client {
  Descriptor socket;  // until it is first waited for: one that ends at once needs no watch
  Watch watch;
  Port& port;
  std::optional<TcpConnection> connection;  // until it is closed
  Clock::time_point accepted = Clock::now();
  std::size_t held_bytes = 0;
  Table::Place place;

  // Its time in the kernel's queue counts.
  [[nodiscard]] bool is_young() {
    return Clock::now() - accepted < time_to_speak &&
           time_since_data(socket ? socket.get() : watch.native_handle()) < time_to_speak;
  }
};

// The first that is idle, or failing that the first. Null if there is none.
std::shared_ptr<Client> idlest(const Table::Items& among, bool for_memory) {
  const auto found = std::ranges::find_if(among, [&](const auto& client) {
    return !client->connection->waiting() && (!for_memory || client->held_bytes > 0);
  });
  return found != among.end() ? *found : among.empty() ? nullptr : among.front();
}

}  // namespace tcp_loop

class TcpLoop::Inner {
  using Port = tcp_loop::Port;
  using Client = tcp_loop::Client;

 public:
  Inner(std::vector<TcpPort>& ports, const ConnectionLimits& limits) : limits_(limits) {
    for (auto& [listener, make_conversation] : ports) {
      ports_.push_back({Watch(context_, listener.release()), std::move(make_conversation)});
      spawn(accept_for_ever(ports_.back()));
    }
    spawn(make_rounds());
    thread_ = std::thread([this] { context_.run(); });
  }

  ~Inner() {
    asio::post(context_, [this] {
      drain();
      for (auto& port : ports_) port.watch.close();
      for_each_client([this](Client& client, TcpConnection&) { close(client); });
      context_.stop();
    });
    thread_.join();
  }

  std::future<std::vector<TcpServer::Missed>> sweep(bool with_drain) {
    std::packaged_task<std::vector<TcpServer::Missed>()> task([this, with_drain] {
      if (with_drain) drain();
      std::vector<TcpServer::Missed> missed;
      for (auto& port : ports_) missed.push_back(port.take_stock());
      return missed;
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

  asio::awaitable<void> rest() {
    asio::steady_timer timer(context_, rounds_interval);
    co_await timer.async_wait(asio::use_awaitable);
  }

  asio::awaitable<void> accept_for_ever(Port& port) {
    for (boost::system::error_code cancelled;;) {
      co_await port.watch.async_wait(Watch::wait_read,
                                     asio::redirect_error(asio::use_awaitable, cancelled));
      bool goes_on = true;
      for (int i = 0; i < 16 && goes_on && !must_wait(); ++i) goes_on = accept(port);
      if (std::exchange(is_starved_, false) || must_wait()) co_await rest();
    }
  }

  // Waits for readiness, never for data: bytes stay in the kernel until a conversation hears them,
  // so a drain cannot overtake a read that has completed but was not yet handled.
  void converse(std::shared_ptr<Client> client) {
    if (!client->connection) return;
    auto& watch = client->watch;
    if (client->socket) watch.assign(client->socket.release());
    // While a reply is unsent we read no more, so a peer that never reads cannot fill memory.
    const bool writing = client->connection->wants_to_write();
    const bool only_waiting = !writing && client->connection->peer_closed();
    const auto event = writing        ? Watch::wait_write
                       : only_waiting ? Watch::wait_error
                                      : Watch::wait_read;
    watch.async_wait(event, [this, client = std::move(client), writing,
                             only_waiting](const boost::system::error_code&) mutable {
      if (!client->connection) return;
      if (only_waiting && client->connection->waiting()) return close(*client);  // it was reset
      client->connection->flush();
      if (!writing && client->connection->read_block()) table_.touch(client->place);
      settle(*client);
      make_room();
      converse(std::move(client));
    });
  }

  void make_room() {
    while (held_bytes_ > limits_.held_bytes) evict(idlest(table_.all(), true));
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
    for (auto next = table_.all().begin(); next != table_.all().end();) {
      const auto client = *next++;
      if (client->connection) action(*client, *client->connection);
    }
  }

  [[nodiscard]] bool is_full() const { return table_.all().size() >= limits_.connections; }
  [[nodiscard]] bool must_wait() const {
    return is_full() && idlest(table_.crowd(), false)->is_young();
  }

  // False if the queue is empty, or the process is out of descriptors or memory.
  bool accept(Port& port) {
    sockaddr_storage source{};
    socklen_t size = sizeof source;
    Descriptor socket(accept4(port.watch.native_handle(), reinterpret_cast<sockaddr*>(&source),
                              &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket || errno == ECONNABORTED) {
      port.longest_streak = std::max(port.longest_streak, ++port.streak);
      if (socket) admit(port, std::move(socket), Address(source));
      return true;
    }
    if (errno == EAGAIN) {
      port.streak = 0;
    } else {
      is_starved_ = true;
      ++port.turned_away;
      evict(idlest(table_.crowd(), false));
    }
    return false;
  }

  void admit(Port& port, Descriptor socket, const Address& source) {
    const auto* same = table_.from(source);
    if (same != nullptr && same->size() >= limits_.connections_per_source) {
      evict(idlest(*same, false));
    } else if (is_full()) {
      evict(idlest(table_.crowd(), false));
    }

    const int number = socket.get();
    const auto destination = local_address(socket);
    auto client = std::make_shared<Client>(Client{std::move(socket), Watch(context_), port});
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
    const auto delay = [number] { return time_since_data(number); };
    client->connection.emplace(number,
                               port.make_conversation({source, destination, resume, delay}));
    client->place = table_.add(source, client);
    client->connection->read_block();
    settle(*client);
    make_room();
    converse(std::move(client));
  }

  void settle(Client& client) {
    if (!client.connection) return;
    if (client.connection->over()) return close(client);
    held_bytes_ -= std::exchange(client.held_bytes, client.connection->held_bytes());
    held_bytes_ += client.held_bytes;
  }

  void evict(const std::shared_ptr<Client>& client) {
    if (!client) return;
    auto& port = client->port;
    if (client->is_young()) {
      ++(client->connection->is_inside_tls() ? port.shed : port.turned_away);
    } else {
      ++port.crowded_out;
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
    client.watch.close();
    held_bytes_ -= client.held_bytes;
    table_.remove(client.place);
  }

  // Those that are queued at its start have all had their time to speak a second later.
  void accept_all_queued() {
    const auto patience = Clock::now() + time_to_speak + rounds_interval;
    std::vector<std::uint32_t> lengths;
    for (auto& port : ports_) {
      const auto queue = accept_queue_of(port.watch.native_handle());
      lengths.push_back(queue.room == 0 ? SOMAXCONN + 1 : queue.length);
    }
    auto left = lengths.begin();
    for (auto& port : ports_) {
      for (auto count = *left++; count > 0; --count) {
        while (must_wait() && Clock::now() < patience) std::this_thread::sleep_for(10ms);
        if (!accept(port)) break;
      }
    }
  }

  void drain() {
    accept_all_queued();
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
  tcp_loop::Table table_;
  std::size_t held_bytes_ = 0;
  bool is_starved_ = false;
  std::thread thread_;
};

TcpLoop::TcpLoop(std::vector<TcpPort> ports, const ConnectionLimits& limits)
    : inner_(std::make_unique<Inner>(ports, limits)) {}

TcpLoop::~TcpLoop() = default;

std::future<std::vector<TcpServer::Missed>> TcpLoop::sweep(bool drain) {
  return inner_->sweep(drain);
}

}  // namespace canary
