#include "probe/methods/timed_requests.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <thread>
#include <utility>

#include "probe/discovery/egress_log.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/resolver.hpp"
#include "probe/transport/resolver_sockets.hpp"

namespace canary {
namespace {

// For all but the first of a form. That one waits as a check would, in case the relay is slow.
constexpr Duration longest_timed_request = 250ms;

struct SharedSpan {
  std::atomic<Time> sent;
  std::atomic<Time> answered;
};

// A relay may answer one form of request by itself and pass another on, so each is timed apart.
struct TimedForm {
  const Relay& relay;
  std::string type;     // for a resolver
  std::string address;  // for a proxy, in place of the name
};

std::vector<TimedForm> forms_for(std::span<const Relay> relays, const Plan& plan) {
  const auto first = first_checks(plan);
  std::vector<TimedForm> forms;
  for (const auto& relay : relays) {
    forms.push_back({relay, "A"});
    if (!relay.is_resolver() && !first.empty())
      forms.push_back({relay, "", bracketed(first.front()->endpoints.front().address)});
    if (relay.kind == Relay::Kind::tcp_resolver) forms.push_back({relay, "TXT"});
    if (relay.kind != Relay::Kind::udp_resolver) continue;
    for (const char* type : {"AAAA", "TXT", "MX", "NULL"}) forms.push_back({relay, type});
  }
  return forms;
}

void ask_relay(const TimedForm& form, const std::string& name) {
  using enum Relay::Kind;
  const auto& [kind, url, is_silent] = form.relay;
  if (kind == socket_resolver) {
    look_up_by_socket({url.scheme, url, name});
    return;
  }
  if (form.relay.is_resolver()) {
    query_name_server(url.host, url.port, name, form.type, kind == tcp_resolver);
    return;
  }
  // Plain HTTP even in a tunnel, since a handshake would take longer than the refusal.
  const auto host = form.address.empty() ? name : form.address;
  WebRequest request{.url = Url::parse(host + (kind == tunnel ? ":443" : "")),
                     .tunnels = kind == tunnel};
  if (kind == transparent) {
    request.url.host = url.host;
  } else {
    request.proxy = url;
  }
  with_login(request, [](const WebRequest& one) {
    auto stream = connect_for(one);
    send_request(stream, one);
    stream.read_head();
  });
}

// One request, in a process that ends with this object.
class TimedRequest {
 public:
  TimedRequest(const TimedForm& form, const std::string& name, Duration timeout)
      : is_silent_(form.relay.is_silent) {
    if (span_ != nullptr) child_ = fork();
    if (child_ != 0) return;
    span_->sent = wall_clock();
    try {
      with_timeout(timeout, [] { _exit(0); }, [&] { ask_relay(form, name); });
    } catch (const AttemptEnded& ended) {
      if (ended.outcome == Outcome::untested) _exit(1);
    } catch (...) {
      _exit(1);
    }
    span_->answered = wall_clock();
    _exit(0);
  }
  TimedRequest(const TimedRequest&) = delete;
  TimedRequest& operator=(const TimedRequest&) = delete;

  ~TimedRequest() {
    if (child_ > 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
    delete_shared(span_);
  }

  [[nodiscard]] bool is_awaited() const {
    return child_ > 0 && (is_silent_ ? span_->sent : span_->answered).load() == Time();
  }

  void await_end() {
    if (is_silent_ || !is_awaited()) return;
    int status = -1;
    waitpid(std::exchange(child_, 0), &status, 0);
    has_waited_in_full_ = status == 0;
  }

  void add_to(TimedRequests& timed) const {
    if (child_ < 0 || span_->sent.load() == Time()) return;
    const Time answered = span_->answered;
    timed.requests.push_back({span_->sent, answered == Time() ? wall_clock() : answered,
                              answered == Time() && !has_waited_in_full_});
  }

 private:
  bool is_silent_;
  bool has_waited_in_full_ = false;
  SharedSpan* span_ = new_shared<SharedSpan>();
  pid_t child_ = -1;
};

}  // namespace

std::vector<TimedRequests> time_requests(std::span<const Relay> relays, const Plan& plan) {
  const auto forms = forms_for(relays, plan);
  std::vector<TimedRequests> timed;
  for (const auto& [relay, type, address] : forms) {
    timed.push_back({relay.url.is_unix_socket() ? relay.url.path : relay.url.host_and_port(),
                     relay.is_resolver(), relay.is_silent});
  }
  for (std::size_t turn = 0; turn < timed_request_count && !relays.empty(); ++turn) {
    // Uneven pauses, so that no regular stream keeps step with the requests.
    std::this_thread::sleep_for(reaction_time + boot_clock() * 7919 % reaction_time);
    std::deque<TimedRequest> requests;
    for (const auto& form : forms) {
      const auto label = "t" + std::to_string(turn) + "-" + std::to_string(requests.size());
      requests.emplace_back(form, local_control_name(label), from_seconds(plan.timeout));
    }
    if (turn == 0) std::ranges::for_each(requests, &TimedRequest::await_end);
    const auto until = boot_clock() + longest_timed_request;
    while (std::ranges::any_of(requests, &TimedRequest::is_awaited) && boot_clock() < until)
      std::this_thread::sleep_for(2ms);
    std::this_thread::sleep_for(reaction_time);
    for (std::size_t i = 0; i < requests.size(); ++i) requests[i].add_to(timed[i]);
  }
  return timed;
}

}  // namespace canary
