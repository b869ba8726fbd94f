// Finding the few high scores of a block from 8-bit sketches, four times faster than scoring all of it.
#pragma once

#include "layout.hpp"

namespace embeddings {

/// Whether this processor has the AVX-512 VNNI instructions that `screen` needs.
bool can_screen();

/// Adds every pair accepted at `floor`, with its exact score.
void screen(const Layout& layout, mb::Templates probes, mb::Templates references, double floor,
            mb::Output<mb_hit> hits);

}  // namespace embeddings
