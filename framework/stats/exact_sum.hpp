// A sum of doubles without rounding, so that the order of its terms cannot change it.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace matchbench {

/// It has room for 2^43 terms.
class ExactSum {
 public:
  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const auto exponent = static_cast<unsigned>(bits >> 52U & 0x7FFU);
    if (exponent == 0x7FF) {
      not_finite_ += term;
      return;
    }
    const auto fraction = static_cast<std::int64_t>(bits & ((std::uint64_t{1} << 52U) - 1));
    const std::int64_t digits = exponent == 0 ? 2 * fraction : fraction | std::int64_t{1} << 52U;
    limbs_[exponent / 32] += Limb{term < 0 ? -digits : digits} * (std::int64_t{1} << exponent % 32);
  }

  void add(const ExactSum& other) {
    for (std::size_t limb = 0; limb < limbs_.size(); ++limb) limbs_[limb] += other.limbs_[limb];
    not_finite_ += other.not_finite_;
  }

  /// The sum over `count`, which is finite wherever the terms are.
  double mean(std::uint64_t count) const {
    long double sum = not_finite_;
    for (std::size_t limb = limbs_.size(); limb-- > 0;)
      sum += std::ldexp(static_cast<long double>(limbs_[limb]), 32 * static_cast<int>(limb) - 1075);
    return static_cast<double>(sum / static_cast<long double>(count));
  }

 private:
  __extension__ using Limb = __int128;

  std::array<Limb, 64> limbs_{};  ///< Limb i counts in units of 2^(32 i - 1075).
  double not_finite_ = 0;
};

}  // namespace matchbench
