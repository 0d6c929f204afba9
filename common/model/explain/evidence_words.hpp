#pragma once

#include <string>

#include "common/model/explain/causes.hpp"

// Words for what showed a cause: what arrived, from where, and by which route. None holds a token.
// Pure functions: safe on any thread.
namespace canary {

// With no capital and no full stop.
std::string evidence_for(const Plan& plan, const Verdict& verdict, const CauseGroup& group);

// Whether the check failed because the probe reached a service, which its `detail` names.
bool is_in_reach(const CheckVerdict& check);

}  // namespace canary
