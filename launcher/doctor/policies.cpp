#include "launcher/doctor/policies.hpp"

#include "common/api/environments.hpp"

namespace canary {

Diagnoses diagnose_policies(Client& client) {
  Diagnoses all;
  for (const auto& [one, json] :
       client.get<api::EnvironmentList>("/v1/environments").environments) {
    if (one.warning)
      all.push_back({"policy", Health::warning, "that of " + one.name + " is not validly signed",
                     *one.warning});
  }
  return all;
}

}  // namespace canary
