#include "launcher/local/tc_filters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "launcher/containers/tool.hpp"
#include "launcher/local/diversion.hpp"

namespace canary {
namespace {

// Our filters are known by these handles. The second says that the link's qdisc is ours too.
constexpr std::string_view plain_handle = "0xca9a0";
constexpr std::string_view owning_handle = "0xca9a1";

struct TcAction {
  std::string to_dev;  // "*" once that device is gone
  CANARY_FIELDS(to_dev)
};

struct TcFilter {
  int pref = 0;
  std::string kind;
  std::string handle;
  std::vector<TcAction> actions;

  [[nodiscard]] bool is_ours() const { return handle == plain_handle || handle == owning_handle; }
  [[nodiscard]] bool is_dead() const {
    return is_ours() && std::ranges::count(actions, "*", &TcAction::to_dev) > 0;
  }
  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, pref, kind);
    if (kind != "bpf") return;
    json.object("options", [&](JsonFields& options) { CANARY_MEMBERS(options, handle, actions); });
  }
};

struct Qdisc {
  std::string dev;
  std::string kind;
  CANARY_FIELDS(dev, kind)
};

std::string run_iproute(const char* program, const Words& arguments, std::string input = "") {
  auto reply = Tool{program}.call(arguments, std::move(input));
  if (reply.succeeded) return std::move(reply.output);
  throw TapFailure(fmt::format(
      "The uplink could not be tapped: {} said '{}'. The kernel needs sch_ingress, cls_bpf and "
      "act_mirred.",
      program, reply.complaint));
}

template <typename Row>
std::vector<Row> list_with_tc(const Words& arguments) {
  auto rows = parse_json_as<std::vector<Row>>(run_iproute("tc", Words{"-json"} + arguments));
  if (!rows) throw TapFailure("What `tc " + join(arguments, " ") + "` printed could not be read.");
  return std::move(*rows);
}

std::vector<TcFilter> filters_at(const std::string& link, const char* direction) {
  return list_with_tc<TcFilter>({"filter", "show", "dev", link, direction});
}

bool has_qdisc(const std::vector<Qdisc>& qdiscs, const std::string& link, std::string_view kind) {
  return std::ranges::any_of(qdiscs,
                             [&](auto& one) { return one.dev == link && one.kind == kind; });
}

// Only that of the kinds `ingress` and `clsact`, whose options any release of tc prints as JSON.
std::vector<Qdisc> ingress_qdiscs() { return list_with_tc<Qdisc>({"qdisc", "show", "ingress"}); }

std::string bytecode_of(const PacketFilter& filter) {
  auto text = std::to_string(filter.steps().size());
  for (const auto& [code, if_true, if_false, value] : filter.steps())
    text += fmt::format(",{} {} {} {}", code, if_true, if_false, value);
  return text;
}

}  // namespace

bool add_filters(const NetworkLink& link, const std::string& tap, const PacketFilter& filter,
                 FilterPlace place) {
  const auto& uplink = link.name;
  const auto qdiscs = ingress_qdiscs();
  if (has_qdisc(qdiscs, uplink, "ingress")) {
    throw TapFailure("The uplink " + uplink +
                     " has an `ingress` qdisc, beside which it cannot be tapped. Replace that with "
                     "`clsact`, or use a hosted listener.");
  }
  const bool is_new = !has_qdisc(qdiscs, uplink, "clsact");
  const auto others = is_new ? std::vector<TcFilter>() : filters_at(uplink, "egress");
  const int step = place == FilterPlace::first ? 1 : -1;
  int pref = place == FilterPlace::first ? 1 : 65535;
  while (std::ranges::count(others, pref, &TcFilter::pref) > 0) pref += step;
  const bool owns_qdisc =
      is_new || std::ranges::count(others, owning_handle, &TcFilter::handle) > 0;
  // With another address, the kernel would take the replies for another machine's. The queue has
  // room for the bursts of a long sweep.
  run_iproute("ip", {"link", "set", tap, "address", link.hardware_address, "arp", "off",
                     "txqueuelen", "30000", "up"});
  run_iproute(
      "tc", {"-batch", "-"},
      fmt::format("qdisc add dev {0} clsact\n"
                  "filter add dev {0} ingress protocol all bpf bytecode \"1,6 0 0 4294967295\" "
                  "action mirred ingress redirect dev {1}\n"
                  "{2}"
                  "filter add dev {1} egress pref {3} handle {4} protocol all bpf bytecode \"{5}\" "
                  "action mirred egress redirect dev {0}\n",
                  tap, uplink, is_new ? "qdisc add dev " + uplink + " clsact\n" : "", pref,
                  owns_qdisc ? owning_handle : plain_handle, bytecode_of(filter)));
  // tc lists a row with no handle for each preference too.
  return place == FilterPlace::last && std::ranges::any_of(others, [](const TcFilter& one) {
           return one.kind != "bpf" || !(one.is_ours() || one.handle.empty());
         });
}

void remove_dead_filters(std::span<const NetworkLink> links) {
  const auto qdiscs = ingress_qdiscs();
  std::string commands;
  for (const auto& link : links) {
    if (!has_qdisc(qdiscs, link.name, "clsact")) continue;
    auto filters = filters_at(link.name, "egress");
    bool owns_qdisc = false;
    for (const auto& dead : std::vector(filters)) {
      if (!dead.is_dead()) continue;
      owns_qdisc |= dead.handle == owning_handle;
      commands += fmt::format("filter delete dev {} egress pref {} handle {} protocol all bpf\n",
                              link.name, dead.pref, dead.handle);
      // tc lists a row with no handle for each preference too.
      std::erase_if(filters, [&](const TcFilter& one) {
        return one.pref == dead.pref && (one.is_dead() || one.handle.empty());
      });
    }
    if (owns_qdisc && filters.empty() && filters_at(link.name, "ingress").empty())
      commands += "qdisc delete dev " + link.name + " clsact\n";
  }
  if (!commands.empty()) run_iproute("tc", {"-batch", "-"}, commands);
}

}  // namespace canary
