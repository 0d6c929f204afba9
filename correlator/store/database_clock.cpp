#include "correlator/store/database_clock.hpp"

#include <spdlog/spdlog.h>

#include <fstream>
#include <sstream>

#include "common/base/json_fields.hpp"

namespace canary {

CANARY_JSON_FIELDS(ClockReading, time, era, asked, answered)

namespace {

// A host that starts with a wrong date has it put right within this.
constexpr auto time_to_be_put_right = 1h;

// The same for all processes that share our boot clock. Empty if the kernel does not tell.
const std::string& this_boot() {
  static const auto name = [] {
    std::ostringstream text;
    text << std::ifstream("/proc/sys/kernel/random/boot_id").rdbuf()
         << std::ifstream("/proc/self/timens_offsets").rdbuf();
    return text.str();
  }();
  return name;
}

ClockReading reading_in(const Json& row, Duration asked, Duration answered) {
  return {row.at("time").get<Time>(), row.at("era").get<std::int64_t>(), asked, answered};
}

ClockReading reading_of(const Transaction& transaction) {
  const auto& [json, asked, answered] = transaction.opening();
  return reading_in(Json::parse(json), asked, answered);
}

void keep(Transaction& transaction, const ClockReading& reading) {
  if (!this_boot().empty())
    transaction.run("keep_clock_reading", {this_boot(), dump_json(reading)});
}

std::string describe(Duration step) {
  if (step == Duration{}) return "the database has gone back to before a step of its clock";
  return fmt::format("the database's clock stepped {} by {:.1f} s", step < 0s ? "back" : "forward",
                     to_seconds(abs(step)));
}

}  // namespace

Transaction DatabaseClock::begin() {
  for (int tries = 0; tries < 4; ++tries) {
    {
      Transaction transaction(database_, "read_clock()");
      const auto reading = reading_of(transaction);
      const std::lock_guard lock(mutex_);
      if (watch_.accepts(reading)) return transaction;
    }
    settle();
  }
  throw DatabaseAway("PostgreSQL is away: its clock keeps stepping");
}

Duration DatabaseClock::review() {
  auto transaction = begin();
  keep(transaction, reading_of(transaction));
  const auto stepped = transaction.run("steps_forward").get<Duration>();
  transaction.commit();
  const std::lock_guard lock(mutex_);
  return stepped + (boot_clock() < begun_at_ + time_to_be_put_right ? unwatched_ : Duration{});
}

// It looks first without the lock, which would hold up every correlator.
void DatabaseClock::settle() {
  const std::lock_guard settling(settling_);
  for (const bool locked : {false, true}) {
    Transaction transaction(database_);
    if (locked) transaction.run("lock_clock");
    const auto asked = boot_clock();
    const auto row = transaction.run("examine_clock", {this_boot()});
    auto reading = reading_in(row, asked, boot_clock());
    const auto latest_stamp = row.at("latest_stamp").get<Time>();
    const auto earlier = row.at("earlier").get<std::optional<ClockReading>>();

    std::unique_lock lock(mutex_);
    if (!watch_.has_begun() && earlier && earlier->era == reading.era) watch_.adopt(*earlier);
    if (watch_.accepts(reading)) return;
    const auto before = watch_;
    lock.unlock();

    const auto step = before.step_to_note(reading, latest_stamp);
    if (step && !locked) continue;
    if (!before.has_begun())
      transaction.run("lengthen_windows", {reading.time, ClockWatch::unseen_step});
    if (step) {
      const auto cause = describe(*step);
      reading.era = transaction.run("note_clock_step", {reading.time, *step, before.era(), cause});
      spdlog::warn("{}", cause);
    }
    keep(transaction, reading);
    transaction.commit();

    lock.lock();
    watch_.adopt(reading);
    if (!before.has_begun() && latest_stamp != Time()) {
      unwatched_ = std::max(reading.time - latest_stamp, Duration{});
      begun_at_ = asked;
    }
    return;
  }
}

}  // namespace canary
