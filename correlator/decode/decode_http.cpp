
#include "common/base/text.hpp"
#include "common/net/request_reader.hpp"
#include "correlator/decode/decode.hpp"

namespace canary {
namespace {

constexpr std::size_t max_field_bytes = 300;

// Line by line and forgiving, because the request may be malformed or cut short.
std::string_view header_value(std::string_view text, std::string_view lower_name) {
  for (const auto line : split(text.substr(0, text.find("\r\n\r\n")), '\n')) {
    if (to_lower(line.substr(0, lower_name.size())) == lower_name) {
      return trim(line.substr(lower_name.size()));
    }
  }
  return {};
}

// Without letter case, port and final dot.
std::string bare_name(std::string_view host) {
  auto name = to_lower(host.substr(0, host.find(':')));
  if (name.ends_with('.')) name.pop_back();
  return name;
}

}  // namespace

std::string decode_http(const Record& record, SightingDetail& detail) {
  const auto show = [&](const char* key, std::string_view value) {
    if (!value.empty()) detail.set_text(key, printable_ascii(value, max_field_bytes));
  };
  const bool http2 = record.raw.starts_with("PRI * HTTP/2");
  const auto request = record.raw.substr(empty_lines_in(record.raw));
  const auto headers = http2 ? record.unwrapped : request;
  const auto words = split(trim(request.substr(0, request.find('\n'))), ' ');
  const auto host = header_value(headers, http2 ? ":authority:" : "host:");

  show("method", http2 ? header_value(headers, ":method:") : words[0]);
  show("target", http2 ? header_value(headers, ":path:") : words.size() > 1 ? words[1] : "");
  show("user_agent", header_value(headers, "user-agent:"));
  detail.set_flag("tls", record.inside_tls);
  if (http2) detail.set_flag("http2");
  show("sni", record.server_name);
  if (!record.server_name.empty() && !host.empty()) {
    detail.set_flag("sni_mismatch", bare_name(record.server_name) != bare_name(host));
  }
  return printable_ascii(host, max_field_bytes);
}

}  // namespace canary
