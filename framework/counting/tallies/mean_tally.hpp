// The means, by cohort, of what a metric makes of each score.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <span>
#include <vector>

#include "model/metric.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/score_source.hpp"
#include "stats/exact_sum.hpp"
#include "store/packing.hpp"

namespace matchbench {

class MeanTally {
 public:
  MeanTally(const Cohorts& cohorts, const Metric& metric) : cohorts_(&cohorts), metric_(&metric) {}

  /// Adds a tile's non-mated pairs. From many threads at once.
  void add(const Tile& tile, const Block& block);
  void pack(Packer& packer) const { packer.array(non_mated_sums()); }
  void merge(Unpacker& packed);

  /// By cohort. Those of FMR matrices have none.
  std::vector<ExactSum> non_mated_sums() const;

 private:
  void add_run(Cell first, std::span<const double> terms, std::span<ExactSum> sums) const;
  std::span<ExactSum> own_sums();

  const Cohorts* cohorts_;
  const Metric* metric_;
  tbb::enumerable_thread_specific<std::vector<ExactSum>> sums_;
};

}  // namespace matchbench
