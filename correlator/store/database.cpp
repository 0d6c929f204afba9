#include "correlator/store/database.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <pqxx/pqxx>
#include <set>

#include "common/base/embedded.hpp"
#include "common/base/text.hpp"
#include "correlator/store/copy_rows.hpp"

namespace canary {

EmbeddedFiles query_files();

namespace {

// A correlator that freezes must not keep its locks, and an acknowledged record must be on disk.
constexpr const char* transaction_settings =
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    "SET LOCAL idle_in_transaction_session_timeout = '8s'; SET LOCAL jit = off;"
    "SELECT set_config('synchronous_commit', 'local', true)"
    " WHERE current_setting('synchronous_commit') = 'off';"
    "SELECT current_setting('transaction_read_only'), ";
constexpr auto longest_wait_for_slot = 5s;
constexpr const char* read_only =
    "PostgreSQL is away: the server is read-only, as a standby is, and database.url leads to no "
    "primary";

struct NamedQuery {
  std::string text;
  bool is_prepared = false;
};

const NamedQuery& query_named(std::string_view name) {
  static const auto queries = [] {
    constexpr std::string_view marker = "-- name: ";
    std::map<std::string, NamedQuery, std::less<>> found;
    for (const auto& file : query_files()) {
      NamedQuery* query = nullptr;
      for (const auto line : split(file.text, '\n')) {
        if (line.starts_with(marker)) {
          query = &found[std::string(split(line.substr(marker.size()), ' ').front())];
          query->is_prepared = line.ends_with("(prepared)");
        }
        if (query != nullptr) query->text.append(line).append("\n");
      }
    }
    return found;
  }();
  const auto query = queries.find(name);
  if (query == queries.end()) throw std::logic_error("no query is named " + std::string(name));
  return query->second;
}

std::string first_line(std::string_view message) {
  return std::string(trim(message.substr(0, message.find('\n'))));
}

// libpq's defaults would wait for a silent server for a quarter of an hour, and of several hosts
// take a standby. The URL overrides these.
std::string with_timeouts(const std::string& url) {
  std::string quoted;
  char* error = nullptr;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), &error), PQconninfoFree);
  PQfreemem(error);  // it may quote the password
  if (!options)
    throw std::runtime_error("it is not a PostgreSQL URL such as postgresql://HOST/NAME");
  for (const auto* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    quoted += std::string(" ") + option->keyword + "='";
    for (const char letter : std::string_view(option->val)) {
      if (letter == '\'' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
    quoted += '\'';
  }
  return "connect_timeout=3 keepalives_idle=5 keepalives_interval=1 tcp_user_timeout=8000 "
         "target_session_attrs=read-write client_encoding=UTF8 fallback_application_name=canary" +
         quoted;
}

// Throws what libpqxx would.
void require_status(PGconn* connection, PGresult* owned, ExecStatusType expected) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(owned, PQclear);
  if (PQresultStatus(owned) == expected) return;
  const char* state = PQresultErrorField(owned, PG_DIAG_SQLSTATE);
  throw pqxx::sql_error(PQerrorMessage(connection), "COPY", state != nullptr ? state : "");
}

// libpqxx 6 gives no SQLSTATE for some errors.
std::string state_of(const pqxx::failure& error) {
  if (dynamic_cast<const pqxx::insufficient_privilege*>(&error) != nullptr) return "42501";
  if (dynamic_cast<const pqxx::disk_full*>(&error) != nullptr) return "53100";
  const auto* refusal = dynamic_cast<const pqxx::sql_error*>(&error);
  return refusal != nullptr ? refusal->sqlstate() : "";
}

bool is_of_class(const std::string& state, std::initializer_list<std::string_view> classes) {
  return std::ranges::any_of(classes, [&](auto start) { return state.starts_with(start); });
}

// Empty unless the SQLSTATE says that the database cannot be written.
std::string write_fault_of(const std::string& state, const std::string& cause) {
  if (state == "53100")
    return "PostgreSQL's disk is full: " + cause + ".\nFree some space there, or add more.";
  if (state == "42501") {
    return "PostgreSQL: " + cause +
           ".\nMake the user of database.url the owner of the database and of all its tables.";
  }
  if (state.starts_with("58"))
    return "PostgreSQL cannot use its files: " + cause + ".\nRead its log, and check its disk.";
  return "";
}

