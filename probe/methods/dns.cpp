#include "common/base/dns_question.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/methods/dummy_answers.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/resolver.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

void try_query(const DirectQuery& query, const Reporter& report) {
  const auto ask = [&](const std::string& name) {
    return query_name_server(query.address, query.port, name, query.type,
                             query.transport == Transport::tcp);
  };
  const auto bytes = ask(query.host);
  const auto reply = read_dns_reply(bytes);
  if (!reply || reply->rcode != 0)
    throw AttemptEnded{Outcome::blocked, "the server refused or failed"};
  if (reply->answers == 0) throw AttemptEnded{Outcome::sent, "an empty answer"};
  const TimeoutPause pause;
  report.result(result_of_answer(addresses_in(bytes), "an answer", [&](const std::string& name) {
    const auto other = read_dns_reply(ask(name));
    return other && other->rcode == 0 && other->answers > 0;
  }));
}

Job query_job(const DirectQuery& query) {
  const auto run = [query](Duration /*timeout*/, const Reporter& report) {
    try_query(query, report);
  };
  const auto precheck = [query] {
    if (is_refused_at_once(query.address, query.port, query.transport == Transport::tcp))
      throw AttemptEnded{Outcome::blocked, "the name server cannot be reached"};
  };
  return {.run = run, .precheck = precheck};
}

}  // namespace

Jobs jobs_for(const SystemLookup& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    const auto addresses = resolve_with_libc(attempt.host + ".");
    if (addresses.empty()) throw AttemptEnded{Outcome::blocked, "the name did not resolve"};
    const TimeoutPause pause;
    report.result(result_of_answer(addresses, "the name resolved", [](const std::string& name) {
      return !resolve_with_libc(name + ".").empty();
    }));
  }}};
}

// Each name server gets a job, so that a silent one does not hide the next.
Jobs jobs_for(const ResolverQuery& attempt) {
  Jobs jobs;
  for (const auto& server : system_name_servers())
    jobs.push_back(query_job({attempt.host, server, 53, attempt.type, attempt.transport}));
  return jobs;
}

Jobs jobs_for(const DirectQuery& attempt) { return {query_job(attempt)}; }

}  // namespace canary
