#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "common/base/address.hpp"

// How much of a pool one source may hold, so that clients with no valid key cannot use it up from
// one IPv4 address or IPv6 /64. It remembers only the sources that hold something. Thread-safe.
namespace canary {

class SourceBudget {
 public:
  explicit SourceBudget(std::size_t most_each) : most_each_(most_each) {}

  // Taken until the result is destroyed, which also keeps `with` alive. Null if the source would
  // then hold too much.
  std::shared_ptr<void> take(const Address& from, std::size_t amount, std::shared_ptr<void> with) {
    if (amount == 0) return with;
    const auto source = from.masked(from.is_v4() ? 32 : 64);
    const std::lock_guard lock(use_->mutex);
    const auto held = use_->by_source.find(source);
    if ((held == use_->by_source.end() ? 0 : held->second) + amount > most_each_) return nullptr;
    use_->by_source[source] += amount;
    return {use_.get(), [use = use_, source, amount, with = std::move(with)](void*) {
              const std::lock_guard giving_back(use->mutex);
              use->by_source[source] -= amount;
              if (use->by_source[source] == 0) use->by_source.erase(source);
            }};
  }

 private:
  struct Use {
    std::mutex mutex;
    std::map<Address, std::size_t> by_source;
  };

  const std::size_t most_each_;
  std::shared_ptr<Use> use_ = std::make_shared<Use>();
};

}  // namespace canary
