// Numbers texts, or tuples of texts, in order of first appearance.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/buffer.hpp"
#include "dataset/field.hpp"
#include "matchbench/rate.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

/// Keys come in batches, so that the cache misses of a large dictionary overlap, and a key that repeats
/// the one before it costs no look-up. Texts hold no zero byte.
class Dictionary {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  explicit Dictionary(std::size_t fields = 1) : fields_(fields), packed_(batch * fields) { rehash(16); }
  /// Of texts that need not be distinct.
  explicit Dictionary(std::span<const std::string> texts);
  /// Looks keys up in `known` and adds none, so each thread may have a view of one dictionary.
  static Dictionary view_of(const Dictionary& known);

  std::size_t size() const { return starts_.size(); }
  std::string_view text(std::size_t code, std::size_t field = 0) const;
  /// The first field of each of these keys.
  std::vector<std::string> texts(std::span<const std::uint32_t> codes) const;
  /// One field of every key.
  Labels labels(std::size_t field) const;

  /// Writes the code of each of `count` keys, whose fields `get(key, field)` gives as text or as Field.
  template <class Get>
  void add(std::size_t count, const Get& get, std::uint32_t* codes) {
    for (std::size_t first = 0; first < count; first += batch) {
      const std::size_t keys = std::min(batch, count - first);
      if (fields_ == 1 && read_tags(first, keys, get) && find_tags({codes + first, keys})) continue;
      // One and two fields are so common that they earn unrolled loops.
      const std::size_t distinct = fields_ == 1   ? pack<1>(first, keys, get)
                                   : fields_ == 2 ? pack<2>(first, keys, get)
                                                  : pack<0>(first, keys, get);
      resolve(distinct, {codes + first, keys});
    }
  }
  std::vector<std::uint32_t> add(std::span<const std::string> texts);
  /// Likewise, but an unknown text is `absent`.
  std::vector<std::uint32_t> find(std::span<const std::string> texts) const;
  /// Makes room for so many keys in all.
  void reserve(std::size_t keys);

 private:
  /// A field is padded to whole blocks with at least one zero, so that no key is the start of another.
  using Block = std::array<std::uint64_t, 2>;
  /// A key's tag is its text if that is one field of at most `longest_tag` bytes, and otherwise a hash.
  static constexpr std::size_t longest_tag = 7;
  static constexpr std::uint64_t hashed = std::uint64_t{1} << 63U;
  struct Slot {
    std::uint64_t tag = hashed >> 1U;  ///< No key's.
    std::uint32_t code = absent, start = 0;
  };
  struct Pending {
    std::uint64_t tag;
    std::uint32_t index, start, blocks;
  };
  static constexpr std::size_t batch = 256;

  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  /// The last, partial block of a text.
  template <class Text>
  static Block tail(const char* data, std::size_t size) {
    static constexpr std::array<std::uint64_t, 4> window{UINT64_MAX, UINT64_MAX, 0, 0};
    Block block{};
    if constexpr (std::is_same_v<Text, Field>) {
      Block keep;
      std::memcpy(block.data(), data, sizeof block);
      std::memcpy(keep.data(), reinterpret_cast<const char*>(window.data()) + sizeof keep - size,
                  sizeof keep);
      return {block[0] & keep[0], block[1] & keep[1]};
    }
    // Two loads that overlap are much faster than a copy of any length.
    if (size >= 8)
      return {load<std::uint64_t>(data), load<std::uint64_t>(data + size - 8) >> 8U >> 8 * (15 - size)};
    if (size >= 4)
      return {load<std::uint32_t>(data) | load<std::uint32_t>(data + size - 4) << 8 * (size - 4), 0};
    for (std::size_t i = 0; i < size; ++i) block[0] |= load<std::uint8_t>(data + i) << 8 * i;
    return block;
  }

  static std::uint64_t mix(std::uint64_t hash, const Block& block) {
    const mb::Wide product = mb::Wide{block[0] ^ hash ^ 0xA0761D6478BD642F} * (block[1] ^ 0xE7037ED1A0B428DB);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }

  static std::size_t spread(std::uint64_t tag) { return (tag ^ tag >> 29U) * 0x9E3779B97F4A7C15 >> 32U; }

  static bool same(const Block* a, const Block* b, std::size_t blocks) {
    do {
      if ((((*a)[0] ^ (*b)[0]) | ((*a)[1] ^ (*b)[1])) != 0) return false;
    } while (++a, ++b, --blocks != 0);
    return true;
  }

