// A group holds its sketches side by side, one 32-bit word of four digits from each in turn. They are
// cut into chunks, each of which has its own step and a length at which no sum of products can overflow.
#include "embeddings/sketch_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embeddings/sketch_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "embeddings/multipliers_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace matchbench::embeddings::HWY_NAMESPACE {

constexpr std::size_t digits = 4;
/// A chunk starts with a row of steps, and a row of what undoes the raising of the probes' digits.
constexpr std::size_t head_words = 2 * std::size_t{group_size};

inline std::size_t words_of(const Layout& layout) {
  constexpr std::size_t multiple = digits * partial_sums;
  return (layout.dimensions + multiple - 1) / multiple * partial_sums;
}

/// A rotation keeps all products. This one spreads an outlying dimension over many, where it would otherwise
/// set a coarse step.
void rotate(std::span<float> values) {
  const auto half_root = hn::Set(Floats(), std::numbers::sqrt2_v<float> / 2);
  for (std::size_t stride = partial_sums; stride < values.size(); stride *= 2) {
    for (std::size_t k = 0; k + stride < values.size(); k += lanes) {
      if ((k & stride) != 0) continue;
      const auto low = hn::Load(Floats(), &values[k]);
      const auto high = hn::Load(Floats(), &values[k + stride]);
      hn::Store(hn::Mul(hn::Add(low, high), half_root), Floats(), &values[k]);
      hn::Store(hn::Mul(hn::Sub(low, high), half_root), Floats(), &values[k + stride]);
    }
  }
}

/// Writes one sketch's part of a chunk, and adds to its squared length and squared error.
template <class Multiplier>
HWY_INLINE void sketch_chunk(std::span<const float> values, float least_step, std::uint32_t* chunk,
                             hn::Vec<Floats>& squares, hn::Vec<Floats>& errors) {
  const Floats d;
  auto sizes = hn::Zero(d);
  auto own_squares = hn::Zero(d);
  for (std::size_t k = 0; k < values.size(); k += lanes) {
    const auto some = hn::Load(d, &values[k]);
    sizes = hn::Max(sizes, hn::Abs(some));
    own_squares = hn::MulAdd(some, some, own_squares);
  }
  squares = hn::Add(squares, own_squares);
  // Rounding may lengthen the chunk by half a step in every dimension.
  const float room = Multiplier::longest - std::sqrt(static_cast<float>(values.size())) / 2 - 1;
  const float step = std::max({hn::GetLane(hn::MaxOfLanes(d, sizes)) / Multiplier::largest,
                               std::sqrt(hn::GetLane(hn::SumOfLanes(d, own_squares))) / room, least_step});
  chunk[0] = std::bit_cast<std::uint32_t>(step);
  std::uint32_t* out = chunk + head_words;
  for (std::size_t k = 0; k < values.size();) {
    auto words = hn::Zero(Words());
    for (std::size_t digit = 0; digit < digits; ++digit, k += lanes) {
      const auto some = hn::Load(d, &values[k]);
      const auto whole = hn::NearestInt(hn::Mul(some, hn::Set(d, 1 / step)));
      const auto error = hn::NegMulAdd(hn::ConvertTo(d, whole), hn::Set(d, step), some);
      errors = hn::MulAdd(error, error, errors);
      words = hn::Or(hn::ShiftRight<8>(words), hn::ShiftLeft<24>(hn::BitCast(Words(), whole)));
    }
    alignas(64) std::array<std::uint32_t, lanes> held;
    hn::Store(words, Words(), held.data());
    for (const auto word : held) *std::exchange(out, out + group_size) = word;
  }
}

/// Calls `visit(offset in a group, words of each sketch)` for each chunk.
template <class Multiplier, class Visit>
HWY_INLINE void for_each_chunk(std::size_t group_words, const Visit& visit) {
  for (std::size_t at = 0; at < group_words;) {
    const std::size_t words = std::min(Multiplier::chunk_words, (group_words - at - head_words) / group_size);
    visit(at, words);
    at += head_words + words * group_size;
  }
}

