#include "correlator/store/store.hpp"

#include <spdlog/spdlog.h>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/embedded.hpp"
#include "common/base/files.hpp"
#include "common/base/json_fields.hpp"
#include "correlator/store/api_keys.hpp"

namespace canary {

EmbeddedFiles migration_files();

namespace {

std::size_t applied_migrations(Transaction& transaction) {
  transaction.run("create_migrations");
  const auto migrations = migration_files();
  const auto applied = transaction.run("schema_version").get<std::size_t>();
  if (applied > migrations.size()) {
    throw std::runtime_error(
        fmt::format("the database has schema version {}, and this release knows only up to {}.\n"
                    "Run the release that migrated it, or a later one.",
                    applied, migrations.size()));
  }
  return applied;
}

// Empty if it can hold any text. SQL_ASCII keeps whatever bytes it is given.
std::string fault_in_encoding(Transaction& transaction) {
  const std::string encoding = transaction.run("encoding");
  if (encoding == "UTF8" || encoding == "SQL_ASCII") return "";
  return "the database's encoding is " + encoding +
         ", which cannot hold every label.\nUse one that was made with ENCODING 'UTF8'.";
}

ClockReading reading_in(const Json& row, Duration asked, Duration answered) {
  return {row.at("time").get<Time>(), row.at("era").get<std::int64_t>(), asked, answered};
}

std::string describe_step(Duration step) {
  if (step == Duration{}) return "the database has gone back to before a step of its clock";
  return fmt::format("the database's clock stepped {} by {:.1f} s", step < 0s ? "back" : "forward",
                     to_seconds(abs(step)));
}

void migrate(Transaction& transaction) {
  const auto migrations = migration_files();
  const auto applied = applied_migrations(transaction);
  // One that is in use already must keep opening.
  if (const auto fault = fault_in_encoding(transaction); !fault.empty()) {
    if (applied == 0) throw DatabaseRefusal(fault);
    spdlog::warn("{}", fault);
  }
  for (auto version = applied + 1; version <= migrations.size(); ++version) {
    transaction.run_script(migrations[version - 1].text);
    transaction.run("note_migration", {version});
    spdlog::info("applied the migration {}", migrations[version - 1].name);
  }
}

}  // namespace

void Store::prepare(const std::filesystem::path& admin_key_file,
                    const std::optional<std::string>& own_node) {
  if (prepared_) return;
  Transaction transaction(database_);
  transaction.run("lock_setup");
  migrate(transaction);
  const auto secret = transaction.run("token_secret", {to_hex(random_bytes(32))});
  token_secret_ = from_hex(secret.get<std::string>()).value();
  if (transaction.run("has_admin_key") == false) {
    // The file first: a crash before the commit then costs nothing but a second try.
    const auto key = add_api_key(transaction, "admin", {.role = Role::admin});
    if (!key) throw std::runtime_error("a key that is not an administrator's is named 'admin'");
    replace_file(admin_key_file, *key, Readers::owner);
    spdlog::info("wrote an administrator's key to {}", admin_key_file.string());
  }
  if (own_node) transaction.run("enrol_node", {*own_node});
  transaction.commit();
  prepared_ = true;
}

std::size_t Store::pending_migrations() {
  Transaction transaction(database_);
  if (const auto fault = fault_in_encoding(transaction); !fault.empty())
    throw DatabaseRefusal(fault);
  return migration_files().size() - applied_migrations(transaction);
}

void Store::require_prepared() const {
  if (!prepared_) throw DatabaseAway("PostgreSQL is away: it has not answered since the start");
}

Transaction Store::begin() {
  require_prepared();
  for (int tries = 0; tries < 4; ++tries) {
    {
      Transaction transaction(database_, "read_clock()");
      const auto& [json, asked, answered] = transaction.opening();
      if (accepts(reading_in(Json::parse(json), asked, answered))) return transaction;
    }
    settle_clock();
  }
  throw DatabaseAway("PostgreSQL is away: its clock keeps stepping");
}

bool Store::accepts(const ClockReading& reading) {
  const std::lock_guard lock(clock_mutex_);
  return clock_.accepts(reading);
}

// It looks first without the lock, which would hold up every correlator.
void Store::settle_clock() {
  const std::lock_guard settling(settling_);
  for (const bool locked : {false, true}) {
    Transaction transaction(database_);
    if (locked) transaction.run("lock_clock");
    const auto asked = boot_clock();
    const auto row = transaction.run("examine_clock");
    auto reading = reading_in(row, asked, boot_clock());
    std::unique_lock lock(clock_mutex_);
    if (clock_.accepts(reading)) return;
    const auto step = clock_.step_to_note(reading, row.at("latest_stamp").get<Time>());
    const auto known_era = clock_.era();
    const bool has_begun = clock_.has_begun();
    lock.unlock();
    if (step && !locked) continue;
    if (!has_begun) transaction.run("lengthen_windows", {reading.time, ClockWatch::unseen_step});
    if (step) {
      const auto cause = describe_step(*step);
      reading.era = transaction.run("note_clock_step", {reading.time, *step, known_era, cause});
      spdlog::warn("{}", cause);
    }
    transaction.commit();
    lock.lock();
    clock_.adopt(reading);
    return;
  }
}

TokenKey Store::token_key() const {
  require_prepared();
  return {1, token_secret_};
}

Json Store::run(std::string_view name, std::initializer_list<Parameter> parameters) {
  auto transaction = begin();
  auto value = transaction.run(name, parameters);
  transaction.commit();
  return value;
}

}  // namespace canary
