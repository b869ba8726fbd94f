// The arithmetic of embeddings, for each instruction set.
#pragma once

#include <span>

#include "layout.hpp"

namespace embeddings {

/// Fills `out`, of `layout.bytes()`, from `layout.dimensions` values, which it spoils. False if they hold
/// a NaN or an infinity, or are all zero.
bool make_template(const Layout& layout, std::span<double> values, std::byte* out);

double score_pair(const Layout& layout, mb::Template probe, mb::Template reference);
void score_block(const Layout& layout, mb::Templates probes, mb::Templates references, double* scores);

}  // namespace embeddings
