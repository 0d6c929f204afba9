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

#include "common/base/json.hpp"
#include "common/base/port_set.hpp"
#include "common/base/time.hpp"

// The only code that knows libpqxx. Every call blocks: keep it off the threads that serve sockets.
namespace canary {

// PostgreSQL cannot be reached just now. Whatever was under way may or may not be committed.
struct DatabaseAway : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// PostgreSQL is there, and will not do this until someone mends its set-up. It has a remedy.
struct DatabaseRefusal : std::runtime_error {
  using std::runtime_error::runtime_error;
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

 private:
  friend class Transaction;
  struct Connection;

  struct Leave {
    void operator()(Database* database) const;
  };
  using Place = std::unique_ptr<Database, Leave>;

  Place take_place();

  std::string url_;
  std::mutex mutex_;
  std::condition_variable place_freed_;
  unsigned free_places_;
  std::vector<std::unique_ptr<Connection>> idle_;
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

  // Runs the query of that name in store/queries/. Its value, or null if it gave none.
  Json run(std::string_view name, std::initializer_list<Parameter> parameters = {});
  // The same, unparsed.
  std::string run_for_text(std::string_view name, std::initializer_list<Parameter> parameters);
  void run_script(std::string_view sql);

  // COPY into "table (columns)". `next` adds a row and returns true, or returns false at the end.
  void copy(const std::string& target, const std::function<bool(CopyRows&)>& next);

  void commit();

 private:
  struct Work;
  void begin(const char* opening);

  Database::Place database_;
  Opening opening_;
  std::unique_ptr<Database::Connection> connection_;
  std::unique_ptr<Work> work_;
};

}  // namespace canary