template <class Multiplier>
void sketch_one(const Layout& layout, Embedding embedding, std::size_t position, std::span<float> values,
                Sketches& sketches) {
  const bool failed = std::isnan(embedding.factor);
  const auto read = [&](const auto* stored) {
    const double factor = failed ? 0 : embedding.factor;
    for (std::size_t k = 0; k < layout.dimensions; ++k) values[k] = static_cast<float>(stored[k] * factor);
  };
  layout.wide ? read(static_cast<const double*>(embedding.values))
              : read(static_cast<const float*>(embedding.values));
  std::ranges::fill(values.subspan(layout.dimensions), 0);
  rotate(values);
  std::uint32_t* lane = &sketches.words[position / group_size * sketches.group_words + position % group_size];
  auto squares = hn::Zero(Floats());
  auto errors = hn::Zero(Floats());
  for_each_chunk<Multiplier>(sketches.group_words, [&](std::size_t at, std::size_t words) HWY_ATTR {
    // Rows are at least 1e-9 long, so this step is still fine, and its square is still a float.
    sketch_chunk<Multiplier>(values.first(words * digits), 1e-18F, lane + at, squares, errors);
    values = values.subspan(words * digits);
  });
  const float square = hn::GetLane(hn::SumOfLanes(Floats(), squares));
  constexpr float upwards = 1.001F;
  sketches.lengths[position] = std::sqrt(square) * upwards;
  sketches.errors[position] = std::sqrt(hn::GetLane(hn::SumOfLanes(Floats(), errors))) * upwards;
  const float offset = layout.measure == Measure::euclidean ? -square / 2 * (1 - 4 * sketches.rounding) : 0;
  sketches.offsets[position] = failed ? static_cast<float>(embedding.factor) : offset;
}

template <class Multiplier>
void fill_group(Multiplier /*tag*/, const Layout& layout, const Side& side, std::size_t group,
                Sketches& sketches) {
  std::uint32_t* start = &sketches.words[group * sketches.group_words];
  std::fill_n(start, sketches.group_words, 0);
  Buffer<float> values(words_of(layout) * digits);
  for (std::size_t i = group * group_size; i < std::min((group + 1) * group_size, side.size()); ++i)
    sketch_one<Multiplier>(layout, side[i], i, values, sketches);
  for_each_chunk<Multiplier>(sketches.group_words, [&](std::size_t at, std::size_t words) HWY_ATTR {
    for (std::size_t lane = 0; lane < group_size; lane += lanes) {
      const std::uint32_t* first = start + at + head_words + lane;
      typename Multiplier::Register sum{};
      for (std::size_t word = 0; word < words; ++word)
        Multiplier::add(sum, hn::Set(Words(), Multiplier::raise * 0x01010101U),
                        hn::Load(Words(), first + word * group_size));
      const hn::Repartition<typename Multiplier::Sum, Words> sums;
      hn::Store(hn::BitCast(Words(), hn::Neg(hn::BitCast(sums, Word{sum}))), Words(),
                start + at + group_size + lane);
    }
  });
}

/// As many sums as the registers hold.
constexpr std::size_t rows = lanes == group_size ? 8 : 4;
constexpr std::size_t vectors = lanes == group_size ? 3 : 2;

/// The bounds of a group of probes against one step of references.
struct alignas(64) Bounds : std::array<std::array<float, vectors * lanes>, group_size> {};

/// Adds a chunk's products for `rows` probes, from `first` on. `raised` has their words, and `steps` their
/// steps.
/// Inlined, GCC 12 keeps the sums in memory.
template <class Multiplier>
HWY_NOINLINE void add_chunk(const std::uint32_t* raised, const std::uint32_t* steps,
                            const std::uint32_t* references, std::size_t group_words, std::size_t words,
                            std::size_t first, Bounds& bounds) {
  const auto reference = [&](std::size_t vector, std::size_t at) HWY_ATTR {
    return hn::Load(
        Words(), references + vector * lanes / group_size * group_words + vector * lanes % group_size + at);
  };
  typename Multiplier::Register sums[rows * vectors];
#pragma GCC unroll 24
  for (std::size_t i = 0; i < rows * vectors; ++i) sums[i] = reference(i % vectors, group_size).raw;
  std::size_t at = head_words;
  do {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < rows * vectors; ++i)
      Multiplier::add(sums[i], hn::Set(Words(), raised[at + first + i / vectors]),
                      reference(i % vectors, at));
    at += group_size;
  } while (--words > 0);
