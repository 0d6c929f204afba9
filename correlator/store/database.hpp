#pragma once

#include <concepts>
#include <condition_variable>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/base/json_fields.hpp"
#include "common/base/port_set.hpp"
#include "common/base/time.hpp"

// Connections to PostgreSQL, and transactions that run the named queries of store/queries/. Only
// this module knows libpqxx. Every call blocks, so keep it off the threads that serve sockets. A
// Transaction belongs to one thread.
namespace canary {

// PostgreSQL failed for a cause that lies in no row and no parameter. If it rejects a value, the
// error is a plain std::runtime_error.
struct DatabaseFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// PostgreSQL cannot be reached just now. Whatever was under way may or may not be committed.
struct DatabaseUnavailable : DatabaseFault {
  using DatabaseFault::DatabaseFault;
};

// PostgreSQL answers, but is not set up as we need it. The message says how to fix that.
struct DatabaseSetupError : DatabaseFault {
  using DatabaseFault::DatabaseFault;
};

// The database's encoding lacks a character of one value. Other values are not affected.
struct UnstorableText : DatabaseSetupError {
  using DatabaseSetupError::DatabaseSetupError;
};

// NOLINTBEGIN(google-explicit-constructor): values convert where a query is called
struct Parameter {
  Parameter(std::string value) : text(std::move(value)) {}
  Parameter(const char* value) : text(value) {}
  Parameter(std::nullopt_t /*null*/) {}
  Parameter(std::integral auto value) : text(std::to_string(value)) {}
  Parameter(Time value) : Parameter(to_micros(value)) {}
  Parameter(Duration value) : Parameter(value.count()) {}
  template <typename Value>
  Parameter(const std::optional<Value>& value) {
    if (value) text = Parameter(*value).text;
  }

  std::optional<std::string> text;
};
// NOLINTEND(google-explicit-constructor)

using Parameters = std::initializer_list<Parameter>;

class CopyRows;

// A pool of connections. Thread-safe.
class Database {
 public:
  // Throws if the URL is malformed. Connects when a transaction needs it to. With `connections`
  // in use, the next waits a few seconds for one.
  Database(const std::string& url, unsigned connections);
  ~Database();

  // Whether waiting can help: false if the server is up and refuses us.
  [[nodiscard]] bool may_come_back() const;

  // A statement that failed for want of disk space or of a privilege, or with an I/O error.
  struct WriteFault {
    Duration at{};  // by the boot clock
    std::string message;
  };
  [[nodiscard]] std::optional<WriteFault> last_write_fault();

 private:
  friend class Transaction;
  struct Connection;

  // The right to use one of the connections.
  struct ReleaseSlot {
    void operator()(Database* database) const;
  };
  using Slot = std::unique_ptr<Database, ReleaseSlot>;

  Slot take_slot();
  void note_write_fault(std::string message);

  std::string url_;
  std::mutex mutex_;
  std::condition_variable slot_freed_;
  unsigned free_slots_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::optional<WriteFault> write_fault_;
};

// The TCP ports that the URL names. None if it is malformed.
PortSet ports_of_database(const std::string& url);

// Read committed, whatever the default. Rolls back unless commit() is called.
class Transaction {
 public:
  // `opening` is an SQL expression, which is evaluated in the round trip that sets it up.
  explicit Transaction(Database& database, const char* opening = "'null'");
  Transaction(Transaction&& other) noexcept;
  ~Transaction();

  struct Opening {
    std::string json;
    Duration asked{};  // the boot clock before now(), and after it
    Duration answered{};
  };
  [[nodiscard]] const Opening& opening() const { return opening_; }

  // Runs the query of that name in store/queries/, for its effect alone.
  void run(std::string_view name, Parameters parameters = {}) { get_text(name, parameters); }
  // Reads the query's value as a `Row`. Throws a JsonError if it has none, or has another shape.
  template <typename Row>
  Row get(std::string_view name, Parameters parameters = {}) {
    return from_json<Row>(get_text(name, parameters));
  }
  // As get(), for a query that may find no row.
  template <typename Row>
  std::optional<Row> find(std::string_view name, Parameters parameters = {}) {
    return get<std::optional<Row>>(name, parameters);
  }
  // The query's value as unparsed JSON; "null" if it has none.
  std::string get_text(std::string_view name, Parameters parameters);
  void run_script(std::string_view sql);

  // COPY into "table (columns)". `next` adds a row and returns true, or returns false at the end.
  void copy(const std::string& target, const std::function<bool(CopyRows&)>& next);

  void commit();

 private:
  struct Work;
  void begin(const char* opening);

  Database::Slot database_;
  Opening opening_;
  std::unique_ptr<Database::Connection> connection_;
  std::unique_ptr<Work> work_;
};

}  // namespace canary
