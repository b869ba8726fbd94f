#pragma once

#include <span>

namespace detection {

/// Replaces each x by log(1 + exp(factor x)), which overflows for no x. NaN is taken for 0.
void softplus(std::span<double> values, double factor);

}  // namespace detection
