// The ways to multiply sketches. Highway 1.0 has no such products, so they name their x86 instructions.
// It is included once for each instruction set, so it has no guard.
//
// A multiplier says how many `digits` a word has, the `largest` of them, the `longest` chunk of
// `chunk_words` words whose products fit a `Sum`, and by how much probes' digits are raised to be unsigned.
#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "embeddings/sketch_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace matchbench::embeddings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, group_size>;
using Words = hn::RebindToUnsigned<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr bool has_multipliers = HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2;

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
using Word = hn::Vec<Words>;

struct WideSums {
  using Sum = std::int32_t;
  static constexpr float longest = 46340;
  static HWY_INLINE auto total(Word sum) {
    return hn::ConvertTo(Floats(), hn::BitCast(hn::RebindToSigned<Words>(), sum));
  }
};

/// With VNNI, one instruction multiplies and adds.
template <bool vnni>
struct Shorts : WideSums {
  static constexpr int digits = 2;
  static constexpr float largest = 32766;
  static constexpr std::size_t chunk_words = 16;
  static constexpr std::uint8_t raise = 0;
  static HWY_INLINE void add(Word& sum, Word probe, Word reference) {
    if constexpr (vnni) {
      asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(probe.raw), "v"(reference.raw));
    } else {
      Word product;
      asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
          : "+v"(sum.raw), "=&v"(product.raw)
          : "v"(probe.raw), "v"(reference.raw));
    }
  }
};

struct VnniBytes : WideSums {
  static constexpr int digits = 4;
  static constexpr float largest = 127;
  static constexpr std::size_t chunk_words = 256;
  static constexpr std::uint8_t raise = 128;
  static HWY_INLINE void add(Word& sum, Word probe, Word reference) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(probe.raw), "v"(reference.raw));
  }
};

/// Without it, digits have 7 bits, so that two products never saturate 16. Sums may wrap around on the way.
struct Bytes {
  using Sum = std::int16_t;
  static constexpr int digits = 4;
  static constexpr float largest = 63;
  static constexpr float longest = 181;
  static constexpr std::size_t chunk_words = 32;
  static constexpr std::uint8_t raise = 64;
  static HWY_INLINE void add(Word& sum, Word probe, Word reference) {
    Word product;
    asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
        : "+v"(sum.raw), "=&v"(product.raw)
        : "v"(probe.raw), "v"(reference.raw));
  }
  static HWY_INLINE auto total(Word sum) {
    asm("vpmaddwd %1, %0, %0" : "+v"(sum.raw) : "v"(hn::Set(Words(), 0x00010001U).raw));
    return WideSums::total(sum);
  }
};

template <class Use>
HWY_INLINE void with_multiplier(Bits bits, const Use& use) {
  if constexpr (HWY_TARGET <= HWY_AVX3) {
    if (__builtin_cpu_supports("avx512vnni"))
      return bits == Bits::eight ? use(VnniBytes()) : use(Shorts<true>());
  }
  return bits == Bits::eight ? use(Bytes()) : use(Shorts<false>());
}
#else
template <class Use>
HWY_INLINE void with_multiplier(Bits /*bits*/, const Use& /*use*/) {}
#endif

}  // namespace matchbench::embeddings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
