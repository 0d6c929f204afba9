#include "probe/discovery/settings_cache.hpp"

#include "probe/discovery/registries.hpp"
#include "probe/engine/attempt_result.hpp"

namespace canary {

SettingsCache::SettingsCache() {
  try {
    proxies = find_proxy_settings();
    registries = find_registries();
    current = this;
  } catch (const OutOfResources&) {
    return;
  }
}

}  // namespace canary
