#include "correlator/api/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/api/protocol.hpp"
#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "correlator/api/assets.hpp"
#include "correlator/api/backlog.hpp"
#include "correlator/api/call.hpp"
#include "correlator/api/client_protocol.hpp"
#include "correlator/api/run_access.hpp"
#include "correlator/api/source_budget.hpp"
#include "correlator/metrics.hpp"

namespace canary {
namespace {

constexpr std::size_t mib = 1 << 20;
// Parsed, a body can take twenty times its size, so larger ones take turns.
constexpr std::size_t max_ordinary_bytes = 256 << 10;
constexpr std::size_t max_without_key = 512;
// Between two queries for requests with no valid key.
constexpr auto min_query_spacing = 50ms;
constexpr auto key_interval = 5s;

bool has_path(const HttpRequest& request, std::initializer_list<std::string_view> path) {
  return std::ranges::equal(request.path, path);
}

bool needs_key(const HttpRequest& request) {
  return !request.path.empty() && request.path[0] == "v1";
}

Refusal unknown_key() {
  return {
      401,
      "The key is unknown or revoked.\nThe first one is in admin.key in the server's data_dir."};
}

HttpResponse error_response(int status, const std::string& detail) {
  const api::ErrorReply reply{.title = std::string(status_reason(status)),
                              .status = status,
                              .detail = scrub_tokens(detail)};
  return {status, "application/problem+json", to_json(reply) + "\n"};
}

HttpResponse with_protocol(HttpResponse response) {
  response.headers += fmt::format("{}: {}\r\n", api::protocol_header, protocol_version);
  return response;
}

HttpResponse refuse(const Refusal& refusal) {
  return error_response(refusal.status, refusal.what());
}

// Nothing if `work` did not fail.
std::optional<HttpResponse> failure_of(std::string_view what, const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refuse(refusal);
  } catch (const DatabaseUnavailable& away) {
    return error_response(503, std::string(away.what()) + "\nTry again when the database is back.");
  } catch (const DatabaseSetupError& refusal) {
    log_error("{}: {}", what, refusal.what());
    return error_response(500, refusal.what());
  } catch (const std::exception& error) {
    log_error("{}: {}", what, error.what());
    return error_response(500, "The server failed; its log has the cause.");
  }
}

}  // namespace

class Api::Dispatcher {
 public:
  explicit Dispatcher(Services& services) : services_(services) {
    // Together they leave connections for controls and verdicts.
    const auto connections = services.settings.database_connections;
    start(ordinary_.backlog, std::clamp(connections * 3 / 8, 1U, 6U));
    start(shipments_.backlog, std::clamp(connections / 4, 1U, 4U));
    start(large_.backlog, 1);
    unknown_keys_.backlog.start("keys", 1, [this] { return check_unknown_keys(); });
    monitoring_.start("health", 1, [this] { return answer_monitoring(); });
  }

  std::optional<HttpResponse> admit(HttpRequest& head, std::size_t body_bytes) {
    if (head.protocol && trim(*head.protocol) != std::to_string(protocol_version))
      return error_response(409, protocol_mismatch(trim(*head.protocol)));
    if (needs_key(head) && head.bearer.empty()) {
      return error_response(
          401, "The request has no key.\nSet CANARY_API_KEY, or send Authorization: Bearer KEY.");
    }
    auto& kind = kind_of(head, body_bytes);
    head.reservation = kind.memory.take(body_bytes, head.bearer);
    if (head.reservation && &kind == &unknown_keys_)
      head.reservation =
          strangers_memory_.take(head.source, body_bytes, std::move(head.reservation));
    if (head.reservation) return std::nullopt;
    if (&kind == &unknown_keys_) unknown_keys_.backlog.wake();  // its key may be new
    return too_busy();
  }

  void submit(const ApiJob& job) {
    const auto& request = *job.request;
    const bool asks_if_ready = has_path(request, {"readyz"});
    if (needs_key(request)) {
      auto& kind = kind_of(request, request.body.size());
      const bool is_queued =
          &kind == &unknown_keys_ ? push_for_stranger(kind.backlog, job) : kind.backlog.push(job);
      if (!is_queued) job.respond(too_busy());
    } else if (!asks_if_ready && !has_path(request, {"metrics"})) {
      job.respond(asset_for(request).value_or(refuse(no_route())));
    } else if (!(asks_if_ready ? push_for_stranger(monitoring_, job) : monitoring_.push(job))) {
      // Otherwise a flood could make a load balancer take this correlator away from its nodes.
      job.respond(asks_if_ready && boot_clock() < ready_at_.load() + 2s ? ready() : too_busy());
    }
  }

  void stop() {
    services_.waiters.stop();
    for (auto* kind : {&unknown_keys_, &ordinary_, &large_, &shipments_}) kind->backlog.stop();
    monitoring_.stop();
  }

 private:
  struct Kind {
    MemoryBudget memory;
    Backlog backlog;
  };

  static HttpResponse ready() { return {.body = "{\"status\":\"ready\"}\n"}; }

  HttpResponse too_busy() {
    ++services_.refused_requests;
    auto response =
        error_response(503, "The server has no room for this request just now.\nTry again.");
    response.headers = "Retry-After: 1\r\n";
    return response;
  }

  bool push_for_stranger(Backlog& backlog, const ApiJob& job) {
    auto& request = *job.request;
    auto place = strangers_requests_.take(request.source, 1, request.reservation);
    if (!place) return false;
    request.reservation = std::move(place);
    return backlog.push(job);
  }

