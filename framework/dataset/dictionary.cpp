#include "dataset/dictionary.hpp"

#include "base/parallel.hpp"

#include <bit>
#include <new>
#include <numeric>
#include <ranges>

namespace matchbench {

Dictionary::Dictionary(std::span<const std::string> texts) : Dictionary() {
  reserve(texts.size());
  add(texts);
}

Dictionary Dictionary::view_of(const Dictionary& known) {
  Dictionary view(known.fields_);
  view.viewed_ = &known;
  return view;
}

std::string_view Dictionary::text(std::size_t code, std::size_t field) const {
  const Block* block = &keys_[starts_[code]];
  while (true) {
    const std::string_view found(reinterpret_cast<const char*>(block));
    if (field-- == 0) return found;
    block += found.size() / sizeof(Block) + 1;
  }
}

std::vector<std::string> Dictionary::texts(std::span<const std::uint32_t> codes) const {
  constexpr std::size_t ahead = 16;
  auto found = large_vector<std::string>(codes.size());
  for_each_range(codes.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (i + 2 * ahead < end) __builtin_prefetch(&starts_[codes[i + 2 * ahead]]);
      if (i + ahead < end) __builtin_prefetch(&keys_[starts_[codes[i + ahead]]]);
      found[i] = std::string(text(codes[i]));
    }
  });
  return found;
}

Labels Dictionary::labels(std::size_t field) const {
  if (fields_ == 1) {
    Labels distinct{{}, std::vector<std::uint32_t>(size())};
    std::iota(distinct.codes.begin(), distinct.codes.end(), 0);
    distinct.names = texts(distinct.codes);
    return distinct;
  }
  // Whole blocks are readable, as a Field promises.
  return labels_of(size(), [&](std::size_t code) {
    const std::string_view found = text(code, field);
    return Field{found.data(), found.size()};
  });
}

void Dictionary::reserve(std::size_t keys) {
  if (2 * keys > slots_.size()) rehash(std::bit_ceil(2 * keys));
}

std::vector<std::uint32_t> Dictionary::add(std::span<const std::string> texts) {
  std::vector<std::uint32_t> codes(texts.size());
  add(
      texts.size(), [texts](std::size_t i, std::size_t /*field*/) { return std::string_view(texts[i]); },
      codes.data());
  return codes;
}

std::vector<std::uint32_t> Dictionary::find(std::span<const std::string> texts) const {
  std::vector<std::uint32_t> codes(texts.size());
  for_each_range(texts.size(), [&](std::size_t begin, std::size_t end) {
    std::ranges::copy(view_of(*this).add(texts.subspan(begin, end - begin)), &codes[begin]);
  });
  return codes;
}

bool Dictionary::find_tags(std::span<std::uint32_t> codes) const {
  constexpr std::size_t cached_slots = 1U << 12U;
  const Slot* const slots = source().slots_.data();
  const std::size_t mask = source().slots_.size() - 1;
  // A sorted column, or one of truth, mostly has one text for a whole batch.
  const std::size_t count =
      std::equal(&tags_[1], tags_.data() + codes.size(), tags_.data()) ? 1 : codes.size();
  for (std::size_t i = 0; mask >= cached_slots && i < count; ++i)
    __builtin_prefetch(slots + (spread(tags_[i]) & mask));
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t tag = tags_[i];
    std::size_t place = spread(tag) & mask;
    // The first step needs no branch, which could not be predicted.
    place = (place + static_cast<std::size_t>(slots[place].tag != tag)) & mask;
    for (; slots[place].tag != tag; place = (place + 1) & mask) {
      if (slots[place].code == absent) return false;
    }
    codes[i] = slots[place].code;
  }
  std::ranges::fill(codes.subspan(count), std::uint32_t{codes[0]});
  return true;
}

void Dictionary::resolve(std::size_t count, std::span<std::uint32_t> codes) {
  const bool adding = viewed_ == nullptr;
  // A key is fetched this many keys before it is compared; its slot was fetched while it was packed.
  constexpr std::size_t ahead = 24;
  while (adding && 2 * (size() + count) > slots_.size()) rehash(slots_.size() * (size() < 65'536 ? 4 : 2));
  const Slot* const slots = source().slots_.data();
  const std::size_t mask = source().slots_.size() - 1;
  const Block* const packed = packed_.data();
  const Block* keys = source().keys_.data();
  std::array<std::size_t, batch> places;
  const auto fetch = [&](std::size_t i) {
    std::size_t place = spread(pending_[i].tag) & mask;
    // Three steps with no branch, which could not be predicted, reach nearly every key.
    for (int step = 0; step < 3; ++step) {
      const auto other = static_cast<std::size_t>(slots[place].tag != pending_[i].tag);
      place = (place + (other & static_cast<std::size_t>(slots[place].code != absent))) & mask;
    }
    __builtin_prefetch(keys + slots[place].start);
    places[i] = place;
  };
  for (std::size_t i = 0; i < std::min(ahead, count); ++i) fetch(i);
  pending_[count].index = static_cast<std::uint32_t>(codes.size());
  for (std::size_t i = 0; i < count; ++i) {
    if (i + ahead < count) fetch(i + ahead);
    const Pending key = pending_[i];
    std::size_t place = places[i];
    while (slots[place].code != absent &&
           (slots[place].tag != key.tag ||
            (key.tag >= hashed && !same(packed + key.start, keys + slots[place].start, key.blocks)))) {
      place = (place + 1) & mask;
    }
    if (slots[place].code == absent && adding) {
      insert(slots_[place], key);
      keys = keys_.data();
    }
    const std::uint32_t code = slots[place].code;
    for (std::size_t row = key.index, end = pending_[i + 1].index; row < end; ++row) codes[row] = code;
  }
}

void Dictionary::insert(Slot& slot, const Pending& key) {
  if (keys_.size() + key.blocks >= absent) throw std::bad_alloc();
  // Fresh pages are dear, and room that is never written costs nothing.
  if (keys_.size() + key.blocks > keys_.capacity())
    keys_.reserve((keys_.size() + key.blocks) * (keys_.size() < 1U << 21U ? 8 : 2));
  slot = {key.tag, static_cast<std::uint32_t>(size()), static_cast<std::uint32_t>(keys_.size())};
  starts_.push_back(slot.start);
  keys_.insert(keys_.end(), &packed_[key.start], packed_.data() + key.start + key.blocks);
}

void Dictionary::rehash(std::size_t slots) {
  Buffer<Slot> larger(slots);
  for (const Slot& slot : slots_) {
    if (slot.code == absent) continue;
    std::size_t place = spread(slot.tag) & (slots - 1);
    while (larger[place].code != absent) place = (place + 1) & (slots - 1);
    larger[place] = slot;
  }
  slots_ = std::move(larger);
}

void recode(std::span<std::uint32_t> codes, std::span<const std::uint32_t> new_codes) {
  if (std::ranges::equal(new_codes, std::views::iota(std::size_t{0}, new_codes.size()))) return;
  for_each_range(codes.size(), [&](std::size_t begin, std::size_t end) {
    for (auto& code : codes.subspan(begin, end - begin)) code = new_codes[code];
  });
}

}  // namespace matchbench
