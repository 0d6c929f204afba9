#include "cli/watch/rounds.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/watch/rounds.hpp"

namespace canary {
namespace {

constexpr auto longest_call = 10s;
constexpr auto longest_first_call = 60s;  // no other round can stand in for that one
constexpr Worker::Rest retry_after = 500ms;

}  // namespace

Rounds::Rounds(Client client, const Plan& watch, ProbeKind probe)
    : client_(std::move(client)),
      watch_(watch),
      outside_(watch),
      input_(std::string(stay_open_marker) + "\n") {
  if (probe == ProbeKind::shell) programs_ = available_probes(client_);
  next_at_ = boot_clock() + from_seconds(watch.every);
  outlast_outage([&] { fetch(); });
  first_id_ = latest_.run;
  if (probe == ProbeKind::shell) loader_.emplace(latest_, programs_);
  // The round that a lost reply took with it had the lock, and the checks for a whole probe.
  if (count_ != 1)
    throw std::runtime_error("the server's first reply was lost.\nStart the watch again.");
  worker_.start("rounds", [this] { return step(); });
}

std::string Rounds::take_input() {
  const std::lock_guard lock(mutex_);
  if (refusal_) std::rethrow_exception(refusal_);
  return loader_ && !loader_->is_loaded() ? loader_->take_input() : std::exchange(input_, {});
}

void Rounds::hear(std::string_view line) {
  if (loader_) loader_->hear(std::string(line) + "\n");
  with_book([&](RoundBook& book) { book.hear(line, boot_clock()); });
  worker_.wake();
}

void Rounds::end(Duration ended_at, bool probe_lost) {
  worker_.stop();
  outlast_outage([&] {
    for (const auto& part : book_.parts_due(boot_clock(), RoundBook::Closing::all)) submit(part);
    const auto ago = to_seconds(boot_clock() - ended_at);
    client_.post(run_path(watch_.run) + "/end", {{"probe_lost", probe_lost}, {"ago", ago}});
  });
}

Worker::Rest Rounds::step() {
  const auto every = from_seconds(watch_.every);
  const bool is_due = !winding_down_ && boot_clock() >= next_at_ && with_book([&](RoundBook& book) {
    return book.has_room(watch_, boot_clock());
  });
  if (is_due) next_at_ = std::max(next_at_ + every, boot_clock() + every / 2);
  bool has_round = !is_due;
  try {
    if (is_due) fetch();
    has_round = true;
    const auto closing = winding_down_ ? RoundBook::Closing::none : RoundBook::Closing::finished;
    const auto due =
        with_book([&](RoundBook& book) { return book.parts_due(boot_clock(), closing); });
    for (const auto& part : due) submit(part);
  } catch (const ApiError& error) {
    if (error.status == 409) return 1h;  // it has ended, and its verdict is near
    if (!error.passing() && error.status != 429) {
      const std::lock_guard lock(mutex_);
      refusal_ = std::current_exception();
      return 1h;
    }
    // The listener hears on while the server is away, so the last names are tried again.
    if (!has_round) {
      std::erase_if(latest_.checks, [](const Check& check) {
        return !check.required || check.attempts.at(0).method == Method::hold;
      });
      latest_.before_lock.clear();
      give(count_, latest_, dump_json(latest_), boot_clock());
    }
    return retry_after;
  }
  return std::clamp<Worker::Rest>(std::chrono::ceil<Worker::Rest>(next_at_ - boot_clock()), 50ms,
                                  1s);
}

void Rounds::fetch() {
  const auto asked_at = boot_clock();
  const auto patience = count_ == 0 ? longest_first_call : longest_call;
  const auto reply = Json::parse(
      client_.send("POST", run_path(watch_.run) + "/rounds", "{}", "application/json", patience));
  latest_ = reply.at("plan").get<Plan>();
  give(reply.at("round"), latest_, dump_json(reply.at("plan")), asked_at);
  controls_.emplace_back(reply.at("controls").get<std::vector<OutsideControl>>());
  if (std::ssize(controls_) > rounds_at_once(watch_)) controls_.pop_front();
}

void Rounds::give(std::uint32_t number, const Plan& plan, const std::string& json,
                  Duration asked_at) {
  count_ = number;
  const std::lock_guard lock(mutex_);
  book_.open(number, plan, asked_at);
  input_ += json + "\n";
}

void Rounds::submit(const RoundPart& part) {
  auto lines = part.lines;
  const auto live = outside_.add_to(lines, part.run);
  auto path = fmt::format("{}/rounds/report?round={}&more={}&live={}", run_path(watch_.run),
                          part.number, !part.is_last, url_escape(join(live, ",")));
  if (part.lag) path += fmt::format("&lag={:.3f}", to_seconds(*part.lag));
  client_.send("POST", path, lines, "application/jsonl", longest_call);
  with_book([&](RoundBook& book) { book.note_sent(part); });
}

}  // namespace canary
