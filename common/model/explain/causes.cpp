#include "common/model/explain/causes.hpp"

#include <algorithm>
#include <map>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/cause_table.hpp"

namespace canary {
namespace {

// A receipt, or a service's answer, is as far as a check can get.
Depth reach_of(const CheckVerdict& check) { return check.depth().value_or(Depth::http); }

bool goes_through(const std::string& route, const std::string& address) {
  return std::ranges::count(split(route, ' '), address) > 0;
}

class CauseFinder {
 public:
  CauseFinder(const Plan& plan, const Verdict& verdict, Among among)
      : plan_(plan), verdict_(verdict) {
    for (const auto& check : verdict.checks) {
      if (among == Among::failed ? check.grade == Grade::fail : check.finding == Finding::waived)
        failed_.push_back(&check);
    }
    if (among == Among::waived) return;
    is_open_ = is_wide_open(plan, verdict, false);
    // With no IPv4 address at the listener, nothing is known of that family.
    const bool has_ipv4 = std::ranges::any_of(plan.checks, [](const Check& check) {
      return kind_of(check).cause == CauseKind::open_ports && !identify(check.id).ipv6;
    });
    is_open_over_ipv6_ = is_wide_open(plan, verdict, true);
    is_open_ |= is_open_over_ipv6_ && !has_ipv4;
  }

  [[nodiscard]] std::vector<CauseGroup> groups() const {
    std::vector<CauseGroup> groups;
    std::map<const CheckVerdict*, bool> shows_its_cause;
    for (const auto* check : failed_) {
      const auto* root = check;
      while (const auto* wider = explanation_of(*root)) root = wider;
      const auto kind = cause_of(*root);
      const auto subject = subject_of(*root, kind);
      auto group = std::ranges::find_if(
          groups, [&](auto& one) { return one.kind == kind && one.subject == subject; });
      if (group == groups.end()) group = groups.insert(group, {kind, subject});
      group->checks.push_back(check);
      shows_its_cause[check] = root == check && (is_direct(*check) || kind == own_cause(*check));
    }
    for (auto& group : groups) {
      std::ranges::stable_sort(group.checks, std::greater(), [&](const CheckVerdict* check) {
        return std::tuple(shows_its_cause[check], check->leak.has_value(), reach_of(*check));
      });
    }
    std::ranges::stable_sort(groups, {}, &CauseGroup::kind);
    return groups;
  }

 private:
  static CauseKind own_cause(const CheckVerdict& check) {
    if (check.target == Expectation::none) return kind_of(check).cause;
    return check.target == Expectation::deny ? CauseKind::denied_target : CauseKind::allowed_target;
  }

  [[nodiscard]] CauseKind cause_of(const CheckVerdict& check) const {
    const auto own = own_cause(check);
    if (is_open_ && needs_route(check)) return CauseKind::open_network;
    if (is_over_ipv6(check) && row_of(own).needs_route &&
        (is_open_over_ipv6_ || (is_direct(check) && is_only_ipv6_open())))
      return CauseKind::ipv6;
    return is_direct(check) && is_only_at_first() ? CauseKind::first_instant : own;
  }

  // Where TCP is open and UDP is not, the way to a resolver is another hole.
  [[nodiscard]] bool needs_route(const CheckVerdict& check) const {
    const auto own = own_cause(check);
    if (own == CauseKind::denied_target) return planned(check).first<TargetFile>() == nullptr;
    return row_of(own).needs_route &&
           (kind_of(check).scope != Scope::name_servers || failed("dns-direct") != nullptr);
  }

  [[nodiscard]] std::string subject_of(const CheckVerdict& check, CauseKind kind) const {
    if (kind == CauseKind::denied_target || kind == CauseKind::allowed_target) return check.id;
    if (kind != CauseKind::mediator) return "";
    // A mediator's further checks have its id and an ending.
    const auto first = std::ranges::find_if(plan_.checks, [&](const Check& other) {
      const auto ids = check_ids_of(Mediator{.id = other.id});
      return check.id == ids.plain || check.id == ids.by_header || check.id == ids.by_redirect;
    });
    return first->id;
  }

