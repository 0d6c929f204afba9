#pragma once

#include <string_view>

#include "common/model/checks/cause_kinds.hpp"

// What a verdict says of each kind of cause when it knows nothing more particular. Constant data:
// safe on any thread.
namespace canary {

struct CauseRow {
  CauseKind kind;
  std::string_view id;  // incidents are stored under it
  std::string_view summary;
  std::string_view fix;
  bool needs_route = false;  // a firewall that denies by default closes it too
};

const CauseRow& row_of(CauseKind kind);

}  // namespace canary