  Kind& kind_of(const HttpRequest& request, std::size_t body_bytes) {
    const auto role = needs_key(request) ? keys_.role_of(trim(request.bearer)) : std::nullopt;
    if (!role) return unknown_keys_;
    if (role == Role::node && has_path(request, {"v1", "journal"})) return shipments_;
    return body_bytes > max_ordinary_bytes ? large_ : ordinary_;
  }

  void start(Backlog& backlog, unsigned threads) {
    backlog.start("API", threads, [this, &backlog]() -> Worker::Delay {
      const auto jobs = backlog.take(1);
      if (jobs.empty()) return 1h;
      const auto& request = *jobs[0].request;
      const auto what = request.method + " /" + printable_ascii(join(request.path, "/"));
      if (auto failure = failure_of(what, [&] { answer(jobs[0]); })) jobs[0].respond(*failure);
      return 0ms;
    });
  }

  // The database is asked about every key, so that a revocation holds at once.
  ApiKey authenticate(const HttpRequest& request) {
    auto transaction = services_.store.begin();
    const auto key = find_api_key(transaction, trim(request.bearer));
    if (!key) throw unknown_key();
    return *key;
  }

  void answer(const ApiJob& job) {
    Call call{services_, *job.request, authenticate(*job.request)};
    auto response = route_for(call).handle(call);
    if (!call.wait_for_verdict) return job.respond(std::move(response));
    job.request->query.erase("wait");
    const std::weak_ptr waiting(job.request);
    const auto done = [this, waiting, respond = job.respond, key = call.key,
                       run = call.subject](Transaction* transaction) {
      const auto request = waiting.lock();
      if (!request) return;
      const auto show = [&] { respond(fresh_verdict(*transaction, key, run)); };
      if (transaction == nullptr || failure_of("a verdict", show)) submit({request, respond});
    };
    services_.waiters.add(call.subject, *call.wait_for_verdict, call.key.id, waiting, done);
  }

  Worker::Delay check_unknown_keys() {
    const auto jobs = unknown_keys_.backlog.take(max_without_key);
    const auto failure = failure_of("keys", [&] {
      keys_.refresh([&](const std::string& state) {
        return services_.store.get<RawJson>("live_keys", {state}).text;
      });
    });
    bool any_unknown = jobs.empty();
    for (const auto& job : jobs) {
      if (keys_.role_of(trim(job.request->bearer))) {
        submit(job);
      } else {
        any_unknown = true;
        // The failure may name the database's host and user.
        job.respond(!failure                ? refuse(unknown_key())
                    : job.request->is_local ? *failure
                                            : cannot_check_keys());
      }
    }
    if (any_unknown) std::this_thread::sleep_for(min_query_spacing);
    return key_interval;
  }

  // One answer serves all that were waiting when it was begun.
  Worker::Delay answer_monitoring() {
    std::optional<HttpResponse> readiness;
    std::optional<HttpResponse> metrics;
    for (const auto& job : monitoring_.take(max_without_key)) {
      const bool asks_if_ready = has_path(*job.request, {"readyz"});
      auto& response = asks_if_ready ? readiness : metrics;
      if (!response) response = asks_if_ready ? find_readiness() : find_metrics();
      job.respond(*response);
    }
    if (readiness || metrics) std::this_thread::sleep_for(min_query_spacing);
    return 1h;
  }

  HttpResponse find_readiness() {
    const auto failure = failure_of("/readyz", [&] { services_.require_ready(); });
    // A load balancer is not told the cause, so the operator must find it here.
    const auto cause = failure ? from_json<api::ErrorReply>(failure->body).detail : std::nullopt;
    if (std::exchange(not_ready_because_, cause) != cause && cause)
      log_info("not ready: {}", replaced(*cause, "\n", " "));
    ready_at_ = failure ? -1h : boot_clock();
    return failure.value_or(ready());
  }

  HttpResponse find_metrics() {
    HttpResponse metrics{200, metrics_content_type};
    const auto failure =
        failure_of("/metrics", [&] { metrics.body = correlator_metrics(services_).text(); });
    return failure.value_or(metrics);
  }

  Services& services_;
  KnownKeys keys_;
  std::atomic<Duration> ready_at_{-1h};
  std::optional<std::string> not_ready_because_;  // for the monitoring thread
  SourceBudget strangers_memory_{4 * mib};
  SourceBudget strangers_requests_{max_without_key / 4};
  Kind ordinary_{MemoryBudget(24 * mib), Backlog(2048)};
  Kind large_{MemoryBudget(16 * mib), Backlog(64)};
  Kind shipments_{MemoryBudget(32 * mib), Backlog(256)};
  Kind unknown_keys_{MemoryBudget(8 * mib), Backlog(max_without_key)};
  Backlog monitoring_{max_without_key};  // /readyz and /metrics
};

HttpResponse problem(int status, const std::string& detail) {
  return with_protocol(error_response(status, detail));
}

HttpResponse cannot_check_keys() {
  return error_response(
      503, "The server cannot check keys just now.\nTry again; its log has the cause.");
}

Api::Api(Services& services) : dispatcher_(std::make_unique<Dispatcher>(services)) {}

Api::~Api() { stop(); }

std::optional<HttpResponse> Api::admit(HttpRequest& head, std::size_t body_bytes) {
  auto refusal = dispatcher_->admit(head, body_bytes);
  if (!refusal) return std::nullopt;
  return with_protocol(std::move(*refusal));
}

void Api::handle(std::shared_ptr<HttpRequest> request, Responder respond) {
  dispatcher_->submit({std::move(request), [respond = std::move(respond)](HttpResponse response) {
                         if (response.content_type == "application/json")
                           response.body = escape_json_controls(std::move(response.body));
                         respond(with_protocol(std::move(response)));
                       }});
}

void Api::stop() { dispatcher_->stop(); }

}  // namespace canary
