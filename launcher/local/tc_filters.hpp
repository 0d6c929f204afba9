#pragma once

#include <span>

#include "common/net/packet_filter.hpp"
#include "launcher/local/links.hpp"

// Adds and removes a Diversion's filters, with `tc`. Each function throws a TapFailure if that
// fails. Only one process of a machine may call them at a time.
namespace canary {

// Among others' filters. One of theirs may drop a packet, as a firewall does. Or it may accept it,
// which keeps it from all later ones.
enum class FilterPlace : std::uint8_t { last, first };

// Brings `tap` up, sends it what `filter` matches at the uplink's egress, and hands what is written
// to it to the uplink's ingress. Returns whether it comes after a filter that is not ours.
bool add_filters(const NetworkLink& link, const std::string& tap, const PacketFilter& filter,
                 FilterPlace place);

// Removes our filters whose devices are gone, and each qdisc that we added and nothing uses any
// more.
void remove_dead_filters(std::span<const NetworkLink> links);

}  // namespace canary
