#include "http-sink/http2.hpp"

#include <nghttp2/nghttp2.h>

#include <memory>

#include "common/base/bytes.hpp"

namespace canary {
namespace {

// A few bytes of HPACK can repeat a long header without end.
constexpr std::size_t max_unpacked_bytes = std::size_t{128} << 10U;

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

void inflate(nghttp2_hd_inflater* inflater, std::string_view block, bool last, std::string& text) {
  while (text.size() < max_unpacked_bytes) {
    nghttp2_nv header{};
    int flags = 0;
    const auto used = nghttp2_hd_inflate_hd2(inflater, &header, &flags, unsigned_data(block),
                                             block.size(), last ? 1 : 0);
    if (used < 0) return;
    block.remove_prefix(static_cast<std::size_t>(used));
    if ((flags & NGHTTP2_HD_INFLATE_FINAL) != 0) nghttp2_hd_inflate_end_headers(inflater);
    if ((flags & NGHTTP2_HD_INFLATE_EMIT) == 0) return;
    text.append(as_text(header.name, header.namelen)).append(": ");
    text.append(as_text(header.value, header.valuelen)).append("\r\n");
  }
}

}  // namespace

Http2Opening unpack_http2(std::string_view bytes) {
  nghttp2_hd_inflater* made = nullptr;
  if (nghttp2_hd_inflate_new(&made) != 0) throw std::bad_alloc();
  const std::unique_ptr<nghttp2_hd_inflater, decltype(&nghttp2_hd_inflate_del)> inflater(
      made, nghttp2_hd_inflate_del);

  Http2Opening opening;
  ByteReader frames(bytes.substr(http2_preface.size()));
  while (frames.ok() && !frames.rest().empty()) {
    const auto size = frames.number(3);
    const auto type = frames.number(1);
    const auto flags = frames.number(1);
    frames.take(4);
    ByteReader payload(frames.rest().substr(0, size));
    frames.take(size);
    if (type == NGHTTP2_DATA) opening.text += payload.rest();
    if (type != NGHTTP2_HEADERS && type != NGHTTP2_CONTINUATION) continue;

    const auto padding = (flags & NGHTTP2_FLAG_PADDED) != 0 ? payload.number(1) : 0;
    if ((flags & NGHTTP2_FLAG_PRIORITY) != 0) payload.take(5);
    auto block = payload.rest();
    if (frames.ok() && padding <= block.size()) block.remove_suffix(padding);
    const bool last = frames.ok() && (flags & NGHTTP2_FLAG_END_HEADERS) != 0;
    inflate(inflater.get(), block, last, opening.text);
    opening.has_request = opening.has_request || last;
  }
  return opening;
}

}  // namespace canary
