#pragma once

#include <string>
#include <string_view>

#include "common/base/bytes.hpp"
#include "common/base/time.hpp"

// Rows in the binary form of COPY, which PostgreSQL takes far faster than text. The hash chain
// covers these bytes, so they must not change. For one thread at a time.
namespace canary {

class CopyRows {
 public:
  void begin_row(std::size_t fields) {
    put_number(bytes_, fields, 2);
    row_start_ = bytes_.size();
  }

  // The fields that were added since begin_row().
  [[nodiscard]] std::string_view row() const { return std::string_view(bytes_).substr(row_start_); }

  // For text, json and bytea.
  void add(std::string_view field) {
    put_number(bytes_, field.size(), 4);
    bytes_ += field;
  }

  void add(std::int64_t bigint) {
    put_number(bytes_, 8, 4);
    put_number(bytes_, static_cast<std::uint64_t>(bigint), 8);
  }

  void add(Time time) {
    add((time - std::chrono::sys_days(std::chrono::year(2000) / 1 / 1)).count());
  }

  // From 4 or 16 bytes.
  void add_inet(std::string_view ip) {
    put_number(bytes_, 4 + ip.size(), 4);
    const std::size_t family = ip.size() == 4 ? 2 : 3;
    for (const auto byte : {family, 8 * ip.size(), std::size_t{0}, ip.size()})
      put_number(bytes_, byte, 1);
    bytes_ += ip;
  }

 private:
  friend class Transaction;

  std::size_t row_start_ = 0;
  std::string bytes_{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
};

}  // namespace canary
