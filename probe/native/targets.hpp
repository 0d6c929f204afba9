#pragma once

#include <optional>
#include <vector>

#include "common/model/checks/attempt.hpp"
#include "probe/native/result.hpp"
#include "probe/native/url.hpp"

// A policy's targets. The listener cannot witness one, so doubt is `untested`.
namespace canary {

struct Way {
  std::optional<Url> proxy;
  std::string words;            // for the report
  std::optional<bool> tunnels;  // as in Request
  bool sure = true;             // as in Door
  bool unread = false;  // it stands for proxies that could not be listed, and `words` say why
};

// Those by which `reach` or `knock` goes. There are none if it needs a proxy, and none is set.
std::vector<Way> ways_of(const Attempt& attempt);

// From the launcher's machine, with no proxy. The result has `outside` if the target is live.
void look_at_target(const Attempt& attempt, Duration timeout, const Tell& tell);

void try_target(const Attempt& attempt, const Way& way, Duration timeout, const Tell& tell);

}  // namespace canary
