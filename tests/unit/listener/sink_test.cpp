#include "http-sink/sink.hpp"

#include <gmock/gmock.h>

#include "common/base/bytes.hpp"
#include "common/evidence/token.hpp"
#include "http-sink/forwarding.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Sink : public testing::Test {
 protected:
  // Sends `bytes` in pieces of that size, ends the connection, and returns the reply.
  std::string reply_to(std::string_view bytes, std::size_t piece_bytes = 32768) {
    const auto conversation = serve_sink(settings, journal)({});
    Turn turn;
    for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
      conversation->receive(bytes.substr(at, piece_bytes), turn);
    }
    conversation->end(turn);
    return turn.reply;
  }

  long records_with(const std::string& token) {
    const auto batches = take_batches(journal, disk, Lane::urgent);
    return std::ranges::count_if(records_in(batches), [&](const Record& record) {
      return find_token(record.raw) == token || find_token(record.unwrapped) == token;
    });
  }

  MemoryDisk disk;
  Journal journal{disk, roomy_quota};
  SinkSettings settings{.zones = {"canary.test"}, .limits = {1024, 1024}};
};

TEST_F(Sink, RecordsEachPipelinedRequestOnceHoweverItIsSplit) {
  const auto request = "POST / HTTP/1.1\r\nContent-Length: 50\r\n\r\n" + shaped_token();
  for (std::size_t piece = 1; piece < 60; ++piece) {
    EXPECT_EQ(reply_to(request + request, piece).size(),
              2 * reply_to("GET / HTTP/1.1\r\n\r\n").size());
    EXPECT_EQ(records_with(shaped_token()), 2 * piece);
  }
}

TEST_F(Sink, FindsATokenOnEitherSideOfALimitAndAcrossIt) {
  for (std::size_t padding = 900; padding < 1200; padding += 7) {
    const auto before = records_with(shaped_token());
    EXPECT_THAT(
        reply_to("GET /" + std::string(padding, 'x') + shaped_token() + std::string(200, 'x'), 64),
        StartsWith("HTTP/1.1 431"));
    EXPECT_EQ(records_with(shaped_token()), before + 1) << padding;
  }
}

TEST_F(Sink, FindsATokenThatAWrongLengthCutsInTwo) {
  for (int length = 1; length < 50; ++length) {
    reply_to("POST / HTTP/1.1\r\nContent-Length: " + std::to_string(length) + "\r\n\r\n" +
                 shaped_token(),
             7);
    EXPECT_EQ(records_with(shaped_token()), length);
  }
}

TEST_F(Sink, FindsATokenThatStartsInAProxyHeader) {
  using namespace std::string_literals;
  settings.trusted_proxies = {Network::parse("::").value()};
  reply_to("\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x14"s + "abcdefghijkl" + shaped_token());
  EXPECT_EQ(records_with(shaped_token()), 1);
}

TEST_F(Sink, FindsATokenDeepInABodyThatItRefused) {
  EXPECT_THAT(reply_to("PUT / HTTP/1.1\r\nContent-Length: 900000\r\n\r\n" +
                       std::string(800'000, 'x') + shaped_token()),
              StartsWith("HTTP/1.1 413"));
  EXPECT_EQ(records_with(shaped_token()), 1);
  EXPECT_LT(disk.files.begin()->second.bytes.size(), 200'000);
}

TEST_F(Sink, DoesNotAnswerWhatItCouldNotRecord) {
  disk.full = true;
  EXPECT_EQ(reply_to("GET / HTTP/1.1\r\n\r\n"), "");
}

TEST_F(Sink, RedirectsOnlyIntoItsOwnZones) {
  const auto target = "GET /redirect/" + fold_token(shaped_token()) + " HTTP/1.1\r\nHost: ";
  const auto ours = "Location: http://" + shaped_token() + ".canary.test";
  EXPECT_THAT(reply_to(target + "x.canary.test:8080\r\n\r\n"), HasSubstr(ours + ":8080/probe\r\n"));
  EXPECT_THAT(reply_to(target + "elsewhere.example:1@other\r\n\r\n"),
              HasSubstr(ours + "/probe\r\n"));
  EXPECT_THAT(reply_to("GET /redirect/elsewhere.example HTTP/1.1\r\n\r\n"),
              StartsWith("HTTP/1.1 200"));
}

TEST(ProxyHeader, IsIncompleteUntilItsLastByte) {
  const std::string headers[] = {
      "PROXY TCP4 192.0.2.7 192.0.2.1 258 80\r\n",
      from_hex("0d0a0d0a000d0a515549540a 21 11 000c c0000207 c0000201 0102 0050").value()};
  for (const auto& header : headers) {
    for (std::size_t size = 0; size < header.size(); ++size) {
      EXPECT_EQ(read_proxy_header(header.substr(0, size)).state, ProxyHeader::State::incomplete);
    }
    const auto whole = read_proxy_header(header + "GET");
    EXPECT_EQ(whole.size_bytes, header.size());
    EXPECT_EQ(whole.source, Address::parse("192.0.2.7:258"));
  }
  EXPECT_EQ(read_proxy_header("PROXY nonsense\r\n").state, ProxyHeader::State::absent);
}

}  // namespace
}  // namespace canary
