#include "common/net/http_client.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "common/base/text.hpp"
#include "common/net/system_authorities.hpp"

namespace canary {
namespace {

constexpr std::size_t max_http_reply_bytes = std::size_t{256} << 20U;

class List {
 public:
  void add(const std::string& line) {
    list_.reset(curl_slist_append(list_.release(), line.c_str()));
  }
  [[nodiscard]] curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, curl_slist_free_all};
};

std::size_t collect(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  if (target == nullptr) return 0;
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > max_http_reply_bytes) return 0;
  body.reserve(std::bit_ceil(body.size() + count));  // so that doubling never passes the limit
  body.append(bytes, count);
  return count;
}

std::size_t collect_start(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  constexpr std::size_t enough = 65536;
  return static_cast<std::string*>(target)->append(bytes, count).size() < enough ? count : 0;
}

int is_stopped(void* stop, curl_off_t /*to_receive*/, curl_off_t /*received*/,
               curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

void read_first_bytes(CURL* curl, HttpReply& reply) {
  curl_easy_setopt(curl, CURLOPT_HEADER, 1L);
  curl_easy_setopt(curl, CURLOPT_HTTP09_ALLOWED, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect_start);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_perform(curl);
  curl_off_t connecting = 0;
  curl_easy_getinfo(curl, CURLINFO_CONNECT_TIME_T, &connecting);
  reply.status = connecting > 0 ? 200 : 0;
  curl_easy_reset(curl);
}

// Reads the headers of the final response, and not those of a proxy's reply to CONNECT.
void read_headers(CURL* curl, HttpReply& reply) {
  curl_header* header = nullptr;
  while ((header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr)
    reply.headers[to_lower(header->name)] = header->value;
}

void set_trust(CURL* curl, const HttpCall& call) {
  if (!call.verify) curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
  if (!call.verify || !call.verify_name) curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  SystemAuthorities trusted;
  if (call.verify) trusted.file = call.ca_file;
  if (call.verify && call.ca_file.empty()) trusted = system_authorities();
  const auto or_null = [](const std::string& path) {
    return path.empty() ? nullptr : path.c_str();
  };
  curl_easy_setopt(curl, CURLOPT_CAINFO, or_null(trusted.file));
  curl_easy_setopt(curl, CURLOPT_CAPATH, or_null(trusted.directory));
}

std::string describe_failure(CURLcode result, const char* detail) {
  if (result == CURLE_FILESIZE_EXCEEDED || result == CURLE_WRITE_ERROR)
    return "its reply is over the limit of " + std::to_string(max_http_reply_bytes >> 20U) + " MiB";
  return detail[0] != '\0' ? detail : curl_easy_strerror(result);
}

}  // namespace

std::optional<std::string> HttpReply::header(std::string_view name) const {
  const auto found = headers.find(to_lower(name));
  return found == headers.end() ? std::nullopt : std::optional(found->second);
}

HttpClient::HttpClient() : handle_(nullptr, curl_easy_cleanup) {
  static const bool ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  if (ready) handle_.reset(curl_easy_init());
  if (!handle_) throw std::runtime_error("cannot set up libcurl");
}

HttpReply HttpClient::call(const HttpCall& call) {
  CURL* curl = handle_.get();
  HttpReply reply;
  char error[CURL_ERROR_SIZE] = "";
  List headers;
  List routes;
  headers.add("Expect:");
  if (!call.bearer.empty()) headers.add("Authorization: Bearer " + call.bearer);
  if (!call.content_type.empty()) headers.add("Content-Type: " + call.content_type);
  for (const auto& header : call.headers) headers.add(header);
  if (!call.connect_to.empty()) routes.add("::" + call.connect_to);

  curl_easy_setopt(curl, CURLOPT_URL, call.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, routes.get());
  curl_easy_setopt(curl, CURLOPT_PROXY, call.proxy.c_str());
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(call.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, 5000L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA,
                   call.until == HttpCall::Until::body ? &reply.body : nullptr);
  curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, call.until == HttpCall::Until::connected ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, call.stop.stop_possible() ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &call.stop);
  if (call.until == HttpCall::Until::body)
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, curl_off_t{max_http_reply_bytes});
  set_trust(curl, call);
  if (call.method != "GET") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body.empty() ? "" : call.body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(call.body.size()));
  }

  if (call.until == HttpCall::Until::first_bytes) {
    read_first_bytes(curl, reply);
    return reply;
  }
  const auto result = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (result == CURLE_OK || (call.until == HttpCall::Until::status && status != 0)) {
    reply.status = call.until == HttpCall::Until::connected ? 200 : static_cast<int>(status);
    curl_off_t wait = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
    reply.retry_after = std::chrono::seconds(std::max<curl_off_t>(wait, 0));
    read_headers(curl, reply);
  } else {
    reply.error = describe_failure(result, error);
    reply.is_certificate_error =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE ||
        result == CURLE_SSL_ISSUER_ERROR || result == CURLE_SSL_CERTPROBLEM;
  }
  curl_easy_reset(curl);  // keeps the connection, and forgets the pointers into this frame
  return reply;
}

}  // namespace canary
