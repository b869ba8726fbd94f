// Matchers in C++. SPDX-License-Identifier: Apache-2.0
//
// A matcher is a class with a static `name`, one `extract` and one `compare`:
//
//   std::vector<T> extract(const mb::Sample&);   // Any contiguous range. Throw mb::Refusal for no template.
//   void extract(const mb::Sample&, mb::Output<std::byte>);   // Or write it in parts.
//
//   double compare(mb::Template probe, mb::Template reference);
//   void compare(mb::Templates probes, mb::Templates references, std::span<double> scores);   // Row by row.
//
// If its templates are embeddings, as floats, it leaves `compare` to the host, which is much faster:
//
//   static constexpr auto measure = "cosine";   // Or "dot" or "euclidean".
//
// It may also have:
//
//   static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE | ...;
//   void traits(mb_matcher_traits&) const;   // For what depends on options.
//   void extract_many(std::span<mb::Extraction>);   // A batch, as for a GPU. `extract` is still needed.
//   void compare_pairs(mb::Templates probes, mb::Templates references, std::span<double> scores);
//   void compare_above(mb::Templates probes, mb::Templates references, double floor, mb::Output<mb_hit>);
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "matchbench/plugin.hpp"

namespace mb {

using Sample = mb_sample;
using Extraction = mb_extraction;
using Template = mb_bytes;
using Templates = std::span<const Template>;

/// A template, or a sample's content, as an array.
template <class Item>
std::span<const Item> as(mb_bytes bytes) {
  return {static_cast<const Item*>(bytes.data), bytes.size / sizeof(Item)};
}

inline std::string_view as_text(mb_bytes bytes) { return {static_cast<const char*>(bytes.data), bytes.size}; }

/// Makes one sample of a batch a failure to enrol.
inline void refuse(Extraction& item, const std::string& reason) {
  item.status = detail::guarded(&item.message, [&] { throw Refusal(reason); });
}

/// Hands items to the host. Successive writes append.
template <class Item>
class Output {
 public:
  explicit Output(const mb_sink& sink) : sink_(sink) {}

  void add(const Item& item) const { sink_.write(sink_.context, &item, sizeof item); }
  /// Takes a contiguous range; of any plain type if `Item` is std::byte.
  template <class Range>
  void write(const Range& range) const {
    using Value = std::remove_cvref_t<decltype(*std::data(range))>;
    static_assert(std::is_trivially_copyable_v<Value>);
    static_assert(std::is_same_v<Item, Value> || std::is_same_v<Item, std::byte>);
    sink_.write(sink_.context, std::data(range), std::size(range) * sizeof(Value));
  }

 private:
  mb_sink sink_;
};

namespace detail {

template <class Matcher>
concept Extracts = requires {
  &Matcher::extract;
};

template <Extracts Matcher>
struct Binding<Matcher> {
  static Matcher& of(void* self) { return *static_cast<Matcher*>(self); }

  /// An older host's struct is smaller, so the class is given a whole one.
  static void traits([[maybe_unused]] void* self, mb_matcher_traits* found) {
    mb_matcher_traits whole{};
    const std::size_t size = std::min(found->size, sizeof whole);
    std::memcpy(&whole, found, size);
    if constexpr (requires { Matcher::measure; }) whole.measure = Matcher::measure;
    if constexpr (requires { &Matcher::traits; }) of(self).traits(whole);
    std::memcpy(found, &whole, size);
  }

  static mb_status extract_many(void* self, mb_extraction* items, std::size_t count, mb_message* message) {
    return guarded(message, [&] { of(self).extract_many(std::span(items, count)); });
  }

  static mb_status extract(void* self, const mb_sample* sample, const mb_sink* sink, mb_message* message) {
    return guarded(message, [&] {
      const Output<std::byte> out(*sink);
      if constexpr (requires { of(self).extract(*sample, out); }) {
        of(self).extract(*sample, out);
      } else {
        out.write(of(self).extract(*sample));
      }
    });
  }

  static mb_status compare(void* self, const mb_bytes* probes, std::size_t rows, const mb_bytes* references,
                           std::size_t columns, double* scores, mb_message* message) {
    return guarded(message, [&] {
      if constexpr (requires { of(self).compare(*probes, *references); }) {
        for (const Template probe : Templates(probes, rows)) {
          for (const Template reference : Templates(references, columns)) {
            *scores++ = of(self).compare(probe, reference);
          }
        }
      } else if constexpr (requires { Matcher::measure; }) {
        throw std::logic_error("this matcher leaves comparisons to a later release of matchbench");
      } else {
        of(self).compare(Templates(probes, rows), Templates(references, columns),
                         std::span(scores, rows * columns));
      }
    });
  }

  static mb_status compare_pairs(void* self, const mb_bytes* probes, const mb_bytes* references,
                                 std::size_t count, double* scores, mb_message* message) {
    return guarded(message, [&] {
      of(self).compare_pairs(Templates(probes, count), Templates(references, count),
                             std::span(scores, count));
    });
  }

  static mb_status compare_above(void* self, const mb_bytes* probes, std::size_t rows,
                                 const mb_bytes* references, std::size_t columns, double floor,
                                 const mb_sink* hits, mb_message* message) {
    return guarded(message, [&] {
      of(self).compare_above(Templates(probes, rows), Templates(references, columns), floor,
                             Output<mb_hit>(*hits));
    });
  }

  static constexpr std::uint32_t kind = MB_KIND_MATCHER;
  static constexpr mb_matcher calls = [] {
    mb_matcher table{sizeof(mb_matcher), traits, extract, compare, nullptr, nullptr, 0, nullptr};
    if constexpr (requires { &Matcher::extract_many; }) table.extract_many = extract_many;
    if constexpr (requires { &Matcher::compare_pairs; }) table.compare_pairs = compare_pairs;
    if constexpr (requires { &Matcher::compare_above; }) table.compare_above = compare_above;
    if constexpr (requires { Matcher::flags; }) table.flags = Matcher::flags;
    return table;
  }();
};

}  // namespace detail
}  // namespace mb
