#pragma once

#include "cli/arguments.hpp"

// Each returns the exit status, or throws with a message for the user.
namespace canary {

int serve(const Arguments& arguments);
int check(const Arguments& arguments);

int env_add(const Arguments& arguments);
int env_list(const Arguments& arguments);
int env_show(const Arguments& arguments);
int env_host(const Arguments& arguments);
int env_set(const Arguments& arguments);
int env_policy(const Arguments& arguments);
int env_plan(const Arguments& arguments);
int env_rotate(const Arguments& arguments);
int policy_compare(const Arguments& arguments);

int run_open(const Arguments& arguments);
int run_script(const Arguments& arguments);
int run_report(const Arguments& arguments);
int run_verdict(const Arguments& arguments);
int run_list(const Arguments& arguments);
int run_diff(const Arguments& arguments);
int run_reconcile(const Arguments& arguments);

int attest(const Arguments& arguments);
int verify(const Arguments& arguments);
int audit(const Arguments& arguments);
int key_public(const Arguments& arguments);

int sightings(const Arguments& arguments);

int init(const Arguments& arguments);
int doctor(const Arguments& arguments);
int acme_present(const Arguments& arguments);
int acme_cleanup(const Arguments& arguments);
int alert_test(const Arguments& arguments);
int alert_list(const Arguments& arguments);

int node_add(const Arguments& arguments);
int node_list(const Arguments& arguments);
int node_retire(const Arguments& arguments);

int key_add(const Arguments& arguments);
int key_list(const Arguments& arguments);
int key_revoke(const Arguments& arguments);

}  // namespace canary
