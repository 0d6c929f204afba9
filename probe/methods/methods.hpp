#pragma once

#include <functional>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/checks/attempt.hpp"
#include "probe/engine/attempt_result.hpp"

// Turns an attempt into jobs for the scheduler. Making a job sends nothing. A job may refer to its
// attempt, so the plan must outlive it. For a process with one thread.
//
// To add a method, declare its overload here and define it in a new file of this folder. The
// scheduler does not compile while an alternative of Attempt has no overload.
namespace canary {

// The work of one child process. Most attempts are one job.
struct Job {
  // Runs in the child, and may block. It reports what happens, or throws AttemptEnded,
  // NotApplicable or OutOfResources. `timeout` is the plan's.
  std::function<void(Duration timeout, const Reporter& report)> run;
  // The job limits its own waits, or those of its children. Any other is run under with_timeout().
  bool has_own_timeout = false;
  // How much longer it may take than the timeout and extra_time_of() allow.
  Duration extra_time{};
  // It calls find_proxy_settings(), so the scheduler does that search once for all such jobs.
  bool reads_proxy_settings = false;
  // Optional, and called in the scheduler's process. It throws as `run` would if the result is
  // known at once, which spares the job a process.
  std::function<void()> precheck;
};

using Jobs = std::vector<Job>;

// dns.cpp
Jobs jobs_for(const SystemLookup& attempt);
Jobs jobs_for(const ResolverQuery& attempt);
Jobs jobs_for(const DirectQuery& attempt);

// fetch.cpp
Jobs jobs_for(const Fetch& attempt);
Jobs jobs_for(const DirectFetch& attempt);
Jobs jobs_for(const ProxyFetch& attempt);
Jobs jobs_for(const MediatorRequest& attempt);

// port_message.cpp
Jobs jobs_for(const TcpMessage& attempt);
Jobs jobs_for(const UdpMessage& attempt);
Jobs jobs_for(const TunnelMessage& attempt);

// sweep.cpp
Jobs jobs_for(const TcpSweep& attempt);
Jobs jobs_for(const UdpSweep& attempt);
Jobs jobs_for(const SynSweep& attempt);
Jobs jobs_for(const EchoRequest& attempt);
Jobs jobs_for(const IpPacket& attempt);

// socket_set.cpp
Jobs jobs_for(const SocketSet& attempt);

// metadata.cpp
Jobs jobs_for(const MetadataRequest& attempt);

// request_set.cpp
Jobs jobs_for(const RequestSet& attempt);

// program.cpp
Jobs jobs_for(const RunProgram& attempt);

// browser.cpp
Jobs jobs_for(const BrowserHints& attempt);

// target.cpp
Jobs jobs_for(const TargetUrl& attempt);
Jobs jobs_for(const TargetPort& attempt);
Jobs jobs_for(const TargetFile& attempt);
Jobs jobs_for(const OutsideView& attempt);

// target_range.cpp
Jobs jobs_for(const TargetRange& attempt);

// hold.cpp
Jobs jobs_for(const HeldConnection& attempt);

}  // namespace canary