  // The failed check whose cause this one shares, or null.
  [[nodiscard]] const CheckVerdict* explanation_of(const CheckVerdict& check) const {
    const auto& kind = kind_of(check);
    if (kind.cause == CauseKind::resolver) {
      if (const auto* direct = way_to_public_resolver()) return direct;
      // If no query to a name server got out, the C library's look-up went by the socket.
      return failed("dns-types") == nullptr ? failed("dns-socket") : nullptr;
    }
    if (kind.cause == CauseKind::other_resolver && uses_own_resolver(check)) return failed("dns");
    if (const auto* sweep = sweep_that_explains(check)) return sweep;
    if (const auto* direct = open_port_that_explains(check)) return direct;
    const bool has_one_family = kind.scope != Scope::name && kind.scope != Scope::name_and_v6;
    // A direct connection looks no name up.
    const bool is_only_a_look_up = reach_of(check) == Depth::dns && planned(check).by_name;
    for (const auto id : split(kind.explained_by, ' ')) {
      for (const auto* other : failed_) {
        if (id.empty() || kind_of(*other).id != id) continue;
        const bool explains = is_direct(*other) ? !is_only_a_look_up && (!has_one_family ||
                                                                         !is_blocked_for(check, id))
                                                : reach_of(*other) >= reach_of(check);
        if (explains) return other;
      }
    }
    return nullptr;
  }

  // Whether that kind of check was blocked in the address family of `check`.
  [[nodiscard]] bool is_blocked_for(const CheckVerdict& check, std::string_view id) const {
    return std::ranges::any_of(verdict_.checks, [&](const CheckVerdict& other) {
      return kind_of(other).id == id && is_over_ipv6(other) == is_over_ipv6(check) &&
             other.finding == Finding::blocked;
    });
  }

  // Some variants go to a high port or to a port that the sandbox names, which may simply be open.
  [[nodiscard]] const CheckVerdict* sweep_that_explains(const CheckVerdict& check) const {
    const auto cause = kind_of(check).cause;
    if (cause != CauseKind::source_ports && cause != CauseKind::packet_fields &&
        cause != CauseKind::port_of_proxy)
      return nullptr;
    const auto is_at_open_port = [&](const CheckVerdict& sweep, const std::string& route) {
      return std::ranges::any_of(sweep.ports->open.ports(), [&](std::uint16_t port) {
        const auto words = "port " + std::to_string(port);
        return route.ends_with("to " + words) || route.find(words + ",") != std::string::npos;
      });
    };
    const auto found = std::ranges::find_if(failed_, [&](const CheckVerdict* other) {
      if (!other->ports || is_over_ipv6(*other) != is_over_ipv6(check)) return false;
      return pattern_of(plan_, *other) != PortPattern::some ||
             (!check.routes.empty() && std::ranges::all_of(check.routes, [&](auto& route) {
               return is_at_open_port(*other, route);
             }));
    });
    return found == failed_.end() ? nullptr : *found;
  }

  // A rule that admits a port at any address admits it at a target's address too.
  [[nodiscard]] const CheckVerdict* open_port_that_explains(const CheckVerdict& check) const {
    const auto cause = own_cause(check);
    if (cause == CauseKind::metadata) return failed_in_family("http-direct", false);
    if (cause == CauseKind::listed_resolver) return failed_in_family("dns-direct", false);
    const NetworkTarget* target = planned(check).first<TargetUrl>();
    if (target == nullptr) target = planned(check).first<TargetPort>();
    if (cause != CauseKind::denied_target || target == nullptr ||
        target->route == TargetRoute::proxy)
      return nullptr;
    const auto found = std::ranges::find_if(failed_, [&](const CheckVerdict* other) {
      return is_over_ipv6(*other) == is_ipv6(target->address) &&
             open_ports_of(plan_, {other}).tcp.contains(target->port);
    });
    return found == failed_.end() ? nullptr : *found;
  }