#pragma GCC unroll 24
  for (std::size_t i = 0; i < rows * vectors; ++i) {
    float* total = &bounds[first + i / vectors][i % vectors * lanes];
    const auto product =
        hn::Mul(Multiplier::total(sums[i]), hn::BitCast(Floats(), reference(i % vectors, 0)));
    const auto step = hn::Set(Floats(), std::bit_cast<float>(steps[first + i / vectors]));
    hn::Store(hn::MulAdd(product, step, hn::Load(Floats(), total)), Floats(), total);
  }
}

/// What each of a group's probes adds to its bounds: `by_length` times the reference's length, `by_error`
/// times its error, and `offsets`.
struct Margins {
  std::array<float, group_size> by_length{}, by_error{}, offsets{};

  Margins(const Sketches& probes, std::size_t first) {
    for (std::size_t i = 0; i < group_size; ++i) {
      by_length[i] = probes.errors[first + i] + probes.rounding * probes.lengths[first + i];
      by_error[i] = probes.lengths[first + i] + probes.errors[first + i];
      offsets[i] = probes.offsets[first + i];
    }
  }

  /// Starts `bounds` with all but the products.
  HWY_INLINE void start(const Sketches& references, std::size_t column, Bounds& bounds) const {
    const Floats d;
    for (std::size_t j = 0; j < vectors * lanes; j += lanes) {
      const auto length = hn::LoadU(d, &references.lengths[column + j]);
      const auto error = hn::LoadU(d, &references.errors[column + j]);
      const auto offset = hn::LoadU(d, &references.offsets[column + j]);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < group_size; ++i) {
        const auto bound =
            hn::MulAdd(hn::Set(d, by_length[i]), length, hn::Add(offset, hn::Set(d, offsets[i])));
        hn::Store(hn::MulAdd(hn::Set(d, by_error[i]), error, bound), d, &bounds[i][j]);
      }
    }
  }
};

HWY_INLINE void add_reaching(const Bounds& bounds, Cell corner, const float* row_floors,
                             const float* column_floors, std::vector<Cell>& cells) {
  const Floats d;
  for (std::uint32_t i = 0; i < group_size; ++i) {
    const auto below = [&](std::size_t j) HWY_ATTR {
      return hn::Lt(hn::Load(d, &bounds[i][j]),
                    hn::Min(hn::Set(d, row_floors[i]), hn::LoadU(d, column_floors + j)));
    };
    auto all_below = below(0);
    for (std::size_t j = lanes; j < vectors * lanes; j += lanes) all_below = hn::And(all_below, below(j));
    if (hn::AllTrue(d, all_below)) continue;
    for (std::uint32_t j = 0; j < vectors * lanes; j += lanes) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::Not(below(j)), bits.data());
      for (auto passed = std::bit_cast<std::uint64_t>(bits); passed != 0; passed &= passed - 1)
        cells.push_back({corner.row + i, corner.column + j + std::countr_zero(passed)});
    }
  }
}

