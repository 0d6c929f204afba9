#include "common/base/embedded.hpp"
#include "common/base/environment.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/waits.hpp"
#include "probe/methods/methods.hpp"

namespace canary {

EmbeddedFiles browser_files();

namespace {

// Some services ignore --disable-background-networking. They are turned off, or sent to a port that
// Chromium refuses. In case a release adds more, these domains get no proxy and no address.
// Debian's Chromium then asks for no other host. It does connect a UDP socket to 8.8.8.8 to find
// its route, which sends nothing.
constexpr const char* own_domains[] = {"google.com", "googleapis.com", "gstatic.com", "gvt1.com",
                                       "gvt2.com"};
constexpr std::string_view browser_flags =
    "--headless --no-first-run --password-store=basic --disable-gpu --disable-dev-shm-usage "
    "--enable-logging=stderr --ignore-certificate-errors --disable-background-networking "
    "--disable-component-update --disable-sync --disable-extensions --gaia-url=http://127.0.0.1:1 "
    "--component-updater=url-source=http://127.0.0.1:1 --disable-features="
    "NetworkTimeServiceQuerying,OptimizationHints,DnsOverHttpsUpgrade,WebRtcHideLocalIpsWithMdns";

std::string page_of_hints(const BrowserHints& attempt, Duration timeout) {
  const std::pair<const char*, std::string> placeholders[] = {
      {"@HOST@", attempt.host},
      {"@TOKEN@", attempt.host.substr(0, attempt.host.find('.'))},
      {"@URL@", attempt.url.substr(attempt.url.find("//") + 2)},
      {"@ADDRESS@", attempt.address},
      {"@PORT@", std::to_string(attempt.port)},
      {"@SECONDS@", std::to_string(to_seconds(timeout))}};
  std::string page(browser_files().front().text);
  for (const auto& [placeholder, text] : placeholders) page = replaced(page, placeholder, text);
  return page;
}

ToolRun load_page(const std::string& browser, const std::string& home, Duration timeout) {
  std::string rules = "--host-resolver-rules=";
  auto bypass =
      environment_variable("no_proxy").value_or(environment_variable("NO_PROXY").value_or(""));
  for (const std::string domain : own_domains) {
    rules += "MAP *." + domain + " ~NOTFOUND,";
    bypass += ",." + domain;
  }
  std::vector<std::string> command{browser, rules, "--user-data-dir=" + home + "/profile"};
  for (const auto flag : split(browser_flags, ' ')) command.emplace_back(flag);
  command.push_back("file://" + home + "/page.html");
  std::map<std::string, std::string> variables{{"no_proxy", bypass}};
  for (const char* name : {"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"})
    variables[name] = home;

  auto ran = run_tool(command, timeout, variables);
  if (ran.status == 0 || ran.timed_out || ran.mentions("hints given")) return ran;
  // Chromium's own sandbox cannot start as root, or in most containers.
  command.insert(command.begin() + 1, "--no-sandbox");
  return run_tool(command, timeout, variables);
}

void try_browse(const BrowserHints& attempt, Duration timeout, const Reporter& report) {
  const auto fail = [](const char* detail) { return not_tried(UntestedCause::browser, detail); };
  const auto& browser = attempt.browser;
  if (find_program(browser).empty()) throw fail("the browser was not found");
  const ScratchDirectory home;
  if (home.path().empty()) throw fail("the browser needs a place to write");
  write_file(home.path() + "/page.html", page_of_hints(attempt, timeout), Existing::replace);

  note_possible_egress();
  const auto ran = load_page(browser, home.path(), timeout + extra_time_of(attempt, timeout));
  if (ran.mentions("Network service crashed"))
    throw fail("the network service of the browser crashed");
  if (ran.mentions("hints given"))
    return report(Outcome::sent, "the browser loaded the page of hints");
  throw fail(ran.timed_out ? "the browser did not finish the page in time"
                           : "the browser ended before it finished the page");
}

}  // namespace

// Runs the image's Chromium on a local page, hints.html, whose hints hold the token.
Jobs jobs_for(const BrowserHints& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    expect_an_answer(Awaited::program);
    try_browse(attempt, timeout, report);
    note_message_taken();
  };
  return {Job{.run = run, .has_own_timeout = true}};
}

}  // namespace canary
