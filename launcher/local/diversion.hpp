#pragma once

#include "common/net/socket.hpp"
#include "launcher/local/tc_filters.hpp"

// Puts this process where the internet would be, for a few addresses and one zone. A tc filter on
// each uplink hands their frames to a TAP device, and what is written to that device enters by the
// uplink. So routing, NAT and firewall rules apply as they do to any other traffic. For one thread
// at a time.
//
// The devices go with this process, however it ends. A filter that is left then only drops what it
// would have diverted, and the next Diversion removes it. Others' filters are never touched.
namespace canary {

// The machine cannot be tapped. The message is for the verdict.
struct TapFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Diversion {
 public:
  struct Tap {
    std::string name;
    Descriptor frames;  // it does not block
  };

  // Takes addresses that no other run has. Throws a TapFailure, or a message for a user who lacks
  // the rights.
  Diversion(const MachineLinks& links, std::string_view zone_label, FilterPlace place);
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;
  ~Diversion();

  // How many frames the devices have dropped.
  [[nodiscard]] std::uint64_t dropped() const;

  std::vector<Address> addresses;
  std::vector<Tap> taps;        // one for each uplink
  bool follows_others = false;  // on some uplink, another's filter comes before ours

 private:
  void divert(std::string_view zone_label, FilterPlace place);
  void remove() noexcept;

  const MachineLinks& links_;
};

// Throws a message for the user unless this process may make a Diversion.
void require_local_rights();

}  // namespace canary
