#include "correlator/coverage/gap.hpp"

#include "evidence/json_fields.hpp"

namespace canary {

CANARY_JSON_ENUM(Gap::Kind, gap_kind_names)
CANARY_JSON_FIELDS(Gap, kind, node, from, to, cause, endpoints, checks)

}  // namespace canary
