#include "correlator/services.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/log.hpp"
#include "correlator/coverage/repair.hpp"
#include "correlator/ingest/ingest.hpp"
#include "correlator/refusal.hpp"

namespace canary {
namespace {

constexpr auto retention_interval = 10s;

bool is_required(Service service) {
  return service == Service::dns || service == Service::dns_tcp || service == Service::https ||
         service == Service::resolver;
}

}  // namespace

Services::Services(const CorrelatorSettings& given)
    : settings(given),
      fleet(settings.fleet),
      signing_key(settings.signing_key.value()),
      store(settings.database_url, settings.database_connections),
      controls(store, fleet, settings.route),
      port_controls(store, settings.own_node),
      waiters(store),
      alerts(store, settings.alerts),
      judge(store, signing_key, controls, settings.hold_down,
            [this] {
              waiters.wake();
              alerts.wake();
            }),
      summarizer(store, settings.hold_down, [this] { judge.wake(); }) {
  try {
    prepare();
  } catch (const DatabaseUnavailable& away) {
    if (store.may_come_back()) {
      log_warning("{}. Check database.url; trying again", away.what());
    } else {
      prepare();  // it may have come up just now
    }
  }
  controls.start();
  judge.start();
  summarizer.start();
  alerts.start();
  upkeep_.start("upkeep", [this] {
    prepare();
    repair_coverage_rows(store, settings.hold_down);
    thin_controls(store);
    apply_retention(store, signing_key, settings.retention, settings.hold_down);
    return retention_interval;
  });
}

void Services::prepare() {
  store.prepare(settings.data_directory / "admin.key", settings.own_node);
}

std::string Services::receive(const std::string& node, std::string_view shipment) {
  const auto decoded = decode_shipment(shipment);
  if (!decoded) {
    throw Refusal(400,
                  "The body is not a shipment that this release can read.\n"
                  "Upgrade correlators before listeners.");
  }
  const auto ingested = ingest(store, signing_key, node, *decoded, settings.retention.run_bytes,
                               settings.policy_signers);
  if (!ingested) {
    throw Refusal(403,
                  "The node '" + node + "' is retired.\nEnrol it again with `canary node add`.");
  }
  if (ingested->node_started) {
    log_info("node {} has started", node);
    controls.send_round({});
  }
  if (ingested->has_hits) alerts.wake();
  if (ingested->affects_verdicts) judge.wake();
  return encode_reply(ingested->reply);
}

std::optional<std::string> Services::database_fault() {
  try {
    store.require_prepared();
    store.require_writable();
    return std::nullopt;
  } catch (const DatabaseFault& fault) {
    return fault.what();
  }
}

api::ServerStatus Services::status() {
  auto fault = database_fault();
  try {
    auto transaction = store.begin_briefly();
    auto status = transaction.get<api::ServerStatus>("status");
    status.verdicts_overdue = judge.count_overdue(transaction);
    status.database_fault = std::move(fault);
    return status;
  } catch (const DatabaseFault& failure) {
    throw Refusal(503, fault.value_or(failure.what()));
  }
}

void Services::require_ready() {
  // A fault of the database comes first, because it stops the controls too.
  if (const auto fault = database_fault()) throw Refusal(503, *fault);
  auto transaction = store.begin_briefly();
  // One environment's long queue delays no other, so it must not take the server out of service.
  if (!judge.is_clearing_a_backlog() && judge.count_overdue(transaction) > 0) {
    throw Refusal(503, fmt::format("Verdicts are over {} s overdue.\nRead the server's log, and "
                                   "look in pg_stat_activity for a session that holds a lock.",
                                   overdue_after.count()));
  }
  const auto known = load_fleet(transaction, fleet);
  const auto open = transaction.get<std::vector<Endpoint>>("endpoints_open");
  const auto stopped = transaction.get<std::vector<Endpoint>>("endpoints_stopped");
  if (open.empty())
    throw Refusal(503, "No control is arriving: no listener is up and within reach.");
  for (const auto& endpoint : known.endpoints) {
    const auto stands_in = [&](const Endpoint& other) {
      return other.zone == endpoint.zone && other.service == endpoint.service;
    };
    const bool excused =
        std::ranges::count(stopped, endpoint) > 0 && std::ranges::any_of(open, stands_in);
    if (is_required(endpoint.service) && !excused && std::ranges::count(open, endpoint) == 0) {
      throw Refusal(503, "Controls are not arriving at " + endpoint.text() + ".");
    }
  }
}

}  // namespace canary
