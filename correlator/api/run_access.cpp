#include "correlator/api/run_access.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "correlator/runs/open_leaks.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {

std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run) {
  auto id = to_lower(printable(run, 80));
  const auto row = transaction.run("find_run", {id});
  if (row.is_null() || (key.role == Role::run && row.at("opened_by") != key.id)) {
    throw Refusal(404, "There is no run '" + id + "'.\n`canary run list` shows the latest.");
  }
  return id;
}

Json shown_run(Transaction& transaction, const ApiKey& key, const std::string& run) {
  auto state = load_run(transaction, run);
  const auto incidents = transaction.run("incident_ids_of_run", {run});
  // Its first leak puts it into one, so the many that wait for a sealed run's verdict skip this.
  if (!state.verdict && !incidents.empty()) state.leaks_so_far = leaks_so_far(transaction, run);
  Json document = state;
  if (key.role != Role::run) document["incidents"] = incidents;
  return document;
}

HttpResponse fresh_verdict(Transaction& transaction, const ApiKey& key, const std::string& run) {
  auto text = transaction.run_for_text("show_run", {run});
  if (key.role != Role::run) {
    text.insert(text.size() - 1,
                ",\"incidents\":" + transaction.run_for_text("incident_ids_of_run", {run}));
  }
  return {.body = text + "\n"};
}

Report submitted_report(const Call& call, const std::string& run,
                        const std::vector<std::string>& ids) {
  if (call.request.body.size() > max_report_bytes) {
    throw Refusal(413, "The report is over 1 MiB.\nSubmit only the lines that the probe printed.");
  }
  auto parsed = parse_report(call.text(), run);
  if (const auto* refusal = std::get_if<ReportRefusal>(&parsed))
    throw Refusal(422, refusal->reason);
  auto results = std::get<Report>(std::move(parsed));
  for (const auto& id : call.list_parameter("live")) {
    if (results.contains(id)) results[id].live = true;
  }
  std::erase_if(results,
                [&](const auto& result) { return std::ranges::count(ids, result.first) == 0; });
  return results;
}

}  // namespace canary
