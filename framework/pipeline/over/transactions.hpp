// One decision for each transaction and reference.
#pragma once

#include <string>

#include "experiment/experiment.hpp"
#include "pipeline/over/merging.hpp"

namespace matchbench {

/// Merges each transaction's allowed attempts against each reference. A transaction has the labels of its
/// first attempt, and belongs to one subject: different subjects may number theirs alike.
Merging transactions_of(const Pairs& pairs, const TransactionSpec& spec, const std::string& system);

}  // namespace matchbench
