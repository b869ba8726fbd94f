#include "formats/dictionary.hpp"

#include <new>

namespace matchbench {

std::string_view Dictionary::text(std::size_t code, std::size_t field) const {
  const Block* block = &keys_[starts_[code]];
  while (true) {
    const std::string_view found(reinterpret_cast<const char*>(block));
    if (field-- == 0) return found;
    block += found.size() / sizeof(Block) + 1;
  }
}

Labels Dictionary::labels(std::size_t field) const {
  // Whole blocks are readable, as a Field promises.
  return labels_of(size(), [&](std::size_t code) {
    const std::string_view found = text(code, field);
    return Field{found.data(), found.size()};
  });
}

std::vector<std::uint32_t> Dictionary::encode(std::span<const std::string> texts, bool adding) {
  std::vector<std::uint32_t> codes(texts.size());
  encode(
      texts.size(), [&](std::size_t i, std::size_t /*field*/) { return std::string_view(texts[i]); },
      codes.data(), adding);
  return codes;
}

void Dictionary::resolve(std::size_t count, std::span<std::uint32_t> codes, bool adding) {
  while (adding && 2 * (size() + count) > slots_.size()) rehash(slots_.size() * (size() < 65'536 ? 4 : 2));
  const std::span<const Pending> pending(pending_.data(), count);
  Slot* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  std::array<std::size_t, batch> places;
  for (const Pending& key : pending) __builtin_prefetch(&slots[key.hash & mask]);
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t place = pending[i].hash & mask;
    while (slots[place].hash != pending[i].hash && slots[place].code != absent) place = (place + 1) & mask;
    __builtin_prefetch(keys_.data() + slots[place].start);
    places[i] = place;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Pending& key = pending[i];
    const Block* blocks = &packed_[key.start];
    Slot* slot = &slots[places[i]];
    while (slot->code != absent &&
           (slot->hash != key.hash || !same(blocks, &keys_[slot->start], key.blocks))) {
      slot = &slots[(slot - slots + 1) & mask];
    }
    if (slot->code == absent && adding) {
      if (keys_.size() + key.blocks >= absent) throw std::bad_alloc();
      *slot = {key.hash, static_cast<std::uint32_t>(size()), static_cast<std::uint32_t>(keys_.size())};
      starts_.push_back(slot->start);
      keys_.insert(keys_.end(), blocks, blocks + key.blocks);
    }
    const std::uint32_t code = slot->code;
    const std::size_t end = i + 1 < count ? pending[i + 1].index : codes.size();
    for (std::size_t row = key.index; row < end; ++row) codes[row] = code;
  }
}

void Dictionary::rehash(std::size_t slots) {
  Buffer<Slot> larger(slots, Slot{0, absent, 0});
  for (const Slot& slot : slots_) {
    if (slot.code == absent) continue;
    std::size_t place = slot.hash & (slots - 1);
    while (larger[place].code != absent) place = (place + 1) & (slots - 1);
    larger[place] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace matchbench
