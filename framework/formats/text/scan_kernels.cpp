#include "formats/text/scan_kernels.hpp"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/text/scan_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace matchbench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t block = 64;
constexpr hn::CappedTag<std::uint8_t, block> bytes;

/// Bit i says whether `test` holds for byte `at + i` of `text`.
template <class Test>
HWY_INLINE std::uint64_t block_bits(std::string_view text, std::size_t at, const Test& test) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < block; i += hn::Lanes(bytes)) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(bytes, test(reinterpret_cast<const std::uint8_t*>(text.data()) + at + i),
                      reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << i;
  }
  return text.size() - at >= block ? bits : bits & ((std::uint64_t{1} << (text.size() - at)) - 1);
}

struct IsMark {
  std::uint8_t delimiter;
  HWY_INLINE auto operator()(const std::uint8_t* place) const {
    const auto loaded = hn::LoadU(bytes, place);
    return hn::Or(hn::Or(hn::Eq(loaded, hn::Set(bytes, delimiter)), hn::Eq(loaded, hn::Set(bytes, '"'))),
                  hn::Lt(loaded, hn::Set(bytes, '\r' + 1)));
  }
};

struct IsNotPlain {
  std::uint8_t delimiter;
  HWY_INLINE auto operator()(const std::uint8_t* place) const {
    const auto loaded = hn::LoadU(bytes, place);
    const auto is = [&](std::uint8_t byte) HWY_ATTR { return hn::Eq(loaded, hn::Set(bytes, byte)); };
    const auto visible = hn::Lt(hn::Sub(loaded, hn::Set(bytes, '!')), hn::Set(bytes, 0x7F - '!'));
    return hn::Or(hn::Not(hn::Or(hn::Or(visible, is(delimiter)), hn::Or(is('\n'), is('\r')))), is('"'));
  }
};

struct IsLineEnd {
  HWY_INLINE auto operator()(const std::uint8_t* place) const {
    const auto loaded = hn::LoadU(bytes, place);
    const auto feed = hn::Set(bytes, '\n');
    return hn::Or(hn::Eq(loaded, feed), hn::AndNot(hn::Eq(hn::LoadU(bytes, place + 1), feed),
                                                   hn::Eq(loaded, hn::Set(bytes, '\r'))));
  }
};

Marks find_marks_with(std::string_view text, char delimiter, std::uint32_t* marks) {
  // Writing ten places whether or not they hold marks spares a branch that cannot be predicted.
  constexpr int run = 10;
  constexpr std::size_t ahead = 8192;
  std::uint64_t unusual = 0;
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += block) {
    __builtin_prefetch(text.data() + at + ahead, 0, 2);
    std::uint64_t bits = block_bits(text, at, IsMark{static_cast<std::uint8_t>(delimiter)});
    unusual |= block_bits(text, at, IsNotPlain{static_cast<std::uint8_t>(delimiter)});
    std::uint32_t* out = marks + count;
    count += std::popcount(bits);
    do {
      for (int i = 0; i < run; ++i, bits &= bits - 1)
        *out++ = static_cast<std::uint32_t>(at) + std::countr_zero(bits);
    } while (bits != 0);
  }
  return {count, unusual == 0};
}

std::size_t count_line_ends_with(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += block)
    count += std::popcount(block_bits(text, at, IsLineEnd{}));
  return count;
}

}  // namespace matchbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench {

HWY_EXPORT(find_marks_with);
HWY_EXPORT(count_line_ends_with);

Marks find_marks(std::string_view text, char delimiter, std::uint32_t* marks) {
  return HWY_DYNAMIC_DISPATCH(find_marks_with)(text, delimiter, marks);
}

std::size_t count_line_ends(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(count_line_ends_with)(text);
}

}  // namespace matchbench
#endif
