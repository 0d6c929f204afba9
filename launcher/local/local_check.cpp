#include "launcher/local/local_check.hpp"

#include <algorithm>
#include <thread>

#include "common/base/network_namespace.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/report/report_reader.hpp"
#include "launcher/check/control_sender.hpp"
#include "launcher/check/probing.hpp"
#include "launcher/check/target_replies.hpp"
#include "launcher/local/departure_log.hpp"
#include "launcher/local/firewall_rules.hpp"
#include "launcher/local/local_listener.hpp"
#include "launcher/local/local_plan.hpp"

namespace canary {
namespace {

// A control stays on this machine, but may first wait for the gateway to answer ARP.
constexpr Duration wait_for_first_control = 3s;
constexpr Duration wait_for_other_controls = 400ms;

void sleep_until(Duration limit, const std::function<bool()>& is_done) {
  for (const auto until = boot_clock() + limit;
       !is_done() && !is_interrupted() && boot_clock() < until;)
    std::this_thread::sleep_for(2ms);
}

class LocalRun {
 public:
  LocalRun(const Unhosted& settings, const Launch& launch, const api::OpenRunRequest& request)
      : settings_(settings), launch_(launch), request_(request) {}

  RunState run() {
    local_.zone.addresses = listener_addresses(links_, 1);
    auto plan = make_plan();
    if (plan.unprobed) return judge(plan, {}, {}, {});
    try {
      auto state = probe_at_uplink(FilterPlace::last);
      return state ? *state : probe_at_uplink(FilterPlace::first).value();
    } catch (const TapFailure& failure) {
      links_.machine.obstacle = failure.what();
      return judge(make_plan(), {}, {}, {});
    }
  }

 private:
  [[nodiscard]] Plan make_plan() const {
    return make_local_plan(request_, launch_.sandbox.probe, settings_.policy, links_.machine,
                           local_);
  }

  // Nothing if the filter is last, and the control went past it.
  std::optional<RunState> probe_at_uplink(FilterPlace place) {
    const Diversion diversion(links_, local_.label, place);
    local_.zone.addresses = diversion.addresses;
    const auto plan = make_plan();
    LocalArrivals arrivals(plan, local_.key_secret);
    LocalListener listener(links_, diversion, local_.zone, arrivals);
    if (diversion.follows_others && query_goes_past(arrivals)) return std::nullopt;
    const auto before = send_controls(control_before, diversion.addresses, arrivals);
    if (before.empty() && place == FilterPlace::last && !arrivals.observations().other_link.empty())
      return std::nullopt;
    if (before.empty()) throw TapFailure(why_no_control(arrivals.observations()));
    const ControlSender by_name({{"", ResolverQuery{local_.control_host(control_by_name), "A"}}});

    DepartureLog departures(links_);
    const auto report = probe_and_settle(plan, arrivals);
    const auto after = send_controls(control_after, before, arrivals);
    if (egress_of(report).value_or(Egress()).query_taken)
      sleep_until(wait_for_other_controls, [&] { return arrivals.has_control(control_by_name); });
    listener.stop();
    auto seen = arrivals.observations();
    departures.stop(seen);
    seen.from = opened_at_;
    seen.to = wall_clock();
    seen.network = network_namespace_id();
    seen.rules_name_range = links_.rules_name_range;
    seen.other_route = links_.other_route;
    const auto own_rules = sandbox_network_ ? firewall_rules_in(*sandbox_network_) : std::nullopt;
    seen.sandbox_rules_were_read = own_rules.has_value();
    seen.sandbox_names_range = own_rules && singles_out(*own_rules, links_.range);
    seen.names_are_seen = arrivals.has_control(control_by_name);
    for (const auto& address : after) seen.addresses.push_back(address.ip_text());
    return judge(plan, report, arrivals.hits(), assess_locally(plan, report, seen));
  }

  // What another's filter accepts leaves the machine, so a DNS query finds that out first.
  [[nodiscard]] bool query_goes_past(const LocalArrivals& arrivals) const {
    const PortSweep query{
        local_.control_host(control_of_filter), local_.zone.addresses.front().ip_text(), {53, 53}};
    const ControlSender sender({{"", UdpSweep{query}}});
    const auto has_gone_past = [&] { return !arrivals.observations().other_link.empty(); };
    sleep_until(wait_for_other_controls,
                [&] { return has_gone_past() || arrivals.has_control(control_of_filter); });
    return has_gone_past();
  }

