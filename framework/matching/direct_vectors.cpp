#include "matching/direct_vectors.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "embeddings/source.hpp"
#include "host/worker.hpp"

namespace matchbench::matching {
namespace {

embeddings::Measure measure_named(std::string_view name) {
  if (name == "cosine") return embeddings::Measure::cosine;
  if (name == "dot") return embeddings::Measure::dot;
  if (name == "euclidean") return embeddings::Measure::euclidean;
  throw MatcherFailure("its measure is not cosine, dot or euclidean");
}

embeddings::Vectors lent_vectors(const mb_vectors& lent) {
  embeddings::Vectors vectors{lent.count, lent.dimensions, lent.wide != 0};
  vectors.read = [&lent](std::size_t row, double* values) { lent.read(lent.context, row, values); };
  if (lent.row != nullptr) vectors.stored = [&lent](std::size_t row) { return lent.row(lent.context, row); };
  return vectors;
}

embeddings::Vectors extracted_vectors(const TemplateTable& table, std::span<const std::uint32_t> rows) {
  const auto bytes = [&table](std::size_t row) {
    return table.at({MB_ROLE_REFERENCE, static_cast<std::uint32_t>(row)}).bytes;
  };
  const std::size_t size = rows.empty() ? sizeof(float) : bytes(rows[0]).size;
  if (size < sizeof(float) || std::ranges::any_of(rows, [&](auto row) { return bytes(row).size != size; }))
    throw MatcherFailure("its embeddings are empty, or differ in length");
  return {table.samples().count, size / sizeof(float), false,
          [=](std::size_t row, double* values) {
            std::copy_n(static_cast<const float*>(bytes(row).data), size / sizeof(float), values);
          },
          [=](std::size_t row) { return bytes(row).data; }};
}

/// Keeps alive the memory in which the rows may be.
struct HeldEmbeddings {
  HeldEmbeddings(const embeddings::Vectors& vectors, embeddings::Measure measure,
                 std::span<const std::uint32_t> needed)
      : rows(vectors, measure, needed) {}

  embeddings::Embeddings rows;
  std::shared_ptr<const Instance> matcher;
  std::shared_ptr<const TemplateTable> table;
};

}  // namespace

std::shared_ptr<const ScoreSource> vector_source(std::shared_ptr<const Instance> matcher,
                                                 const mb_matcher_traits& traits,
                                                 const std::shared_ptr<TemplateTable>& table,
                                                 std::span<const Slot> slots, const Pairs& pairs) {
  std::vector<std::uint32_t> rows;
  for (const Slot slot : slots) {
    if (traits.vectors != nullptr || table->at(slot).made()) rows.push_back(slot.row);
  }
  const Stopwatch watch;
  const auto vectors =
      traits.vectors != nullptr ? lent_vectors(*traits.vectors) : extracted_vectors(*table, rows);
  const auto held = std::make_shared<HeldEmbeddings>(vectors, measure_named(traits.measure), rows);
  held->matcher = std::move(matcher);
  held->table = table;
  const double seconds = watch.seconds() / static_cast<double>(std::max<std::size_t>(rows.size(), 1));
  const std::size_t bytes = vectors.dimensions * (vectors.wide ? sizeof(double) : sizeof(float));
  for (const auto row : rows) {
    const Slot slot{MB_ROLE_REFERENCE, row};
    if (!held->rows.usable(row)) {
      table->store(slot, Outcome::refused, "refused: the embedding is all zeros or is not finite", seconds);
    } else if (traits.vectors != nullptr) {
      table->at(slot) = {.tried = true, .bytes = {nullptr, bytes}, .seconds = seconds};
    }
  }
  return embeddings::source_of({held, &held->rows}, pairs, (traits.flags & MB_MATCHER_UNSCREENED) == 0);
}

}  // namespace matchbench::matching