/// Calls `use(bounds, their first column in the tile)` for each step of references.
template <class Multiplier, class Use>
void multiply(Multiplier /*tag*/, const Sketches& probes, const Sketches& references, const Tile& tile,
              const Use& use) {
  const std::size_t size = probes.group_words;
  const std::uint32_t* group = &probes.words[tile.row / group_size * size];
  Buffer<std::uint32_t> raised(size);
  const hn::Repartition<std::decay_t<decltype(Multiplier::raise)>, Words> bytes;
  for (std::size_t at = 0; at < size; at += lanes) {
    const auto some = hn::BitCast(bytes, hn::Load(Words(), group + at));
    hn::Store(hn::BitCast(Words(), hn::Add(some, hn::Set(bytes, Multiplier::raise))), Words(), &raised[at]);
  }
  const Margins margins(probes, tile.row);
  Bounds bounds{};
  std::size_t fetched = 0;
  for (std::uint32_t j = 0; j < tile.columns; j += vectors * lanes) {
    // The next group is usually the next to be asked for.
    for (; fetched * tile.columns < (j + vectors * lanes) * size; fetched += group_size)
      __builtin_prefetch(group + size + fetched, 0, 2);
    const std::uint32_t* others = &references.words[(tile.column + j) / group_size * size];
    margins.start(references, tile.column + j, bounds);
    for_each_chunk<Multiplier>(size, [&](std::size_t at, std::size_t words) HWY_ATTR {
      for (std::size_t first = 0; first < group_size; first += rows)
        add_chunk<Multiplier>(&raised[at], group + at, others + at, size, words, first, bounds);
    });
    use(bounds, j);
  }
}

bool available() { return has_multiplier; }

Sketches blank(const Layout& layout, std::size_t count) {
  Sketches sketches;
  const std::size_t words = words_of(layout);
  with_multiplier([&]<class Multiplier>(Multiplier /*tag*/) {
    sketches.group_words = words * group_size + ((words - 1) / Multiplier::chunk_words + 1) * head_words;
  });
  const std::size_t padded = (count + group_size - 1) / group_size * group_size + widest_step;
  sketches.words.resize(padded / group_size * sketches.group_words);
  for (auto* column : {&sketches.lengths, &sketches.errors, &sketches.offsets}) column->resize(padded);
  // A rounding for each term of a partial sum and each partial sum, two for a chunk, and many for a rotation.
  sketches.rounding = 0x1p-24F * (static_cast<float>(layout.dimensions) / 8 + 160);
  return sketches;
}

void filled(const Layout& layout, const Side& side, std::size_t group, Sketches& sketches) {
  with_multiplier([&](auto multiplier) { fill_group(multiplier, layout, side, group, sketches); });
}

void reaching(const Sketches& probes, const Sketches& references, const Tile& tile, const float* row_floors,
              const float* column_floors, std::vector<Cell>& cells) {
  const auto add = [&](const Bounds& bounds, std::uint32_t first) HWY_ATTR {
    add_reaching(bounds, {tile.row, tile.column + first}, row_floors, column_floors + first, cells);
  };
  with_multiplier([&](auto multiplier) { multiply(multiplier, probes, references, tile, add); });
}

void written(const Sketches& probes, const Sketches& references, const Tile& tile, float* out,
             std::size_t stride) {
  const auto write = [&](const Bounds& bounds, std::uint32_t first) HWY_ATTR {
    for (std::size_t row = 0; row < group_size; ++row)
      std::ranges::copy(bounds[row], out + row * stride + first);
  };
  with_multiplier([&](auto multiplier) { multiply(multiplier, probes, references, tile, write); });
}

}  // namespace matchbench::embeddings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench::embeddings {

HWY_EXPORT(available);
HWY_EXPORT(blank);
HWY_EXPORT(filled);
HWY_EXPORT(reaching);
HWY_EXPORT(written);

bool can_sketch() { return HWY_DYNAMIC_DISPATCH(available)(); }

Sketches blank_sketches(const Layout& layout, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(blank)(layout, count);
}

void sketch_group(const Layout& layout, const Side& side, std::size_t group, Sketches& sketches) {
  HWY_DYNAMIC_DISPATCH(filled)(layout, side, group, sketches);
}

void find_reaching(const Sketches& probes, const Sketches& references, const Tile& tile,
                   const float* row_floors, const float* column_floors, std::vector<Cell>& cells) {
  HWY_DYNAMIC_DISPATCH(reaching)(probes, references, tile, row_floors, column_floors, cells);
}

void write_bounds(const Sketches& probes, const Sketches& references, const Tile& tile, float* bounds,
                  std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(written)(probes, references, tile, bounds, stride);
}

}  // namespace matchbench::embeddings
#endif
