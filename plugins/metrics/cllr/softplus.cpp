#include "softplus.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softplus.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace detection::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void softplus_in_place(std::span<double> values, double factor) {
  const hn::CappedTag<double, 8> d;
  const auto replace = [&](double* first) HWY_ATTR {
    auto x = hn::Mul(hn::LoadU(d, first), hn::Set(d, factor));
    x = hn::IfThenZeroElse(hn::IsNaN(x), x);
    const auto small = hn::Exp(d, hn::Neg(hn::Min(hn::Abs(x), hn::Set(d, 700))));
    hn::StoreU(hn::Add(hn::ZeroIfNegative(x), hn::Log1p(d, small)), d, first);
  };
  for (; values.size() >= hn::Lanes(d); values = values.subspan(hn::Lanes(d))) replace(values.data());
  std::array<double, 8> rest{};
  std::ranges::copy(values, rest.begin());
  replace(rest.data());
  std::copy_n(rest.begin(), values.size(), values.begin());
}

}  // namespace detection::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace detection {

HWY_EXPORT(softplus_in_place);

void softplus(std::span<double> values, double factor) {
  HWY_DYNAMIC_DISPATCH(softplus_in_place)(values, factor);
}

}  // namespace detection
#endif
