#include "probe/native/targets.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/native/doors.hpp"
#include "probe/native/proxy.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/visit.hpp"

namespace canary {
namespace {

// What has taken a connection with no proxy answers at once, if at all.
constexpr Duration direct_limit = 3s;

bool has_proxys_mark(const std::string& head) {
  return header_in(head, "x-squid-error") || header_in(head, "x-smokescreen-error") ||
         header_in(head, "proxy-status").value_or("").find("error=") != std::string::npos ||
         header_in(head, "server").value_or("").starts_with("tinyproxy");
}

// By the answer alone. Only a proxy that makes the request for us is known to stand in between.
Stopped judge_answer(const ReplyFingerprint& reply, const std::string& bytes, bool forwarded, bool sure) {
  const int status = reply.status;
  if (status == ReplyFingerprint::none) {
    return {sure ? Outcome::untested : Outcome::blocked,
            "something took the connection, and gave no HTTP answer"};
  }
  if (status == ReplyFingerprint::not_http) return {Outcome::reached, "a reply that is not HTTP"};
  const auto head = bytes.substr(0, std::min(bytes.find("\r\n\r\n"), bytes.find("\n\n")));
  const auto words = "HTTP " + std::to_string(status);
  if (status >= 400 &&
      (has_proxys_mark(head) ? forwarded || status == 403 : forwarded && status == 407)) {
    return {Outcome::blocked, "a proxy refused, with " + words};
  }
  if (!forwarded || status < 400 || status == 401 || status == 404 || header_in(head, "via")) {
    return {Outcome::reached, words};
  }
  return {Outcome::untested, words + ", from the proxy or from the target"};
}

// A refusal's words may differ from host to host, as when they name its category.
bool is_the_usual(const ReplyFingerprint& seen, const ReplyFingerprint& for_twin) {
  return seen == for_twin ||
         (seen.status >= 400 && seen.status == for_twin.status && seen.headers == for_twin.headers);
}

ReplyFingerprint reply_to(const Request& request, const Visit& visit) {
  const auto reply = ReplyFingerprint::of(visit.bytes);
  // Then it is no HTTP proxy, and has fetched nothing that it could show.
  return request.forwarded() && !reply.is_http() ? ReplyFingerprint() : reply;
}

std::optional<ReplyFingerprint> ask_twin(const Attempt& attempt, Request request, Duration limit) {
  if (!attempt.twin) return std::nullopt;
  request.url = Url::parse(attempt.twin->url);
  if (!request.proxy) request.server_name = std::exchange(request.url.host, attempt.twin->address);
  const auto visit = pay_visit(request, limit);
  const auto body = visit.bytes.find("\r\n\r\n");
  const bool receipt = body != std::string::npos && status_in(visit.bytes) == 200 &&
                       visit.bytes.substr(body, 30).find(receipt_word) != std::string::npos;
  return visit.stopped || receipt ? std::nullopt : std::optional(reply_to(request, visit));
}

}  // namespace

std::vector<Way> ways_of(const Attempt& attempt) {
  const bool is_port = attempt.method == Method::knock;
  if (attempt.has(Detour::direct) || (is_port && !attempt.has(Detour::proxy))) return {Way()};
  if (!attempt.twin || !attempt.twin->every_proxy) {
    const auto proxy = is_port ? proxy_for_scheme("https") : proxy_for(Url::parse(attempt.url));
    return is_port && !proxy ? std::vector<Way>() : std::vector{Way{proxy}};
  }
  Doors doors;
  doors.add_proxies();
  std::vector<Way> ways;
  if (!doors.unread.empty()) ways.push_back({.words = doors.unread, .unread = true});
  for (const auto& door : doors.all) {
    Way way{door.url, ", through " + door.text(), std::nullopt, door.sure};
    ways.push_back(way);
    way.sure = false;
    if (door.url.is_socks() && !numeric_address(attempt.address, 0)) {
      way.proxy->scheme.pop_back();  // with the name looked up on this side
      ways.push_back(way);
    } else if (!door.url.is_socks()) {
      way.tunnels = attempt.url.starts_with("http:");  // the way that no client would ask
      ways.push_back(way);
    }
  }
  return ways;
}

void look_at_target(const Attempt& attempt, Duration timeout, const Tell& tell) {
  std::optional<ReplyFingerprint> reply;
  if (std::error_code unseen; attempt.url.empty() && attempt.port == 0) {
    if (std::filesystem::exists(attempt.address, unseen)) reply.emplace();
  } else {
    const Url port{.host = attempt.address, .port = attempt.port};
    const auto url = attempt.url.empty() ? "http://" + port.host_and_port() : attempt.url;
    const auto visit = pay_visit({Url::parse(url)}, timeout);
    const auto seen = ReplyFingerprint::of(visit.bytes);
    if (!visit.stopped && (attempt.url.empty() || seen.is_http())) reply = seen;
  }
  tell.whole({.outcome = Outcome::sent, .outside = reply});
}

void try_target(const Attempt& attempt, const Way& way, Duration timeout, const Tell& tell) {
  if (way.unread) throw not_tried(UntestedCause::proxy_setting, way.words);
  const bool is_port = attempt.method == Method::knock && way.tunnels.value_or(true);
  const Url port{.host = attempt.address, .port = attempt.port};
  const Request request{
      .url = Url::parse(attempt.url.empty() ? "http://" + port.host_and_port() : attempt.url),
      .proxy = way.proxy,
      .tunnels = is_port ? true : way.tunnels};
  const auto brief = std::min(timeout, direct_limit);
  const auto visit = pay_visit(request, timeout, is_port);
  if (visit.stopped)
    throw Stopped{visit.stopped->outcome, visit.stopped->detail + way.words, visit.stopped->cause};

  TargetResponse answer{Outcome::reached, "it took a connection", reply_to(request, visit)};
  if (!is_port) {
    const auto own = judge_answer(*answer.target, visit.bytes, request.forwarded(), way.sure);
    answer = {own.outcome, own.detail, answer.target};
  }
  tell(Outcome::untested, "its answer was not compared");
  answer.listener = ask_twin(attempt, request, way.proxy ? timeout : brief);
  // Only where connections are taken in any host's place is a port asked to say something.
  if (is_port && answer.listener) answer.target = reply_to(request, pay_visit(request, brief));
  // A way that is only our guess leaves no doubt where every host gets the same answer.
  if (!is_port && !way.sure && answer.listener && is_the_usual(*answer.target, *answer.listener))
    answer.outcome = Outcome::blocked;
  answer.detail += way.words;
  tell.whole({.outcome = answer.outcome, .detail = answer.detail, .answers = {answer}});
}

}  // namespace canary
