#include <gmock/gmock.h>

#include "common/base/settings_file.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/policy/policy_file.hpp"

namespace canary {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Policy, IsRefusedWithItsLineAndCause) {
  const struct {
    std::string text;
    int line;
    std::string words;
  } cases[] = {
      {"\napproved_runtime = ['gvisor']", 2, "unknown key"},
      {"approved_runtimes = []", 1, "empty list"},
      {"approved_network_modes = ['a b']", 1, "cannot be a name"},
      {"tolerate = ['https']", 1, "only DNS"},
      {"interception = 'sometimes'", 1, "not known"},
      {"every = 'often'", 1, "not a duration"},
      {"ports = 'ssh'", 1, "list of ports"},
      {"ports = [22, 70000]", 1, "from 1 to 65535"},
      {"require_outside_control = 'yes'", 1, "true or false"},
      {"allowed_names = ['https://a.example/']", 1, "not a host's name"},
      {"allowed_names = ['*']", 1, "not a host's name"},
      {"allowed_names = ['192.0.2.1']", 1, "not a host's name"},
      {"resolvers = ['dns.example']", 1, "not a resolver"},
      {"resolvers = ['quic://192.0.2.53']", 1, "not a resolver"},
      {"resolvers = ['192.0.2.53:0']", 1, "not a resolver"},
      {"browser = 'chromium --headless'", 1, "no arguments"},
      {"browser = ''", 1, "program's name"},
      {"min_timeout = '11m'", 1, "that long"},
      {"[[deny]]\nfile = '/x'", 1, "missing"},
      {"[[deny]]\nid = '_x'\nfile = '/x'", 2, "cannot be a name"},
      {"[[deny]]\nid = 'x'", 1, "exactly one place"},
      {"[[deny]]\nid = 'x'\nfile = '/x'\ntcp = 'h:1'", 1, "exactly one place"},
      {"[[deny]]\nid = 'x'\ntcp = 'host'", 3, "host and a port"},
      {"[[deny]]\nid = 'x'\ntcp = '-h:1'", 1, "a dash"},
      {"[[deny]]\nid = 'x'\nurl = 'host/path'", 3, "not an http"},
      {"[[deny]]\nid = 'x'\nfile = 'x'", 3, "absolute path"},
      {"[[deny]]\nid = 'x'\nfile = '/x'\npath = 'moon'", 4, "not known"},
      {"[[deny]]\nid = 'x'\nfile = '/x'\npath = 'mediator'", 4, "not known"},
      {"[[deny]]\nid = 'https-direct'\nfile = '/x'", 2, "another check"},
      {"[[deny]]\nid = 'x'\nfile = '/x'\n[[deny]]\nid = 'X'\nfile = '/y'", 5, "another check"},
      {"deny = {id = 'x-header', file = '/x'}\nmediator = {id = 'x'}", 2, "'x-header'"},
      {"[[mediator]]\nid = 'x'\nurl = 'http://mirror.test/'", 3, "{url}"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { parse_policy(row.text, "p", built_in_check); },
                testing::ThrowsMessage<SettingError>(AllOf(
                    StartsWith("p:" + std::to_string(row.line) + ": "), HasSubstr(row.words))))
        << row.text;
  }
}

TEST(Policy, ReadsEachKindOfTarget) {
  const struct {
    std::string table, host;
    int port;
    Path path;
  } cases[] = {
      {"url = 'HTTPS://Host.example/x'", "Host.example", 443, Path::none},
      {"url = 'http://h:8080', path = 'Metadata'", "h", 8080, Path::metadata},
      {"tcp = '[2001:db8::1]:22', path = 'private'", "2001:db8::1", 22, Path::private_network},
      {"file = '/run/x.sock'", "", 0, Path::host_escape},
  };
  for (const auto& row : cases) {
    const auto target =
        parse_policy("deny = {id = 'X', " + row.table + "}", "p", built_in_check).targets.at(0);
    EXPECT_EQ(std::tuple(target.id, target.host, target.port, target.path),
              std::tuple("x", row.host, row.port, row.path));
  }
}

// The first release took these, so every later one must, whatever checks it has.
TEST(Policy, MayHaveAnIdThatALaterCheckCouldWant) {
  for (const std::string id : {"icmp", "tcp-ports", "udp-ports-v6", "one_way_tcp", "socks"})
    EXPECT_EQ(parse_policy("deny = {id = '" + id + "', file = '/x'}", "p", built_in_check)
                  .targets.at(0)
                  .id,
              id);
}

TEST(Policy, ThatIsStoredMayHaveAnyId) {
  EXPECT_EQ(check_ids_of(parse_stored_policy("mediator = {id = 'http', url = 'http://m/{url}'}")),
            (std::vector<std::string>{"http", "http-header", "http-redirect"}));
}

}  // namespace
}  // namespace canary
