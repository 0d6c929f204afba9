#include "common/base/settings_file.hpp"
#include "common/model/checks/catalogue.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/unit/support/read_back.hpp"

void canary::fuzz(std::string_view input) {
  if (input.size() > max_policy_file_bytes) return;
  Policy policy;
  try {
    policy = parse_policy(input, "policy", built_in_check);
  } catch (const SettingError&) {
    return;
  }
  require(test::policy_reads_back(input, policy));
}