  /// Fills `tags_` and gives true, if all these keys are short enough to be their own tags.
  template <class Get>
  bool read_tags(std::size_t first, std::size_t keys, const Get get) {
    for (std::size_t key = 0; key < keys; ++key) {
      const auto cell = get(first + key, 0);
      const std::string_view text = cell;
      if (text.size() > longest_tag) return false;
      tags_[key] = tail<std::decay_t<decltype(cell)>>(text.data(), text.size())[0];
    }
    return true;
  }
  /// False unless all of `tags_` are known.
  bool find_tags(std::span<std::uint32_t> codes) const;

  /// `out`, in a buffer that has room for `blocks` more, and beyond them for one for each field of a batch.
  Block* with_room(Block* out, std::size_t blocks) {
    const std::size_t used = out - packed_.data();
    const std::size_t needed = used + blocks + batch * fields_;
    if (needed > packed_.size()) packed_.resize(2 * needed);
    return packed_.data() + used;
  }

  /// Lays out the keys that differ from the one before, and gives their number.
  template <std::size_t known_fields, class Get>
  [[gnu::noinline]] std::size_t pack(std::size_t first, std::size_t keys, const Get get) {
    const std::size_t fields = known_fields == 0 ? fields_ : known_fields;
    const Slot* const slots = source().slots_.data();
    const std::size_t mask = source().slots_.size() - 1;
    Block* packed = packed_.data();
    Block* out = packed;
    Pending* pending = pending_.data();
    std::uint64_t tag_before = 0;
    for (std::size_t key = 0; key < keys; ++key) {
      const std::size_t start = out - packed;
      std::uint64_t hash = 0;
#pragma GCC unroll 2
      for (std::size_t field = 0; field < fields; ++field) {
        const auto cell = get(first + key, field);
        std::string_view rest = cell;
        if (rest.size() >= sizeof(Block)) {
          out = with_room(out, rest.size() / sizeof(Block));
          packed = packed_.data();
          for (; rest.size() >= sizeof(Block); rest.remove_prefix(sizeof(Block))) {
            std::memcpy(out, rest.data(), sizeof(Block));
            hash = mix(hash, *out++);
          }
        }
        const Block last = tail<std::decay_t<decltype(cell)>>(rest.data(), rest.size());
        *out++ = last;
        hash = mix(hash, last);
      }
      const std::size_t blocks = out - packed - start;
      const bool is_short = known_fields == 1 && blocks == 1 && packed[start][0] >> 8 * longest_tag == 0;
      const std::uint64_t tag = is_short ? packed[start][0] : hash | hashed;
      if (tag == tag_before && key != 0 && same(packed + start, packed + pending[-1].start, blocks)) {
        out -= blocks;
        continue;
      }
      tag_before = tag;
      __builtin_prefetch(slots + (spread(tag) & mask));
      __builtin_prefetch(slots + ((spread(tag) + 2) & mask));
      *pending++ = {tag, static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(start),
                    static_cast<std::uint32_t>(blocks)};
    }
    return pending - pending_.data();
  }

  const Dictionary& source() const { return viewed_ != nullptr ? *viewed_ : *this; }
  void resolve(std::size_t count, std::span<std::uint32_t> codes);
  void insert(Slot& slot, const Pending& key);
  void rehash(std::size_t slots);

  std::size_t fields_;
  const Dictionary* viewed_ = nullptr;
  Buffer<Slot> slots_;
  Buffer<Block> keys_;
  std::vector<std::uint32_t> starts_;
  Buffer<Block> packed_;
  std::array<Pending, batch + 1> pending_{};
  std::array<std::uint64_t, batch> tags_{};
};

/// `count` texts, which `get(row)` gives, as labels in order of first appearance.
template <class Get>
Labels labels_of(std::size_t count, const Get& get) {
  Dictionary dictionary;
  Labels labels{{}, std::vector<std::uint32_t>(count)};
  dictionary.add(
      count, [&](std::size_t row, std::size_t /*field*/) { return get(row); }, labels.codes.data());
  labels.names = dictionary.labels(0).names;
  return labels;
}

/// Replaces each code by its entry in `new_codes`.
void recode(std::span<std::uint32_t> codes, std::span<const std::uint32_t> new_codes);

}  // namespace matchbench
