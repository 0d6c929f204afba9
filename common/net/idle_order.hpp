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

  struct Source {
    Items items;
    std::size_t held_bytes = 0;
  };

  struct Position {
    std::map<Address, Source>::iterator source;
    Items::iterator among_all;
    Items::iterator among_source;
  };

  Position add(const Address& from, const Item& item) {
    const auto source = by_source_.try_emplace(source_of(from)).first;
    auto& same = source->second.items;
    if (largest_ == nullptr || same.size() >= largest_->size()) largest_ = &same;
    return {source, all_.insert(all_.end(), item), same.insert(same.end(), item)};
  }

  void touch(const Position& position) {
    all_.splice(all_.end(), all_, position.among_all);
    auto& same = position.source->second.items;
    same.splice(same.end(), same, position.among_source);
  }

  // The item's memory has gone from `before` to `after`. It must be zero when the item is removed.
  void account(const Position& position, std::size_t before, std::size_t after) {
    auto& source = position.source->second;
    source.held_bytes = source.held_bytes - before + after;
    held_bytes_ = held_bytes_ - before + after;
    if (heaviest_ == nullptr || source.held_bytes > heaviest_->held_bytes) heaviest_ = &source;
  }

  void remove(Position position) {
    auto& same = position.source->second.items;
    same.erase(position.among_source);
    if (same.empty() && largest_ == &same) largest_ = nullptr;
    if (same.empty() && heaviest_ == &position.source->second) heaviest_ = nullptr;
    if (same.empty()) by_source_.erase(position.source);
    all_.erase(position.among_all);
  }

  [[nodiscard]] const Items& all() const { return all_; }

  // Null if there is none.
  [[nodiscard]] const Items* from(const Address& address) const {
    const auto found = by_source_.find(source_of(address));
    return found == by_source_.end() ? nullptr : &found->second.items;
  }

  // The connections of the largest source if it holds over a sixteenth of the table, or else all.
  [[nodiscard]] const Items& eviction_candidates() const {
    const bool is_dominant =
        largest_ != nullptr && largest_->size() > 1 && largest_->size() > all_.size() / 16;
    return is_dominant ? *largest_ : all_;
  }

  [[nodiscard]] std::size_t held_bytes() const { return held_bytes_; }

  // The connections of the source that holds over half of the memory, or else all.
  [[nodiscard]] const Items& memory_candidates() const {
    const bool is_dominant = heaviest_ != nullptr && heaviest_->held_bytes > held_bytes_ / 2;
    return is_dominant ? heaviest_->items : all_;
  }

 private:
  static Address source_of(const Address& from) { return from.masked(from.is_v4() ? 32 : 64); }

  Items all_;
  std::map<Address, Source> by_source_;
  std::size_t held_bytes_ = 0;
  const Items* largest_ = nullptr;    // updated only by add(), so it is approximate
  const Source* heaviest_ = nullptr;  // the same, by account()
};

}  // namespace canary