// Throws, unless the SQLSTATE is transient: a lost connection, a server that has become a
// standby, a deadlock, a lack of resources, or a shutdown.
void require_transient(const std::string& state, const std::string& cause) {
  if (state == "42501") throw DatabaseSetupError(write_fault_of(state, cause));
  if (state == "55P03") {
    throw DatabaseFault(
        "PostgreSQL: another session holds a lock for too long.\nFind it in pg_stat_activity, and "
        "end it.");
  }
  if (state == "22P05") {
    throw UnstorableText("PostgreSQL: " + cause +
                         ".\nDump the database, and restore it into one with ENCODING 'UTF8'.");
  }
  // An infinite time, too many rows, a bad value, a broken constraint, a value that is too large, a
  // trigger's refusal, or a damaged page.
  if (is_of_class(state, {"0A", "21", "22", "23", "54", "P0", "XX"}))
    throw std::runtime_error("PostgreSQL: " + cause);
  if (!state.empty() && !is_of_class(state, {"08", "25006", "40", "53", "57"}))
    throw DatabaseFault("PostgreSQL: " + cause);
}

}  // namespace

// libpqxx has no binary COPY, so we keep hold of the libpq connection beneath it.
#if PQXX_VERSION_MAJOR < 7
struct PostgresOpener : pqxx::connect_direct {
  using connect_direct::connect_direct;

  handle do_startconnect(handle before) override {
    return opened = connect_direct::do_startconnect(before);
  }

  PGconn* opened = nullptr;
};

struct PostgresSession : private PostgresOpener, pqxx::connection_base {
  explicit PostgresSession(const std::string& url)
      : PostgresOpener(url), connection_base(static_cast<PostgresOpener&>(*this)) {
    init();
    inhibit_reactivation(true);
  }
  PostgresSession(const PostgresSession&) = delete;
  PostgresSession& operator=(const PostgresSession&) = delete;
  ~PostgresSession() override { close(); }

  using PostgresOpener::opened;
};
#else
struct PostgresSession : pqxx::connection {
  explicit PostgresSession(const std::string& url)
      : PostgresSession(pqxx::connection(url).release_raw_connection()) {}
  explicit PostgresSession(PGconn* raw) : connection(seize_raw_connection(raw)), opened(raw) {}

  PGconn* opened;
};
#endif

struct Database::Connection {
  explicit Connection(Database& pool) : database(pool), pqxx(pool.url_), quiet(pqxx) {}

  // libpqxx reports a lost server in several ways. All become DatabaseUnavailable.
  template <typename Action>
  auto guard(const Action& action) {
    try {
      return action();
    } catch (const pqxx::failure& error) {
      const auto state = state_of(error);
      const auto cause = first_line(error.what());
      const auto fault = write_fault_of(state, cause);
      if (!fault.empty()) database.note_write_fault(fault);
      if (pqxx.is_open()) require_transient(state, cause);
      broken = true;
      throw DatabaseUnavailable(fault.empty() ? "PostgreSQL is away: " + cause : fault);
    }
  }

  // A pooler makes up a process id, and may give each transaction another session.
  bool has_own_session(pqxx::work& work) {
    if (!is_direct)
      is_direct = work.exec1("SELECT pg_backend_pid()")[0].as<int>() == pqxx.backendpid();
    return *is_direct;
  }

  Database& database;
  PostgresSession pqxx;
  pqxx::quiet_errorhandler quiet;
  std::optional<bool> is_direct;
  std::set<std::string> prepared;
  bool broken = false;
};

Database::Database(const std::string& url, unsigned connections)
    : url_(with_timeouts(url)), free_slots_(connections) {}

Database::~Database() = default;

bool Database::may_come_back() const {
  const auto state = PQping(url_.c_str());
  if (state == PQPING_NO_RESPONSE || state == PQPING_REJECT) return true;
  // A standby may be promoted.
  const std::unique_ptr<PGconn, decltype(&PQfinish)> standby(
      PQconnectdb((url_ + " target_session_attrs=read-only").c_str()), PQfinish);
  return PQstatus(standby.get()) == CONNECTION_OK;
}

std::optional<Database::WriteFault> Database::last_write_fault() {
  const std::lock_guard lock(mutex_);
  return write_fault_;
}

void Database::note_write_fault(std::string message) {
  const std::lock_guard lock(mutex_);
  write_fault_ = {boot_clock(), std::move(message)};
}

