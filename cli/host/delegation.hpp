#pragma once

#include <string>
#include <vector>

#include "common/base/json_fields.hpp"
#include "correlator/settings.hpp"
#include "dns-authority/zone.hpp"
#include "launcher/doctor/diagnosis.hpp"

// A zone's delegation: the records that its parent must hold, and whether the parent's servers hold
// them. Safe on any thread.
namespace canary {

struct DelegationRecord {
  std::string name;
  std::string type;
  std::string value;
  CANARY_FIELDS(name, type, value)
};

// NS records, and the addresses of the name servers that are inside the zone.
std::vector<DelegationRecord> delegation_records(const Zone& zone);
// One on each line, as in a zone file.
std::string records_text(const std::vector<DelegationRecord>& records);

// Queries each of the parent's servers, which it finds through the resolver that controls use.
Diagnosis diagnose_delegation(const Zone& zone, const ControlRoute& route);

}  // namespace canary
