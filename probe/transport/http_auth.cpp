#include "probe/transport/http_auth.hpp"

#include <mbedtls/base64.h>
#include <mbedtls/md.h>

#include <map>
#include <vector>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/transport/stream.hpp"

namespace canary {
namespace {

// One scheme of a Proxy-Authenticate header (RFC 9110, 11.3).
struct Challenge {
  std::string scheme;  // in lower case, as are the parameters' names
  std::string text;
  std::map<std::string, std::string> parameters;  // without quotes, but still escaped
};

std::vector<std::string_view> split_outside_quotes(std::string_view list) {
  std::vector<std::string_view> items;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\\') {
      ++i;
    } else if (list[i] == '"') {
      is_quoted = !is_quoted;
    } else if (list[i] == ',' && !is_quoted) {
      items.push_back(trim(list.substr(start, i - start)));
      start = i + 1;
    }
  }
  items.push_back(trim(list.substr(start)));
  return items;
}

void read_challenges(std::string_view list, std::vector<Challenge>& all) {
  for (auto item : split_outside_quotes(list)) {
    if (item.empty()) continue;
    const auto word = item.substr(0, item.find_first_of(" ="));
    const auto rest = trim(item.substr(word.size()));
    const auto whole = item;
    if (!rest.starts_with('=')) {
      all.push_back({to_lower(word)});
      item = rest;
    }
    const auto equals = item.find('=');
    if (all.empty() || equals == std::string::npos) continue;
    auto value = trim(item.substr(equals + 1));
    if (value.size() >= 2 && value.starts_with('"')) value = value.substr(1, value.size() - 2);
    all.back().parameters[to_lower(trim(item.substr(0, equals)))] = value;
    all.back().text.append(whole).append(",");
  }
}

std::vector<Challenge> challenges_in(std::string_view head) {
  constexpr std::string_view name = "proxy-authenticate:";
  std::vector<Challenge> all;
  for (const auto line : split(head, '\n')) {
    if (to_lower(line).starts_with(name)) read_challenges(line.substr(name.size()), all);
  }
  return all;
}

// Null unless it is a Digest challenge that the probe can answer.
const mbedtls_md_info_t* hash_for(Challenge challenge) {
  const auto algorithm = replaced(to_lower(challenge.parameters["algorithm"]), "-sess", "");
  const auto qop = replaced(challenge.parameters["qop"], "auth-int", "-");
  if (challenge.scheme != "digest" || (!qop.empty() && qop.find("auth") == std::string::npos))
    return nullptr;
  if (algorithm.empty() || algorithm == "md5") return mbedtls_md_info_from_type(MBEDTLS_MD_MD5);
  return algorithm == "sha-256" ? mbedtls_md_info_from_type(MBEDTLS_MD_SHA256) : nullptr;
}

// RFC 7616, 3.4.
std::string digest_credentials(const Url& proxy, const std::string& verb,
                               const std::string& target) {
  std::vector<Challenge> challenges;
  read_challenges(proxy.challenge, challenges);
  const auto* kind = hash_for(challenges.at(0));
  auto& given = challenges[0].parameters;
  const auto hash = [kind](const std::vector<std::string>& parts) {
    const auto text = join(parts, ":");
    std::string sum(mbedtls_md_get_size(kind), '\0');
    mbedtls_md(kind, unsigned_data(text), text.size(),
               reinterpret_cast<unsigned char*>(sum.data()));
    return to_hex(sum);
  };
  static unsigned requests = 0;
  std::string count;
  put_number(count, ++requests, 4);
  count = to_hex(count);
  const auto own_nonce = to_hex(random_bytes(8));
  auto secret = hash({proxy.user, replaced(given["realm"], "\\\"", "\""), proxy.password});
  if (to_lower(given["algorithm"]).ends_with("-sess"))
    secret = hash({secret, given["nonce"], own_nonce});
  const auto request = hash({verb, target});
  const bool has_qop = !given["qop"].empty();
  const auto response = has_qop ? hash({secret, given["nonce"], count, own_nonce, "auth", request})
                                : hash({secret, given["nonce"], request});

  auto text = "Digest username=\"" + replaced(proxy.user, "\\", "\\\\") + "\", uri=\"" + target +
              "\", response=\"" + response + "\"";
  for (const std::string name : {"realm", "nonce", "opaque"}) {
    if (given.contains(name)) text += ", " + name + "=\"" + given[name] + "\"";
  }
  if (!given["algorithm"].empty()) text += ", algorithm=" + given["algorithm"];
  return has_qop ? text + ", qop=auth, nc=" + count + ", cnonce=\"" + own_nonce + "\"" : text;
}

}  // namespace

std::string authorization(const Url& url) {
  if (url.user.empty()) return "";
  const auto login = url.user + ":" + url.password;
  std::string encoded(2 * login.size() + 4, '\0');
  std::size_t size = 0;
  mbedtls_base64_encode(reinterpret_cast<unsigned char*>(encoded.data()), encoded.size(), &size,
                        unsigned_data(login), login.size());
  return "Authorization: Basic " + encoded.substr(0, size) + "\r\n";
}

std::string proxy_authorization(const Url& proxy, const std::string& verb,
                                const std::string& target) {
  if (proxy.user.empty()) return "";
  if (proxy.challenge.empty()) return "Proxy-" + authorization(proxy);
  return "Proxy-Authorization: " + digest_credentials(proxy, verb, target) + "\r\n";
}

void check_login_challenge(const Url& proxy, const std::string& head) {
  if (status_in(head) != 407 || (proxy.is_guess && proxy.user.empty())) return;
  std::string lacking;
  for (const auto& challenge : challenges_in(head)) {
    if (hash_for(challenge) == nullptr) {
      if (challenge.scheme != "basic") lacking = challenge.scheme;
    } else if (!proxy.user.empty() && proxy.challenge.empty()) {
      throw DigestChallenge{challenge.text};
    }
  }
  if (!lacking.empty()) {
    throw not_tried(UntestedCause::proxy_login,
                    "the proxy asks for a login by " + printable(lacking, 20));
  }
}

}  // namespace canary