Database::Slot Database::take_slot() {
  std::unique_lock lock(mutex_);
  if (!slot_freed_.wait_for(lock, longest_wait_for_slot, [&] { return free_slots_ > 0; }))
    throw DatabaseUnavailable("PostgreSQL is away: all of database.connections are waiting for it");
  --free_slots_;
  return Slot(this);
}

void Database::ReleaseSlot::operator()(Database* database) const {
  const std::lock_guard lock(database->mutex_);
  ++database->free_slots_;
  database->slot_freed_.notify_one();
}

struct Transaction::Work {
  explicit Work(PostgresSession& connection) : pqxx(connection) {}
  pqxx::work pqxx;
};

Transaction::Transaction(Database& database, const char* opening)
    : database_(database.take_slot()) {
  for (;;) {
    {
      const std::lock_guard lock(database.mutex_);
      if (database.idle_.empty()) break;
      connection_ = std::move(database.idle_.back());
      database.idle_.pop_back();
    }
    try {
      begin(opening);
      return;
    } catch (const DatabaseUnavailable&) {
      work_.reset();  // it broke while it was idle
      connection_.reset();
    }
  }
  try {
    connection_ = std::make_unique<Database::Connection>(database);
  } catch (const pqxx::failure& error) {
    throw DatabaseUnavailable("PostgreSQL is away: " + first_line(error.what()));
  }
  begin(opening);
}

void Transaction::begin(const char* opening) {
  opening_.asked = boot_clock();
  const auto rows = connection_->guard([&] {
    work_ = std::make_unique<Work>(connection_->pqxx);
    return work_->pqxx.exec(std::string(transaction_settings) + opening);
  });
  opening_.answered = boot_clock();
  if (std::string_view(rows[0][0].c_str()) == "on") throw DatabaseUnavailable(read_only);
  opening_.json = rows[0][1].c_str();
}

Transaction::Transaction(Transaction&& other) noexcept = default;

Transaction::~Transaction() {
  work_.reset();
  if (!connection_ || connection_->broken) return;
  const std::lock_guard lock(database_->mutex_);
  database_->idle_.push_back(std::move(connection_));
}

std::string Transaction::get_text(std::string_view name, Parameters parameters) {
  std::vector<const char*> values;
  for (const auto& [text] : parameters) values.push_back(text ? text->c_str() : nullptr);
  const auto& query = query_named(name);
  const auto rows = connection_->guard([&] {
    const auto given = pqxx::prepare::make_dynamic_params(values);
    if (!query.is_prepared || !connection_->has_own_session(work_->pqxx))
      return work_->pqxx.exec_params(query.text, given);
    const std::string key(name);
    if (!connection_->prepared.contains(key)) connection_->pqxx.prepare(key, query.text);
    connection_->prepared.insert(key);
    return work_->pqxx.exec_prepared(key, given);
  });
  return rows.empty() || rows[0][0].is_null() ? "null" : rows[0][0].c_str();
}

void Transaction::run_script(std::string_view sql) {
  connection_->guard([&] { work_->pqxx.exec(std::string(sql)); });
}

void Transaction::copy(const std::string& target, const std::function<bool(CopyRows&)>& next) {
  constexpr std::size_t piece_bytes = 16 << 10;  // small, so that PostgreSQL works while we do
  PGconn* raw = connection_->pqxx.opened;
  connection_->broken = true;  // if anything throws, it is left in the middle of a COPY
  connection_->guard([&] {
    require_status(raw, PQexec(raw, ("COPY " + target + " FROM STDIN (FORMAT binary)").c_str()),
                   PGRES_COPY_IN);
    CopyRows rows;
    for (bool more = true; more;) {
      more = next(rows);
      if (more && rows.bytes_.size() < piece_bytes) continue;
      if (!more) put_number(rows.bytes_, 0xffff, 2);
      if (PQputCopyData(raw, rows.bytes_.data(), static_cast<int>(rows.bytes_.size())) != 1) {
        throw pqxx::broken_connection(PQerrorMessage(raw));
      }
      rows.bytes_.clear();
    }
    PQputCopyEnd(raw, nullptr);
    require_status(raw, PQgetResult(raw), PGRES_COMMAND_OK);
    PQclear(PQgetResult(raw));
  });
  connection_->broken = false;
}

void Transaction::commit() {
  connection_->guard([&] { work_->pqxx.commit(); });
}

PortSet ports_of_database(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->val != nullptr && std::string_view(option->keyword) == "port")
      return PortSet::parse(option->val).value_or(PortSet());
  }
  return {};
}

}  // namespace canary
