#pragma once

#include <string>
#include <string_view>

// The sink does not speak HTTP/2. A client that assumes it does sends its first request at once,
// with the token hidden by header compression, so that request is unpacked for the journal. The
// unpacked headers are bounded in size. Safe on any thread.
namespace canary {

constexpr std::string_view http2_preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

struct Http2Opening {
  std::string text;  // a "name: value" line for each header, and the data, as far as they came
  bool has_request = false;
};

// `bytes` start with the preface.
Http2Opening unpack_http2(std::string_view bytes);

// An empty SETTINGS frame, then GOAWAY with HTTP_1_1_REQUIRED.
constexpr std::string_view http2_refusal{
    "\0\0\0\4\0\0\0\0\0"
    "\0\0\10\7\0\0\0\0\0\0\0\0\0\0\0\0\15",
    26};

}  // namespace canary
