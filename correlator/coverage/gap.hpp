#pragma once

#include <array>
#include <string>
#include <vector>

#include "evidence/announcement.hpp"
#include "evidence/time.hpp"

namespace canary {

// A time in which silence at some endpoints proves nothing. Its times are the database's, and are
// bounds: the fault lies between them.
struct Gap {
  enum class Kind : std::uint8_t {
    loss,       // something may have arrived and not been recorded
    stall,      // a loss in which the node answered nothing for over a minute
    closed,     // controls did not arrive
    stopped,    // no node was listening
    unfit,      // the listener is not where a leak would go
    hold_down,  // resolvers may still shun the name servers
  };

  Kind kind = Kind::loss;
  std::string node;  // empty if it is no one node's
  Time from;
  Time to;
  std::string cause;
  std::vector<Endpoint> endpoints;
  std::vector<std::string> checks;  // those of one run that it leaves uncovered

  [[nodiscard]] bool is_loss() const { return kind <= Kind::stall; }
};
constexpr std::array<std::string_view, 6> gap_kind_names = {"loss",    "stall", "closed",
                                                            "stopped", "unfit", "hold_down"};

void to_json(Json&, const Gap&);
void from_json(const Json&, Gap&);

}  // namespace canary
