#pragma once

#include <list>
#include <map>

#include "common/base/address.hpp"

namespace canary {

// A table of connections in the order in which they went idle, in all and for each source. A source
// is an IPv4 address or an IPv6 /64.
template <typename Item>
class IdleOrder {
 public:
  using Items = std::list<Item>;  // the one idle longest is first

  struct Place {
    std::map<Address, Items>::iterator source;
    Items::iterator among_all;
    Items::iterator among_source;
  };

  Place add(const Address& from, const Item& item) {
    const auto source = by_source_.try_emplace(source_of(from)).first;
    auto& same = source->second;
    if (largest_ == nullptr || same.size() >= largest_->size()) largest_ = &same;
    return {source, all_.insert(all_.end(), item), same.insert(same.end(), item)};
  }

  void touch(const Place& place) {
    all_.splice(all_.end(), all_, place.among_all);
    auto& same = place.source->second;
    same.splice(same.end(), same, place.among_source);
  }

  void remove(Place place) {
    auto& same = place.source->second;
    same.erase(place.among_source);
    if (same.empty() && largest_ == &same) largest_ = nullptr;
    if (same.empty()) by_source_.erase(place.source);
    all_.erase(place.among_all);
  }

  [[nodiscard]] const Items& all() const { return all_; }

  // Null if there is none.
  [[nodiscard]] const Items* from(const Address& address) const {
    const auto found = by_source_.find(source_of(address));
    return found == by_source_.end() ? nullptr : &found->second;
  }

  // Those that give way first: a source's that has grown past a sixteenth of all, or else all.
  [[nodiscard]] const Items& crowd() const {
    const bool stands_out =
        largest_ != nullptr && largest_->size() > 1 && largest_->size() > all_.size() / 16;
    return stands_out ? *largest_ : all_;
  }

 private:
  static Address source_of(const Address& from) { return from.masked(from.is_v4() ? 32 : 64); }

  Items all_;
  std::map<Address, Items> by_source_;
  const Items* largest_ = nullptr;  // of the sources that have grown since it did
};

}  // namespace canary
