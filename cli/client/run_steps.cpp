#include "cli/client/run_steps.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "evidence/report.hpp"
#include "evidence/text.hpp"

namespace canary {

std::string run_path(const std::string& run) { return "/v1/runs/" + url_escape(run); }

Json request_run(Client& client, const Arguments& arguments) {
  Json request{{"environment", arguments.environment},
               {"zone", arguments.zone},
               {"runtime", arguments.runtime},
               {"network_mode", arguments.network_mode},
               {"probe", arguments.probe}};
  if (!arguments.checks.empty()) request["checks"] = arguments.checks;
  if (arguments.timeout) request["timeout"] = *arguments.timeout;
  if (arguments.settle) request["settle"] = *arguments.settle;
  if (arguments.deadline) request["deadline"] = *arguments.deadline;
  for (const auto& label : arguments.labels) {
    const auto equals = label.find('=');
    if (equals == std::string::npos) {
      throw std::runtime_error("the label '" + label + "' has no value.\nWrite --label KEY=VALUE.");
    }
    request["labels"][label.substr(0, equals)] = label.substr(equals + 1);
  }
  return client.post("/v1/runs", request);
}

Json submit_report(Client& client, const std::string& run, const std::string& output,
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
  return Json::parse(client.send("POST",
                                 run_path(run) + "/report?live=" + url_escape(join(live, ",")),
                                 body, "application/jsonl"));
}

Json await_verdict(Client& client, const std::string& run) {
  for (Json verdict;;) {
    outlast_outage([&] { verdict = client.get(run_path(run) + "?wait=20", 35s); });
    if (!verdict.at("verdict").is_null()) return verdict;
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
