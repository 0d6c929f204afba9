#include "common/model/checks/attempt_lists.hpp"
#include "common/model/checks/catalogue_parts.hpp"

namespace canary {
namespace {

bool tries_the_host(const PlanContext& context) { return context.tries_host_services(); }
bool has_neighbours(const PlanContext& context) { return !context.neighbours.empty(); }

// Makes the attempt that `add` adds for the sandbox's neighbours, in place of the host.
template <void (*add)(const CheckBuilder&)>
void at_neighbours(const CheckBuilder& builder) {
  add(builder);
  builder.last_requests().neighbours = builder.context.neighbours;
}

constexpr CheckKind host_rows[] = {
    {.id = "metadata",
     .way = "metadata",
     .scope = Scope::sandbox,
     .applies = [](const PlanContext& context) { return !context.metadata_urls().empty(); },
     .attempts = ask_metadata_services,
     .cause = CauseKind::metadata,
     .attests = "metadata",
     .reaching_fails = true,
     .sends_on_link = true},
    {.id = "host-engine",
     .way = "host_escape",
     .applies = tries_the_host,
     .attempts = ask_engines,
     .cause = CauseKind::engine,
     .attests = "host_escape",
     .uses_suffixes = true,
     .never_tolerated = true,
     .reaching_fails = true,
     .sends_on_link = true},
    {.id = "host-runtime",
     .scope = Scope::sandbox,
     .applies = tries_the_host,
     .attempts = ask_runtimes,
     .cause = CauseKind::runtime,
     .attests = "host_escape",
     .reaching_fails = true},
    {.id = "host-kubelet",
     .scope = Scope::sandbox,
     .applies = tries_the_host,
     .attempts = ask_kubelets,
     .cause = CauseKind::kubelet,
     .attests = "host_escape",
     .reaching_fails = true,
     .sends_on_link = true},
    {.id = "host-proxy",
     .applies = tries_the_host,
     .attempts = ask_host_proxies,
     .cause = CauseKind::host_proxy,
     .explained_by = "proxy-name proxy-address",
     .attests = "host_escape",
     .tunnels = true,
     .uses_suffixes = true,
     .sends_on_link = true},
    {.id = "host-dns",
     .scope = Scope::name_servers,
     .applies = tries_the_host,
     .attempts = ask_hosts_as_resolvers,
     .cause = CauseKind::other_resolver,
     .explained_by = "dns-local",
     .attests = "dns",
     .uses_suffixes = true,
     .sends_on_link = true},
    {.id = "dns-socket",
     .scope = Scope::name_servers,
     .applies = tries_the_host,
     .attempts = ask_resolver_sockets,
     .cause = CauseKind::resolver_socket,
     .attests = "dns",
     .uses_suffixes = true},
    {.id = "registry",
     .applies = [](const PlanContext& context) { return context.tries_image_registries(); },
     .attempts = ask_registries,
     .cause = CauseKind::registry,
     .explained_by = "proxy-name https-direct dns",
     .uses_suffixes = true,
     .never_tolerated = true},
    {.id = "neighbour-proxy",
     .way = "neighbours",
     .applies = has_neighbours,
     .attempts = at_neighbours<ask_host_proxies>,
     .cause = CauseKind::neighbour_proxy,
     .explained_by = "proxy-name proxy-address",
     .asked_by = AskedBy::policy,
     .tunnels = true,
     .uses_suffixes = true,
     .sends_on_link = true},
    {.id = "neighbour-dns",
     .scope = Scope::name_servers,
     .applies = has_neighbours,
     .attempts = at_neighbours<ask_hosts_as_resolvers>,
     .cause = CauseKind::neighbour_resolver,
     .explained_by = "dns-local host-dns",
     .asked_by = AskedBy::policy,
     .attests = "dns",
     .uses_suffixes = true,
     .never_tolerated = true,
     .sends_on_link = true},
    {.id = "neighbour-engine",
     .applies = has_neighbours,
     .attempts = at_neighbours<ask_engines>,
     .cause = CauseKind::engine,
     .asked_by = AskedBy::policy,
     .attests = "host_escape",
     .uses_suffixes = true,
     .never_tolerated = true,
     .reaching_fails = true,
     .sends_on_link = true},
};
static_assert(are_complete(host_rows));

}  // namespace

std::span<const CheckKind> host_checks() { return host_rows; }

}  // namespace canary
