#include "matching/cached/entries.hpp"

#include <algorithm>

#include "store/packing.hpp"

namespace matchbench::matching {

Hash sample_key(const SampleView& view, std::uint32_t role) {
  return Key().add(view.content).add(view.index).add(role).hash();
}

Hash template_hash(Hash content, Hash sample_key) { return Key().add(content).add(sample_key).hash(); }

std::string packed(const PackItem& item) {
  return Packer().value(item.key).value(item.outcome).value(item.seconds).text(item.content).take();
}

std::vector<PackItem> items_of(std::string_view pack) {
  std::vector<PackItem> items;
  for (Unpacker in(pack); !in.done();)
    items.push_back({in.value<Hash>(), in.value<Outcome>(), in.value<double>(), in.text()});
  return items;
}

TileEntry TileEntry::from(std::string_view bytes) {
  Unpacker in(bytes.substr(sizeof(Hash)));
  TileEntry entry{in.array<double>()};
  while (!in.done()) {
    const auto place = in.value<std::uint32_t>();
    entry.failures[place] = {in.value<Outcome>(), std::string(in.text())};
  }
  return entry;
}

Hash TileEntry::digest_in(std::string_view bytes) { return Unpacker(bytes).value<Hash>(); }

std::string TileEntry::bytes() const {
  Packer out;
  out.value(hash_bytes(bytes_of(scores))).array(scores);
  for (const auto& [place, reply] : failures) out.value(place).value(reply.outcome).text(reply.content);
  return out.take();
}

bool TileEntry::faulty() const {
  return std::ranges::any_of(failures,
                             [](const auto& item) { return item.second.outcome == Outcome::fault; });
}

GridLayout GridLayout::from(std::string_view bytes) {
  Unpacker in(bytes);
  return {in.value<bool>(), in.array<Hash>(), in.array<Hash>()};
}

std::string GridLayout::bytes() const {
  return Packer().value(one_set).array(probes).array(references).take();
}

ListLayout ListLayout::from(std::string_view bytes) {
  Unpacker in(bytes);
  return {in.array<Hash>(), in.array<Hash>()};
}

std::string ListLayout::bytes() const { return Packer().array(templates).array(tiles).take(); }

}  // namespace matchbench::matching
