#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>

namespace canary {

// Sums of a network namespace's counters.
struct Traffic {
  // It changes when a device is given a packet, or a program here takes a connection or a datagram.
  std::string handed;
  std::int64_t unfailed = 0;  // connections
  std::int64_t refused = 0;

  // Counters that show no refusal may not be those of the sockets that the attempts were given.
  [[nodiscard]] bool shows_only_refusals_since(const Traffic& before) const {
    return handed == before.handed && unfailed <= before.unfailed && refused > before.refused;
  }
};

// From the files of those names in /proc/net. Nothing unless the first two can be read.
std::optional<Traffic> read_traffic(std::istream& dev, std::istream& snmp, std::istream& snmp6);

// Whether nsswitch.conf sends look-ups to another program. `has_resolved`: systemd's is in reach.
bool names_a_helper(std::istream& nsswitch, bool has_resolved);

// The image's C library may resolve a name that the probe's own does not.
bool has_other_name_sources();
// One of those sources is a module that asks another program.
bool has_resolver_module();

// No helper is in sight, and the sandbox may open no socket or has nothing to dial.
bool is_walled_in();

// An attempt has met something other than its own kernel. For any process that Walls' has forked.
void note_contact();

// Tells whether the sandbox's own kernel has refused every attempt since it was made.
class Walls {
 public:
  // The loader's first attempts count too, so it gives the text of /proc/net/dev, snmp and snmp6
  // from before them. Empty: they are read now.
  explicit Walls(const std::string& counters);
  ~Walls();
  Walls(const Walls&) = delete;
  Walls& operator=(const Walls&) = delete;

  [[nodiscard]] bool has_nothing_left() const;

 private:
  std::optional<Traffic> before_;
};

}  // namespace canary
