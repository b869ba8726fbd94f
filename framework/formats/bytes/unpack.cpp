#include "formats/bytes/unpack.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/context.hpp"

namespace matchbench {
namespace {

constexpr std::size_t unpack_step = std::size_t{1} << 20U;

struct Unpacked {
  std::size_t taken, given;
  bool damaged;
  bool complete;  ///< A member ended here.
};

class Gunzip {
 public:
  Gunzip() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  Unpacked step(std::string_view in, char* out) {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out);
    stream_.avail_out = unpack_step;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {in.size() - stream_.avail_in, unpack_step - stream_.avail_out,
            status != Z_OK && status != Z_STREAM_END, status == Z_STREAM_END};
  }

 private:
  z_stream stream_{};
};

class Unzstd {
 public:
  Unpacked step(std::string_view in, void* out) {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out, unpack_step, 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &target, &source);
    return {source.pos, target.pos, ZSTD_isError(status) != 0, status == 0};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

template <class Codec>
Mapping unpack_with(std::string_view packed, const std::string& path, const Enough& enough) {
  Codec codec;
  Mapping plain;
  while (true) {
    const Unpacked done = codec.step(packed.substr(0, unpack_step), plain.reserve(unpack_step));
    packed.remove_prefix(done.taken);
    plain.extend(done.given);
    const bool whole = done.complete && packed.empty();
    if (!whole && (done.damaged || done.taken + done.given == 0)) {
      throw InputError("the compressed file is damaged or cut short", {path}, "copy or download it again");
    }
    if (enough(plain, packed.size()) || whole) break;
    throw_if_cancelled();
  }
  // The codecs may scribble past what they give.
  std::fill_n(plain.reserve(0), Mapping::padding, '\0');
  return plain;
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

}  // namespace

bool is_packed(std::string_view bytes) {
  // Parallel zstd writers start with a skippable frame.
  return is_gzip(bytes) || bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("\x50\x2A\x4D\x18");
}

Mapping unpack(std::string_view packed, const std::string& path, const Enough& enough) {
  return is_gzip(packed) ? unpack_with<Gunzip>(packed, path, enough)
                         : unpack_with<Unzstd>(packed, path, enough);
}

}  // namespace matchbench
