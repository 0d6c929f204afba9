#pragma once

#include "correlator/api/call.hpp"

// What the lists of runs and of incidents share.
namespace canary {

// The parameter `limit`.
long long page_size(const Call& call, long long most);

struct TimeFilter {
  std::optional<Time> since;
  std::optional<Time> until;
};
// Refuses one that ends before it begins.
TimeFilter period_of(const Call& call);

// `rows` were fetched with room for one more than `size`. Their member `key` is the next cursor.
Json page_of(Json rows, long long size, const char* name, const char* key);

}  // namespace canary
