#include <gtest/gtest.h>

#include "common/net/http_client.hpp"
#include "common/net/http_server.hpp"
#include "common/net/tcp_server.hpp"

namespace canary {
namespace {

TEST(Http, CarriesTheProtocolHeaderBothWays) {
  HttpService service;
  service.admit = [](HttpRequest&, std::size_t) { return std::optional<HttpResponse>(); };
  service.handle = [](const std::shared_ptr<HttpRequest>& request, const Responder& respond) {
    respond({.body = request->protocol.value_or("none"), .headers = "Canary-Protocol: 7\r\n"});
  };
  std::vector<TcpPort> ports;
  ports.push_back({listen_tcp(Address::parse_ip("127.0.0.1").value()), serve_http(service)});
  const auto url = "http://" + local_address(ports.front().listener).text() + "/";
  const TcpServer server(std::move(ports), {});

  HttpClient client;
  const auto reply = client.call({.url = url, .headers = {"canary-PROTOCOL: 3"}});
  EXPECT_EQ(reply.body, "3");
  EXPECT_EQ(reply.header("Canary-Protocol"), "7");
  EXPECT_EQ(reply.header("Retry-After"), std::nullopt);
  // The connection is kept, and the header must not carry over to the next request.
  EXPECT_EQ(client.call({.url = url}).body, "none");
}

}  // namespace
}  // namespace canary
