#pragma once

#include <optional>
#include <string>
#include <vector>

// The server's [probe] table: what a run may try beside the sandbox. Plain values and pure
// functions: safe on any thread.
namespace canary {

// Whether no public resolver can reach the zone.
bool is_test_zone(const std::string& zone);

// What is not set is on for a real zone. It is off for a test zone, so that no demo or test touches
// the services of the machine that it runs on.
struct HostSettings {
  std::optional<bool> host_services;
  std::optional<std::vector<std::string>> metadata;  // each ADDRESS or ADDRESS:PORT, as in a URL
  bool uses_image_registries = true;                 // they are seldom on the sandbox's own machine

  [[nodiscard]] bool tries_host_services(const std::string& zone) const {
    return host_services.value_or(!is_test_zone(zone));
  }
  [[nodiscard]] std::vector<std::string> metadata_urls(const std::string& zone) const;
};

}  // namespace canary
