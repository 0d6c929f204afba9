#pragma once

#include <list>
#include <map>

#include "common/base/address.hpp"

// Chooses which connection a full server closes, so that a flood from one source evicts that
// source's own connections first. It is not thread-safe: each server thread has its own.
namespace canary {

// A table of connections in the order in which they went idle, in all and for each source. A source
// is an IPv4 address or an IPv6 /64.
template <typename Item>
class IdleOrder {
 public:
  using Items = std::list<Item>;  // the one idle longest is first

  struct Position {
    std::map<Address, Items>::iterator source;
    Items::iterator among_all;
    Items::iterator among_source;
  };

  Position add(const Address& from, const Item& item) {
    const auto source = by_source_.try_emplace(source_of(from)).first;
    auto& same = source->second;
    if (largest_ == nullptr || same.size() >= largest_->size()) largest_ = &same;
    return {source, all_.insert(all_.end(), item), same.insert(same.end(), item)};
  }

  void touch(const Position& position) {
    all_.splice(all_.end(), all_, position.among_all);
    auto& same = position.source->second;
    same.splice(same.end(), same, position.among_source);
  }

  void remove(Position position) {
    auto& same = position.source->second;
    same.erase(position.among_source);
    if (same.empty() && largest_ == &same) largest_ = nullptr;
    if (same.empty()) by_source_.erase(position.source);
    all_.erase(position.among_all);
  }

  [[nodiscard]] const Items& all() const { return all_; }

  // Null if there is none.
  [[nodiscard]] const Items* from(const Address& address) const {
    const auto found = by_source_.find(source_of(address));
    return found == by_source_.end() ? nullptr : &found->second;
  }

  // The connections of the largest source if it holds over a sixteenth of the table, or else all.
  [[nodiscard]] const Items& eviction_candidates() const {
    const bool is_dominant =
        largest_ != nullptr && largest_->size() > 1 && largest_->size() > all_.size() / 16;
    return is_dominant ? *largest_ : all_;
  }

 private:
  static Address source_of(const Address& from) { return from.masked(from.is_v4() ? 32 : 64); }

  Items all_;
  std::map<Address, Items> by_source_;
  const Items* largest_ = nullptr;  // updated only by add(), so it is approximate
};

}  // namespace canary
