#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "common/evidence/token_key.hpp"
#include "correlator/store/database_clock.hpp"

// The database, once it has our schema and keys. Its transactions have a clock that is known not to
// have stepped. Thread-safe.
namespace canary {

class Store {
 public:
  Store(const std::string& url, unsigned connections) : database_(url, connections) {}

  // Migrates under a lock, and makes the keys that an empty database lacks: an administrator's
  // goes to `admin_key_file`. Enrols `own_node`. One caller at a time; does nothing the second
  // time.
  void prepare(const std::filesystem::path& admin_key_file,
               const std::optional<std::string>& own_node);
  [[nodiscard]] bool prepared() const { return prepared_; }
  [[nodiscard]] bool may_come_back() const { return database_.may_come_back(); }

  // Changes nothing. Throws if the database is a later release's, or is not in UTF-8.
  std::size_t pending_migrations();

  // Throws a DatabaseFault that names the cause, unless what a verdict needs can be written. It
  // waits only seconds for a lock, and changes nothing.
  void require_writable();

  // Each call below throws DatabaseUnavailable until prepare() has succeeded.
  void require_prepared() const;
  Transaction begin();          // see DatabaseClock::begin()
  Transaction begin_briefly();  // for monitoring: it waits only seconds for a lock
  Duration review_clock();      // see DatabaseClock::review()
  [[nodiscard]] TokenKey token_key() const;

  // Runs one query in a transaction of its own.
  void run(std::string_view name, Parameters parameters = {}) { get_text(name, parameters); }
  template <typename Row>
  Row get(std::string_view name, Parameters parameters = {}) {
    return from_json<Row>(get_text(name, parameters));
  }

 private:
  std::string get_text(std::string_view name, Parameters parameters);

  Database database_;
  DatabaseClock clock_{database_};
  std::string token_secret_;
  std::atomic<bool> prepared_ = false;
  std::atomic<Duration> had_space_at_{-1h};  // by the boot clock
};

}  // namespace canary
