#include "correlator/store/store.hpp"

#include <fmt/core.h>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/embedded.hpp"
#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "correlator/store/api_keys.hpp"

namespace canary {

EmbeddedFiles migration_files();

namespace {

constexpr const char* brief_lock_timeout = "to_json(set_config('lock_timeout', '3s', true))";
// Each worker tries again sooner than this, so a fault that lasts is reported without a break.
constexpr auto time_to_report_a_fault = 5s;
constexpr auto time_between_space_tests = 1min;

std::size_t applied_migrations(Transaction& transaction) {
  transaction.run("create_migrations");
  const auto migrations = migration_files();
  const auto applied = transaction.get<std::size_t>("schema_version");
  if (applied > migrations.size()) {
    throw DatabaseSetupError(
        fmt::format("the database has schema version {}, and this release knows only up to {}.\n"
                    "Run the release that migrated it, or a later one.",
                    applied, migrations.size()));
  }
  return applied;
}

// Empty if it can hold any text. SQL_ASCII keeps whatever bytes it is given.
std::string problem_with_encoding(Transaction& transaction) {
  const auto encoding = transaction.get<std::string>("encoding");
  if (encoding == "UTF8" || encoding == "SQL_ASCII") return "";
  return "the database's encoding is " + encoding +
         ", which cannot hold every label.\nUse one that was made with ENCODING 'UTF8'.";
}

void migrate(Transaction& transaction) {
  const auto migrations = migration_files();
  const auto applied = applied_migrations(transaction);
  // One that is in use already must keep opening.
  if (const auto problem = problem_with_encoding(transaction); !problem.empty()) {
    if (applied == 0) throw DatabaseSetupError(problem);
    log_warning("{}", problem);
  }
  for (auto version = applied + 1; version <= migrations.size(); ++version) {
    transaction.run_script(migrations[version - 1].text);
    transaction.run("note_migration", {version});
    log_info("applied the migration {}", migrations[version - 1].name);
  }
}

}  // namespace

void Store::prepare(const std::filesystem::path& admin_key_file,
                    const std::optional<std::string>& own_node) {
  if (prepared_) return;
  Transaction transaction(database_);
  transaction.run("lock_setup");
  migrate(transaction);
  const auto secret = transaction.get<std::string>("token_secret", {to_hex(random_bytes(32))});
  token_secret_ = from_hex(secret).value();
  if (!transaction.get<bool>("has_admin_key")) {
    // The file first: a crash before the commit then costs nothing but a second try.
    const auto key = add_api_key(transaction, "admin", {.role = Role::admin});
    if (!key) throw std::runtime_error("a key that is not an administrator's is named 'admin'");
    replace_file(admin_key_file, *key, Readers::owner);
    log_info("wrote an administrator's key to {}", admin_key_file.string());
  }
  if (own_node) transaction.run("enrol_node", {*own_node});
  transaction.commit();
  prepared_ = true;
}

std::size_t Store::pending_migrations() {
  Transaction transaction(database_);
  if (const auto problem = problem_with_encoding(transaction); !problem.empty())
    throw DatabaseSetupError(problem);
  return migration_files().size() - applied_migrations(transaction);
}

void Store::require_writable() {
  const auto now = boot_clock();
  const auto fault = database_.last_write_fault();
  if (fault && now < fault->at + time_to_report_a_fault) throw DatabaseFault(fault->message);
  Transaction transaction(database_, brief_lock_timeout);
  transaction.run("test_write_locks");
  if (const auto table = transaction.find<std::string>("table_without_privileges")) {
    throw DatabaseSetupError("PostgreSQL: permission denied for table " + *table +
                             ".\nMake the user of database.url the owner of all its tables.");
  }
  // On a full disk, writes still succeed while they fit in the pages that a table has.
  const auto had_space_at = had_space_at_.load();
  if (now < had_space_at + time_between_space_tests && (!fault || fault->at < had_space_at)) return;
  transaction.run("test_free_space");
  had_space_at_ = now;
}

void Store::require_prepared() const {
  if (!prepared_)
    throw DatabaseUnavailable("PostgreSQL is away: it has not answered since the start");
}

Transaction Store::begin() {
  require_prepared();
  return clock_.begin();
}

Transaction Store::begin_briefly() {
  require_prepared();
  return Transaction(database_, brief_lock_timeout);
}

Duration Store::review_clock() {
  require_prepared();
  return clock_.review();
}

TokenKey Store::token_key() const {
  require_prepared();
  return {1, token_secret_};
}

std::string Store::get_text(std::string_view name, Parameters parameters) {
  auto transaction = begin();
  auto value = transaction.get_text(name, parameters);
  transaction.commit();
  return value;
}

}  // namespace canary
