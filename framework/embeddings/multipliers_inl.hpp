// The ways to multiply sketches. Highway 1.0 has no 8-bit product, so they name their x86 instructions.
// It is included once for each instruction set, so it has no guard.
//
// A multiplier says what its `largest` digit is, how long a chunk of `chunk_words` words may be for its
// products to fit a `Sum`, and by how much the probes' digits are raised to be unsigned.
#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "embeddings/sketch_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace matchbench::embeddings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, group_size>;
using Words = hn::RebindToUnsigned<Floats>;
using Word = hn::Vec<Words>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
constexpr bool has_multiplier = true;

/// With VNNI, one instruction multiplies and adds.
struct VnniMultiplier {
  using Sum = std::int32_t;
  using Register = decltype(Word::raw);
  static constexpr float largest = 127;
  static constexpr float longest = 46340;
  static constexpr std::size_t chunk_words = 256;
  static constexpr std::uint8_t raise = 128;

  static HWY_INLINE void add(Register& sum, Word probe, Word reference) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(probe.raw), "v"(reference.raw));
  }
  static HWY_INLINE auto total(Register sum) {
    return hn::ConvertTo(Floats(), hn::BitCast(hn::RebindToSigned<Words>(), Word{sum}));
  }
};

/// Without it, digits have 7 bits, so that two products never saturate 16. Sums may wrap around on the way.
struct PlainMultiplier {
  using Sum = std::int16_t;
  using Register = decltype(Word::raw);
  static constexpr float largest = 63;
  static constexpr float longest = 181;
  static constexpr std::size_t chunk_words = 32;
  static constexpr std::uint8_t raise = 64;

  static HWY_INLINE void add(Register& sum, Word probe, Word reference) {
    Register product;
    asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
        : "+v"(sum), "=&v"(product)
        : "v"(probe.raw), "v"(reference.raw));
  }
  static HWY_INLINE auto total(Register sum) {
    asm("vpmaddwd %1, %0, %0" : "+v"(sum) : "v"(hn::Set(Words(), 0x00010001U).raw));
    return VnniMultiplier::total(sum);
  }
};

template <class Use>
HWY_INLINE void with_multiplier(const Use& use) {
#if HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return use(VnniMultiplier());
#endif
  use(PlainMultiplier());
}
#else
constexpr bool has_multiplier = false;

template <class Use>
HWY_INLINE void with_multiplier(const Use& /*use*/) {}
#endif

}  // namespace matchbench::embeddings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
