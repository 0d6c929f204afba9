#include "correlator/store/database_clock.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"

namespace canary {

namespace {

// A host that starts with a wrong date is corrected within this time.
constexpr auto time_to_correct_date = 1h;

// The same for all processes that share our boot clock. Empty if the kernel does not say.
const std::string& this_boot() {
  static const auto name = [] {
    std::ostringstream text;
    text << std::ifstream("/proc/sys/kernel/random/boot_id").rdbuf()
         << std::ifstream("/proc/self/timens_offsets").rdbuf();
    return text.str();
  }();
  return name;
}

struct ClockHistory {
  ClockReading present;
  std::optional<ClockReading> earlier;  // kept by a correlator of this boot
  Time latest_stamp;

  void fields(JsonFields& json) {
    present.fields(json);
    json("earlier", earlier);
    json.required("latest_stamp", latest_stamp);
  }
};

ClockReading reading_of(const Transaction& transaction) {
  const auto& [json, asked, answered] = transaction.opening();
  auto reading = from_json<ClockReading>(json);
  reading.asked = asked;
  reading.answered = answered;
  return reading;
}

void keep(Transaction& transaction, const ClockReading& reading) {
  if (!this_boot().empty()) transaction.run("keep_clock_reading", {this_boot(), to_json(reading)});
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
      if (detector_.accepts(reading)) return transaction;
    }
    record_step();
  }
  throw DatabaseUnavailable("PostgreSQL is away: its clock keeps stepping");
}

Duration DatabaseClock::review() {
  auto transaction = begin();
  keep(transaction, reading_of(transaction));
  const auto stepped = transaction.get<Duration>("steps_forward");
  transaction.commit();
  const std::lock_guard lock(mutex_);
  return stepped + (boot_clock() < begun_at_ + time_to_correct_date ? unobserved_ : Duration{});
}

// It looks first without the lock, which would hold up every correlator.
void DatabaseClock::record_step() {
  const std::lock_guard recording(recording_);
  for (const bool locked : {false, true}) {
    Transaction transaction(database_);
    if (locked) transaction.run("lock_clock");
    const auto asked = boot_clock();
    auto [reading, earlier, latest_stamp] =
        transaction.get<ClockHistory>("examine_clock", {this_boot()});
    reading.asked = asked;
    reading.answered = boot_clock();

    std::unique_lock lock(mutex_);
    if (!detector_.has_begun() && earlier && earlier->epoch == reading.epoch)
      detector_.adopt(*earlier);
    if (detector_.accepts(reading)) return;
    const auto before = detector_;
    lock.unlock();

    const auto step = before.step_to_note(reading, latest_stamp);
    if (step && !locked) continue;
    if (!before.has_begun())
      transaction.run("lengthen_windows", {reading.time, ClockStepDetector::unseen_step});
    if (step) {
      const auto cause = describe(*step);
      reading.epoch = transaction.get<std::int64_t>("note_clock_step",
                                                    {reading.time, *step, before.epoch(), cause});
      log_warning("{}", cause);
    }
    keep(transaction, reading);
    transaction.commit();

    lock.lock();
    detector_.adopt(reading);
    if (!before.has_begun() && latest_stamp != Time()) {
      unobserved_ = std::max(reading.time - latest_stamp, Duration{});
      begun_at_ = asked;
    }
    return;
  }
}

}  // namespace canary
