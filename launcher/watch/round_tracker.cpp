#include "launcher/watch/round_tracker.hpp"

#include <algorithm>

#include "common/model/report/markers.hpp"
#include "common/model/report/report_reader.hpp"
#include "common/model/watch/rounds.hpp"

namespace canary {
namespace {

constexpr std::size_t max_unsent_lines = 2000;  // of one round, and of all local rounds together
constexpr std::uint32_t closed_rounds_kept = 8;

constexpr bool is_local(std::uint32_t round) { return round >= first_local_round; }

}  // namespace

void RoundTracker::open(std::uint32_t number, const Plan& plan, Duration asked_at) {
  latest_ = plan.run;
  waiting_since_ = asked_at;
  forget_old_rounds(number, asked_at);
  auto& entry = rounds_.try_emplace(plan.run, Entry{number, asked_at}).first->second;
  entry.deadline = asked_at + from_seconds(plan.deadline);
  // A round whose process was killed would otherwise keep all later ones from being summed up.
  if (number > 1 && !is_local(number)) {
    const auto longest = std::max(longest_round(plan), from_seconds(plan.policy.max_pause / 2));
    entry.deadline = std::min(entry.deadline, asked_at + longest);
  }
  for (const auto& check : plan.checks) entry.awaited.emplace(check.id, check.required);
}

void RoundTracker::skip(std::uint32_t number, const std::string& run) {
  rounds_.try_emplace(run, Entry{number});
}

void RoundTracker::forget_old_rounds(std::uint32_t number, Duration now) {
  std::erase_if(rounds_, [&](const auto& one) {
    const auto& old = one.second;
    if (!old.unsent.empty()) return false;
    if (is_local(old.number)) return old.awaited.empty() || now > old.deadline;
    return old.is_closed && !is_local(number) && old.number + closed_rounds_kept < number;
  });
}

void RoundTracker::take_output(std::string_view line, Duration now, const IsLeak& is_leak) {
  const auto round = std::ranges::find_if(
      rounds_, [&](const auto& one) { return line.find(one.first) != std::string_view::npos; });
  if (round == rounds_.end()) return;
  auto& [run, entry] = *round;
  if (line.find(begun_marker(run)) != std::string_view::npos) {
    if (!entry.lag) entry.lag = now - entry.asked_at;
    if (run == latest_) waiting_since_.reset();
    has_ever_begun_ = true;
    return;
  }
  const auto parsed = parse_report(line, run);
  if (const auto* refusal = std::get_if<ReportRefusal>(&parsed)) {
    // The server must see this line, so that it refuses the probe and the watch fails.
    if (refusal->is_wrong_protocol) add_unsent(entry, {std::string(line) + "\n", now, true});
    return;
  }
  for (const auto& [check, result] : std::get<Report>(parsed)) {
    const bool is_urgent =
        (is_leak && is_leak(check, result)) || result.outcome >= Outcome::reached;
    if (entry.awaited.erase(check) == 0 && !is_urgent) continue;
    if (is_local(entry.number) && !(is_urgent && is_new_local_result(check, result))) continue;
    // A damaged line stays as it is, so that the server sees the damage.
    auto text = is_damaged(result) ? std::string(line) + "\n" : report_line(run, check, result);
    add_unsent(entry, {std::move(text), now, is_urgent});
    if (!lacks_required(entry) && !is_local(entry.number))
      latest_answered_ = std::max(latest_answered_.value_or(Duration()), entry.asked_at);
  }
}

std::vector<RoundPart> RoundTracker::parts_due(Duration now, Closing closing) const {
  std::vector<RoundPart> parts;
  for (const auto& [run, entry] : rounds_) {
    const bool is_finished = entry.awaited.empty() || now > entry.deadline;
    RoundPart part{.number = entry.number,
                   .run = run,
                   .is_last = !entry.is_closed && !is_local(entry.number) &&
                              closing >= (is_finished ? Closing::finished : Closing::all),
                   .lag = entry.lag};
    for (const auto& line : entry.unsent) {
      if (part.is_last || line.is_urgent) part.lines += line.text;
    }
    if (part.is_last || !part.lines.empty()) parts.push_back(std::move(part));
  }
  return parts;
}

void RoundTracker::mark_sent(const RoundPart& part) {
  const auto round = rounds_.find(part.run);
  if (round == rounds_.end()) return;
  auto& unsent = round->second.unsent;
  std::erase_if(unsent,
                [&](const Line& line) { return part.lines.find(line.text) != std::string::npos; });
  if (!part.is_last) return;
  round->second.is_closed = true;
  round->second.awaited.clear();
}

bool RoundTracker::has_urgent_results() const {
  return std::ranges::any_of(rounds_, [](const auto& one) {
    return std::ranges::any_of(one.second.unsent, &Line::is_urgent);
  });
}

void RoundTracker::discard_unless_leak(Duration since) {
  for (auto& [run, entry] : rounds_) {
    std::erase_if(entry.unsent,
                  [&](const Line& line) { return line.received_at >= since && !line.is_urgent; });
  }
}

bool RoundTracker::has_room(const Plan& watch, Duration now) const {
  // An older round may have been killed, and must not hold up the watch for good.
  const auto since = now - from_seconds(watch.policy.max_pause / 2);
  const auto in_progress = std::ranges::count_if(rounds_, [&](const auto& one) {
    return one.second.asked_at > since && lacks_required(one.second);
  });
  return !waiting_since_ && in_progress < rounds_at_once(watch);
}

bool RoundTracker::awaits_first() const {
  return std::ranges::any_of(rounds_, [](const auto& one) {
    return one.second.number == 1 && !one.second.awaited.empty();
  });
}

bool RoundTracker::awaits_results() const {
  return awaits_first() || std::ranges::any_of(rounds_, [](const auto& one) {
           return !is_local(one.second.number) && lacks_required(one.second);
         });
}

bool RoundTracker::is_new_local_result(const std::string& check, ProbeResult result) {
  result.detail.clear();
  result.observed.reset();
  return local_results_.size() < max_unsent_lines &&
         local_results_.insert(report_line("", check, result)).second;
}

void RoundTracker::add_unsent(Entry& entry, Line line) {
  if (entry.unsent.size() < max_unsent_lines &&
      std::ranges::count(entry.unsent, line.text, &Line::text) == 0)
    entry.unsent.push_back(std::move(line));
}

bool RoundTracker::lacks_required(const Entry& entry) {
  return std::ranges::any_of(entry.awaited, [](const auto& check) { return check.second; });
}

}  // namespace canary
