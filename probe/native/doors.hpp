#pragma once

#include <string>
#include <vector>

#include "common/model/checks/request.hpp"
#include "probe/native/proxy_settings.hpp"
#include "probe/native/url.hpp"

namespace canary {

// A proxy or a resolver that the sandbox is given.
struct Door {
  Via via = Via::proxies;
  Url url;  // of a resolver, only the host. A SOCKS proxy's scheme is socks4a or socks5h
  std::vector<std::string> sources;  // the first variables and files that name it
  bool sure = false;  // clients take it for such a proxy; any other reading is our guess

  [[nodiscard]] std::string text() const;
};

struct Doors {
  std::vector<Door> all;
  std::string unread;  // why some could not be listed; empty if all are

  void add_proxies();
  void add_name_servers();
  void add_gateways();

  // Each proxy that a client could take the setting to mean.
  void add_proxy(const ProxySetting& setting);

 private:
  void add(Door door);
};

}  // namespace canary
