#include "cli/client/run_steps.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "common/base/text.hpp"
#include "common/model/report/report.hpp"

namespace canary {
namespace {

template <typename Value>
Received<Value> received(const Json& document) {
  return {document.get<Value>(), dump_json(document)};
}

}  // namespace

std::string run_path(const std::string& run) { return "/v1/runs/" + url_escape(run); }

Received<Plan> request_run(Client& client, const RunOptions& options, ProbeKind probe,
                           const Manner& manner) {
  Json request{{"environment", options.environment},
               {"zone", options.plan.zone},
               {"runtime", options.runtime},
               {"network_mode", options.network_mode},
               {"probe", name_of(probe)}};
  if (!options.plan.checks.empty()) request["checks"] = options.plan.checks;
  if (!options.plan.ports.empty()) request["ports"] = options.plan.ports;
  if (options.plan.timeout) request["timeout"] = *options.plan.timeout;
  if (options.settle) request["settle"] = *options.settle;
  if (options.deadline) request["deadline"] = *options.deadline;
  if (manner.fail_fast) request["fail_fast"] = true;
  if (manner.lock) request["lock"] = true;
  if (manner.every) request["every"] = to_seconds(*manner.every);
  for (const auto& label : options.labels) {
    const auto equals = label.find('=');
    if (equals == std::string::npos) {
      throw std::runtime_error("the label '" + label + "' has no value.\nWrite --label KEY=VALUE.");
    }
    request["labels"][label.substr(0, equals)] = label.substr(equals + 1);
  }
  return received<Plan>(client.post("/v1/runs", request));
}

std::vector<OutsideControl> request_controls(Client& client, const std::string& run) {
  std::vector<OutsideControl> controls;
  try {
    outlast_outage([&] {
      client.post(run_path(run) + "/controls", Json::object()).at("controls").get_to(controls);
    });
  } catch (const ApiError& error) {
    if (error.status != 404) throw;  // an older server has none
  }
  return controls;
}

Received<ReportTaken> submit_report(Client& client, const std::string& run,
                                    const std::string& output,
                                    const std::vector<std::string>& live) {
  std::string results;
  if (output.size() > max_report_bytes) {
    const auto parsed = parse_report(output, run);
    if (const auto* refusal = std::get_if<ReportRefusal>(&parsed))
      throw ApiError(422, refusal->reason);
    for (const auto& [check, result] : std::get<Report>(parsed))
      results += report_line(run, check, result);
  }
  const auto& body = output.size() > max_report_bytes ? results : output;
  return received<ReportTaken>(
      Json::parse(client.send("POST", run_path(run) + "/report?live=" + url_escape(join(live, ",")),
                              body, "application/jsonl")));
}

Received<RunState> fetch_run(Client& client, const std::string& run) {
  return received<RunState>(client.get(run_path(run)));
}

Received<RunState> poll_for_verdict(Client& client, const std::string& run) {
  return received<RunState>(client.get(run_path(run) + "?wait=20", 35s));
}

Received<RunState> await_verdict(Client& client, const std::string& run) {
  for (Received<RunState> state;;) {
    outlast_outage([&] { state = poll_for_verdict(client, run); });
    if (state.value.verdict) return state;
  }
}

void read_sightings(Client& client, const std::string& query, bool follow,
                    const std::function<void(const Json&)>& take) {
  const auto path = "/v1/sightings?" + query + "&limit=5000&after=";
  for (auto page = client.get(path);;) {
    take(page.at("sightings"));
    if (page.at("next").is_null()) {
      if (!follow) return;
      std::this_thread::sleep_for(200ms);
    }
    const std::string cursor = page.at("cursor");
    outlast_outage([&] { page = client.get(path + cursor); });
  }
}

}  // namespace canary