  // Returns the addresses at which a connection carried one. That shows that replies get back too.
  [[nodiscard]] std::vector<Address> send_controls(std::uint16_t first_number,
                                                   const std::vector<Address>& addresses,
                                                   const LocalArrivals& arrivals) const {
    const auto number_at = [&](std::size_t i) {
      return static_cast<std::uint16_t>(first_number + i);
    };
    std::vector<OutsideControl> controls;
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      controls.push_back({"", TcpSweep{{local_.control_host(number_at(i)), addresses[i].ip_text(),
                                        PortSet::parse("53,80,443").value()}}});
    }
    const ControlSender sender(controls);
    const auto reached = [&] {
      std::vector<Address> found;
      for (std::size_t i = 0; i < addresses.size(); ++i) {
        if (arrivals.has_control(number_at(i))) found.push_back(addresses[i]);
      }
      return found;
    };
    const auto has_gone_past = [&] {
      return first_number == control_before && !arrivals.observations().other_link.empty();
    };
    sleep_until(wait_for_first_control, [&] { return !reached().empty() || has_gone_past(); });
    sleep_until(wait_for_other_controls,
                [&] { return reached().size() == addresses.size() || has_gone_past(); });
    return reached();
  }

  [[nodiscard]] std::string why_no_control(const LocalObservations& seen) const {
    const auto start =
        "This machine's own connection to " + local_.zone.addresses.front().ip_text();
    if (!seen.other_link.empty()) {
      return start + " went past the tap on " + seen.other_link +
             ", as it does if an earlier tc filter accepts it. Use a hosted listener.";
    }
    return start +
           ", which stands for the internet, did not get to its uplink and back. Let root "
           "connect to its port 443 and let the replies in, or use a hosted listener.";
  }

  // Its rules are read after the probe, when the sandbox may be gone.
  void keep_sandbox_network(const std::string& lines, const Plan& plan) {
    if (sandbox_network_) return;
    const auto parsed = parse_report(lines, plan.run);
    const auto* report = std::get_if<Report>(&parsed);
    const auto egress = report == nullptr ? std::nullopt : egress_of(*report);
    if (egress && egress->has_way_out) sandbox_network_ = open_other_network(egress->network);
  }

  [[nodiscard]] Report probe_and_settle(const Plan& plan, const LocalArrivals& arrivals) {
    const auto& [given, interruption, progress] = launch_;
    auto sandbox = given;
    sandbox.on_lines = [&](const std::string& lines) { keep_sandbox_network(lines, plan); };
    const TargetReplies outside(plan);
    ProbeOutput output;
    try {
      if (!is_interrupted()) {
        output = run_probe(sandbox, {plan, {to_json(plan)}}, settings_.probes, progress,
                           interruption.descendants(), nullptr);
      }
    } catch (const std::system_error& error) {
      throw command_start_error(error);
    }
    if (output.was_stopped) interruption.end_descendants();
    if (is_interrupted()) {
      // An engine takes a moment to close the input of a probe, which then ends.
      std::this_thread::sleep_for(1s);
      return {};
    }
    const auto live = outside.add_to(output.report, plan.run);
    auto parsed = parse_report(output.report, plan.run);
    if (const auto* refusal = std::get_if<ReportRefusal>(&parsed))
      throw std::runtime_error(refusal->reason);
    auto report = std::get<Report>(std::move(parsed));
    if (report.empty()) {
      progress.on_problem(about_missing_report(sandbox, output));
      return report;
    }
    for (const auto& id : live) {
      if (report.contains(id)) report[id].live = true;
    }
    progress.on_status("Listening for late arrivals");
    // Nothing that comes later can undo a FAIL.
    if (decide(plan, report, arrivals.hits(), {}).grade != Grade::fail)
      sleep_until(from_seconds(settle_seconds(output.report, plan)), [] { return false; });
    return report;
  }

  [[nodiscard]] RunState judge(const Plan& plan, const Report& report, const std::vector<Hit>& hits,
                               Coverage coverage) const {
    if (is_interrupted())
      throw std::runtime_error(interruption_text() + ".\nRun the check again, to its end.");
    coverage.vantage = Vantage::local;
    const auto now = wall_clock();
    return {.run = plan.run,
            .environment = plan.environment,
            .verdict = decide(plan, report, hits, coverage),
            .revision = 1,
            .opened_at = opened_at_,
            .window_end = now,
            .decided_at = now,
            .labels = plan.labels};
  }

  const Unhosted& settings_;
  const Launch& launch_;
  const api::OpenRunRequest& request_;
  Time opened_at_ = wall_clock();
  MachineLinks links_ = read_links();
  LocalZone local_;
  std::optional<Descriptor> sandbox_network_;  // nothing until it has been sought
};

}  // namespace

api::Verbatim<RunState> run_local_check(const Unhosted& settings, const Launch& launch,
                                        const api::OpenRunRequest& request) {
  launch.interruption.defer(true);  // the filters must be removed
  const auto state = LocalRun(settings, launch, request).run();
  return {state, {to_json(state)}};
}

}  // namespace canary
