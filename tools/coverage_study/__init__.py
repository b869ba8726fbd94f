"""The parts of tools/coverage: populations whose truth is known, and the studies that are drawn from them."""
