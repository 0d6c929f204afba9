#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/json.hpp"

// JSON with no fixed shape, such as a user's log. This header takes seconds to compile, so
// anything with a shape is a struct instead; see json_fields.hpp. Safe on any thread.
namespace canary {

// The library's ordered_map copies each value whole whenever it grows. This one moves them.
template <typename Key, typename Value, typename Less, typename Allocator>
// NOLINTNEXTLINE(misc-no-recursion): a document holds documents
struct JsonMembers : nlohmann::ordered_map<Key, Value, Less, Allocator> {
  using Base = nlohmann::ordered_map<Key, Value, Less, Allocator>;
  using Base::Base;

  template <typename Name>
  std::pair<typename Base::iterator, bool> emplace(Name&& name, Value&& value) {
    if (this->size() == this->capacity() && this->find(name) == this->end()) {
      typename Base::Container larger;
      larger.reserve(std::max<std::size_t>(2 * this->size(), 8));
      for (auto& [key, member] : *this) larger.emplace_back(key, std::move(member));
      this->swap(larger);
    }
    return Base::emplace(std::forward<Name>(name), std::move(value));
  }

  Value& operator[](const Key& name) { return emplace(name, Value()).first->second; }
};

// Keeps keys in the order written, so that documents read well.
using Json = nlohmann::basic_json<JsonMembers>;

// Nothing if `text` is not JSON, or nests deeper than max_json_depth. Of a repeated key, the last
// value counts. The time taken is close to linear in the size, however many members an object has.
std::optional<Json> parse_json(std::string_view text);

// One line. Control characters are escaped, and bytes that are not UTF-8 are replaced.
std::string dump_json(const Json& document);

}  // namespace canary
