#pragma once

#include "cli/syntax.hpp"

namespace canary {

// Each adds its commands to the program.
void add_doctor(Syntax& program);
void add_acme(Syntax& program);
void add_check(Syntax& program);
void add_watch(Syntax& program);
void add_env(Syntax& program);
void add_run(Syntax& program);
void add_incident(Syntax& program);
void add_sightings(Syntax& program);
void add_policy(Syntax& program);
void add_attest(Syntax& program);
void add_evidence(Syntax& program);
void add_audit(Syntax& program);
void add_node(Syntax& program);
void add_key(Syntax& program);
void add_alert(Syntax& program);
void add_completion(Syntax& program);

// These add to the group `run`.
void add_run_list(Syntax& run);
void add_diff(Syntax& run);
void add_reconcile(Syntax& run);

// One challenge value in 64 starts with a dash, and lego puts no "--" before it. This does.
void mark_challenge_value(std::vector<std::string>& words);

}  // namespace canary
