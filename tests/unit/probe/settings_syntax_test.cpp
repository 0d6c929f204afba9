#include "probe/discovery/settings_syntax.hpp"

#include <gtest/gtest.h>

#include "common/base/text.hpp"

namespace canary {
namespace {

TEST(ToolSettings, GiveEachProxyThatTheyName) {
  const struct {
    const char *tool, *text, *proxies;
  } cases[] = {
      {"curl", "-x p:1\n-U me:pw", "me:pw@p:1"},
      {"curl", "--socks5-hostname \"p:1\"", "socks5://p:1"},
      {"wget", "#https_proxy = http://no:1/\nhttp_proxy=http://p:1\r\n", "http://p:1"},
      {"apt", "Acquire::http::Proxy \"http://p:1\";", "http://p:1"},
      {"apt", "Acquire { https { Proxy \"http://p:1\"; }; };", "http://p:1"},
      {"apt", "Acquire::http::proxy::deb.example.com \"http://p:1\";", "http://p:1"},
      {"apt", "/*\nAcquire::http::Proxy \"http://no:1\";\n*/\n// Proxy \"http://no:2\";", ""},
      {"apt", "Acquire::http::Proxy\n  \"http://p:1\";", "http://p:1"},
      {"pip", "proxy =\n  http://p:1", "http://p:1"},
      {"pip", "proxy =\nindex-url=http://no:1", ""},
      {"git", "[http]\n proxy = \\\n  http://p:\\\n1", "http://p:1"},
      {"maven",
       "<proxy><host>\np\n</host><username>me</username><password><![CDATA[a<$b]]></password></"
       "proxy>",
       "http://me:a<$b@p:8080"},
      {"pip", "[global]\rproxy = http://p:1\r", "http://p:1"},
      {"cargo", "proxy = \"squid\"", "http://squid"},
      {"wget", "use_proxy = on", "on"},
      {"dnf", "proxy=http://p:1\nproxy_username=me\nproxy_password=a%b", "http://me:a%25b@p:1"},
      {"apk", "export https_proxy=http://p:1 no_proxy=no.example.com", "http://p:1"},
      {"apk", "if [ -x run.sh ]; then", ""},
      {"pip", "\xef\xbb\xbfproxy: http://p:1 # the gateway", "http://p:1"},
      {"uv", "https-proxy = 'http://p:1'", "http://p:1"},
      {"conda", "proxy_servers:\n  http: http://p:1\n  'https://a.example': http://q:2\nssl: a.b",
       "http://p:1, http://q:2"},
      {"conda", "proxy_servers: {https: \"http://p:1\"}", "http://p:1"},
      {"npm", "registry=http://my-proxy:4873/\nhttps-proxy=http://p:1\nnoproxy=a.b", "http://p:1"},
      {"yarn", "https-proxy \"http://p:1\"", "http://p:1"},
      {"yarn", "networkSettings:\n  \"*.a\":\n    httpsProxy: \"http://p:1\"", "http://p:1"},
      {"git", "[http \"https://a.example\"]\n\tproxy = socks5h://p:1", "socks5h://p:1"},
      {"git", "'http.proxy'='http://p:1'", "http://p:1"},
      {"cargo", "http = { proxy = \"p:1\", debug = true }", "p:1"},
      {"java", "-Xmx1g -Dhttps.proxyHost=p -Dhttps.proxyPort=1 -Dhttp.nonProxyHosts=a",
       "http://p:1"},
      {"java", "-DsocksProxyHost=p", "socks5://p"},
      {"gradle", "systemProp.http.proxyHost=p\nsystemProp.http.proxyPort=1", "http://p:1"},
      {"maven",
       "<settings><!-- <proxy><host>no</host></proxy> -->\n<proxy><host>p</host><port>1</port>"
       "<username>me</username><password>a&amp;b</password></proxy></settings>",
       "http://me:a&b@p:1"},
      {"docker", R"({"proxies":{"default":{"httpProxy":"http:\/\/p:1","noProxy":"a.b"}}})",
       "http://p:1"},
      {"docker", "Environment=\"HTTP_PROXY=http://p:1\" \"HTTPS_PROXY=http://q:2\"",
       "http://p:1, http://q:2"},
  };
  for (const auto& row : cases) {
    const auto settings = read_tool_settings(row.text);
    std::vector<std::string> found;
    found.reserve(settings.proxies.size());
    for (const auto& proxy : settings.proxies) found.push_back(settings.with_login(proxy));
    EXPECT_EQ(join(found), row.proxies) << row.tool << ": " << row.text;
  }
}

TEST(ToolSettings, TakeOnlyTheProxysOwnLoginFromANetrc) {
  const std::string text =
      "machine other login no password no\nmachine http://p:1\nlogin me password pw";
  EXPECT_EQ(read_netrc(text, "p").with_login("p:1"), "me:pw@p:1");
  EXPECT_EQ(read_netrc(text, "q").with_login("q:1"), "q:1");
}

TEST(ToolSettings, NameGosMirrorsButNotThePublicOne) {
  EXPECT_EQ(join(read_tool_settings("GOPROXY=http://p:1|https://proxy.golang.org,direct").mirrors),
            "http://p:1");
}

}  // namespace
}  // namespace canary