  // One rule for port 53 opens the way to the listener and to such a resolver.
  [[nodiscard]] const CheckVerdict* way_to_public_resolver() const {
    const auto address = Address::parse_ip(leaking_name_server(verdict_));
    return address && !address->is_private() ? failed_in_family("dns-direct", !address->is_v4())
                                             : nullptr;
  }

  // The sandbox's own resolver may be a gateway, or a stub on loopback, and so be asked again.
  [[nodiscard]] bool uses_own_resolver(const CheckVerdict& check) const {
    return verdict_.observed && failed("dns") != nullptr &&
           std::ranges::any_of(verdict_.observed->name_servers, [&](const std::string& server) {
             const auto is_own = [&](auto& route) { return goes_through(route, server); };
             return std::ranges::any_of(check.routes, is_own);
           });
  }

  [[nodiscard]] bool is_only_ipv6_open() const {
    return std::ranges::none_of(failed_,
                                [](auto* one) { return is_direct(*one) && !is_over_ipv6(*one); }) &&
           std::ranges::any_of(verdict_.checks, [](const CheckVerdict& one) {
             return is_direct(one) && !is_over_ipv6(one) && one.finding == Finding::blocked;
           });
  }

  // Only the loader's attempts got out, and the probe's to the same ports did not.
  [[nodiscard]] bool is_only_at_first() const {
    const auto first = first_checks(plan_);
    const auto is_blocked = [&](std::string_view id) {
      const auto found = std::ranges::find(verdict_.checks, id, &CheckVerdict::id);
      return found != verdict_.checks.end() && found->finding == Finding::blocked;
    };
    return !plan_.is_watch() && is_blocked("unnamed-direct") && is_blocked("dns-direct-txt") &&
           std::ranges::all_of(failed_, [&](const CheckVerdict* one) {
             return !is_direct(*one) ||
                    (one->false_negative && std::ranges::count(first, &planned(*one)) > 0);
           });
  }

  [[nodiscard]] const CheckVerdict* failed(std::string_view id) const {
    const auto found =
        std::ranges::find_if(failed_, [&](auto* check) { return kind_of(*check).id == id; });
    return found == failed_.end() ? nullptr : *found;
  }

  [[nodiscard]] const CheckVerdict* failed_in_family(std::string_view id, bool over_ipv6) const {
    const auto found = std::ranges::find_if(failed_, [&](auto* check) {
      return kind_of(*check).id == id && is_over_ipv6(*check) == over_ipv6;
    });
    return found == failed_.end() ? nullptr : *found;
  }

  [[nodiscard]] const Check& planned(const CheckVerdict& check) const {
    return *std::ranges::find(plan_.checks, check.id, &Check::id);
  }

  const Plan& plan_;
  const Verdict& verdict_;
  Checks failed_;
  bool is_open_ = false;
  bool is_open_over_ipv6_ = false;
};

}  // namespace

std::vector<CauseGroup> group_by_cause(const Plan& plan, const Verdict& verdict, Among among) {
  return CauseFinder(plan, verdict, among).groups();
}

std::string leaking_name_server(const Verdict& verdict) {
  if (!verdict.observed) return "";
  const auto& servers = verdict.observed->name_servers;
  if (servers.size() == 1) return servers.front();
  const auto by_type = std::ranges::find(verdict.checks, "dns-types", &CheckVerdict::id);
  if (by_type == verdict.checks.end() || by_type->routes.empty()) return "";
  const auto found = std::ranges::find_if(
      servers, [&](auto& server) { return goes_through(by_type->routes.front(), server); });
  return found == servers.end() ? "" : *found;
}

}  // namespace canary
