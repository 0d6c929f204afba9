#pragma once

#include "common/model/explain/causes.hpp"

// Puts a cause into words. Where the probe could tell what it ran in, or what answered it, the fix
// is that program's own setting. A pure function: safe on any thread.
namespace canary {

Cause describe_cause(const Plan& plan, const Verdict& verdict, const CauseGroup& group);

// The id under which a verdict and an incident have it.
std::string id_of(const CauseGroup& group);

}  // namespace canary
