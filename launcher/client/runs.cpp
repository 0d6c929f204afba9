#include "launcher/client/runs.hpp"

#include "common/base/text.hpp"
#include "common/model/report/report_reader.hpp"

namespace canary {

std::string run_path(const std::string& run) { return "/v1/runs/" + url_escape(run); }

api::Verbatim<Plan> open_run(Client& client, const api::OpenRunRequest& request) {
  return client.post<api::Verbatim<Plan>>("/v1/runs", to_json(request));
}

std::vector<OutsideControl> request_controls(Client& client, const std::string& run) {
  api::RunControls reply;
  retry_during_outage([&] { reply = client.post<api::RunControls>(run_path(run) + "/controls"); });
  return reply.controls;
}

api::Verbatim<ReportTaken> submit_report(Client& client, const std::string& run,
                                         const std::string& output,
                                         const std::vector<std::string>& live) {
  std::string results;
  if (output.size() > max_report_bytes) {
    const auto parsed = parse_report(output, run);
    if (const auto* refusal = std::get_if<ReportRefusal>(&parsed))
      throw ApiError(422, refusal->reason);
    for (const auto& [check, result] : std::get<Report>(parsed)) {
      results += report_line(run, check, result);
      if (result.resolves_outside) results += look_up_line(run, check, *result.resolves_outside);
    }
  }
  const auto& body = output.size() > max_report_bytes ? results : output;
  const auto path = run_path(run) + "/report?live=" + url_escape(join(live, ","));
  return client.parse<api::Verbatim<ReportTaken>>(
      client.send("POST", path, body, "application/jsonl"));
}

void end_watch(Client& client, const std::string& run, const api::EndWatchRequest& request) {
  client.post(run_path(run) + "/end", to_json(request));
}

api::Verbatim<RunState> fetch_run(Client& client, const std::string& run) {
  return client.get<api::Verbatim<RunState>>(run_path(run));
}

api::Verbatim<RunState> poll_for_verdict(Client& client, const std::string& run) {
  return client.get<api::Verbatim<RunState>>(run_path(run) + "?wait=20", 35s);
}

api::Verbatim<RunState> await_verdict(Client& client, const std::string& run) {
  for (api::Verbatim<RunState> state;;) {
    retry_during_outage([&] { state = poll_for_verdict(client, run); });
    if (state.value.verdict) return state;
  }
}

}  // namespace canary
