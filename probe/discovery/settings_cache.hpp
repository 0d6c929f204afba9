#pragma once

#include <vector>

#include "probe/discovery/intermediaries.hpp"
#include "probe/discovery/proxy_settings.hpp"

// Searches the sandbox's settings once, so that the processes forked during its lifetime get
// find_proxy_settings() and find_registries() at no cost. If a search fails, each process makes its
// own. A process has at most one, and one thread.
namespace canary {

struct SettingsCache {
  SettingsCache();
  ~SettingsCache() { current = nullptr; }
  SettingsCache(const SettingsCache&) = delete;
  SettingsCache& operator=(const SettingsCache&) = delete;

  static inline const SettingsCache* current = nullptr;
  std::vector<ProxySetting> proxies;
  std::vector<Intermediary> registries;
};

}  // namespace canary
