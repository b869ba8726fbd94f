#include "matching/cached/forgetting.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <system_error>
#include <vector>

#include "matching/cached/catalogue.hpp"
#include "matching/cached/tiles.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

class Eraser {
 public:
  Eraser(const Cache& cache, const std::string& origin, const std::string& subject)
      : cache_(cache), owners_(owners_shelf(origin)), subject_(subject), subject_hash_(hash_bytes(subject)) {}

  /// Each step erases what the one before it needed to find its way, so they can all be repeated.
  Forgotten erase(const Samples& samples) {
    find_keys(samples);
    if (!done_.known) return done_;
    for_each_pack(
        [&](const Shelves& shelves, Hash, std::string_view pack) { find_templates(shelves, pack); });
    if (!templates_.empty()) {
      for (const auto& shelf : cache_.shelves_in("scores")) erase_scores({cache_, "", shelf});
    }
    cache_.erase("shards");  // Their counts hold the highest scores, and a merge can do without them.
    for_each_pack(
        [&](const Shelves& shelves, Hash name, std::string_view pack) { repack(shelves, name, pack); });
    for_each_entry(owners_, [&](Hash key, std::string_view entry) {
      Owners owners = Owners::from(entry);
      if (std::erase_if(owners.items, [&](const auto& item) { return item.subject == subject_hash_; }) == 0)
        return;
      cache_.keep(owners_, owners.bytes());
      cache_.erase(owners_, key);
    });
    return done_;
  }

 private:
  /// What is damaged or was left half written may hold anyone's bytes, so it is deleted on the way.
  template <class Visit>
  void for_each_entry(const std::string& shelf, const Visit& visit) const {
    cache_.erase_unfinished(shelf);
    for (const Hash key : cache_.keys(shelf)) {
      if (const auto entry = cache_.get(shelf, key)) {
        visit(key, *entry);
      } else {
        cache_.erase(shelf, key);
      }
    }
  }

  template <class Visit>
  void for_each_pack(const Visit& visit) const {
    for (const auto& shelf : cache_.shelves_in("templates")) {
      const Shelves shelves{cache_, shelf, ""};
      for_each_entry(shelf + "/packs", [&](Hash name, std::string_view pack) { visit(shelves, name, pack); });
    }
  }

  void find_keys(const Samples& samples) {
    for_each_entry(owners_, [&](Hash, std::string_view entry) {
      const Owners owners = Owners::from(entry);
      for (const auto& item : owners.items) {
        if (item.subject == subject_hash_) keys_.emplace(owners.shelf, item.key);
      }
    });
    done_.known = !keys_.empty();
    const bool recorded = done_.known || unrecorded_shelves(cache_).empty();
    for (std::uint32_t row = 0; row < samples.subjects.codes.size(); ++row) {
      if (samples.subjects[row] != subject_) continue;
      done_.known = true;
      if (samples.paths.empty() && samples.contents.empty()) continue;
      try {
        const SampleView view{content_of(samples, row)};
        for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE})
          keys_.emplace("", sample_key(view, role));
      } catch (const std::system_error&) {
        done_.untraced += recorded ? 0 : 1;
      }
    }
  }

  bool is_theirs(const Shelves& shelves, const PackItem& item) const {
    return keys_.contains({"", item.key}) || keys_.contains({shelves.templates, item.key});
  }
  bool is_theirs(Hash made) const { return templates_.contains(made); }

  void find_templates(const Shelves& shelves, std::string_view pack) {
    for (const PackItem& item : items_of(pack)) {
      if (!is_theirs(shelves, item) || item.outcome != Outcome::done) continue;
      // Release 0.1.0 filed scores under the hash of the content alone.
      const Hash content = hash_bytes(item.content);
      templates_.insert({content, template_hash(content, item.key)});
    }
  }

  void repack(const Shelves& shelves, Hash name, std::string_view pack) {
    std::vector<PackItem> items = items_of(pack);
    const auto erased = std::erase_if(items, [&](const PackItem& item) { return is_theirs(shelves, item); });
    if (erased == 0) return;
    shelves.put_pack(items);
    for (const char* part : {"/packs", "/index", "/faulty"}) cache_.erase(shelves.templates + part, name);
    done_.templates += erased;
  }

  /// A tile stays only if a layout shows that the person is not in it.
  void erase_scores(const Shelves& shelves) {
    std::set<Hash> clean;
    for_each_entry(shelves.scores + "/layouts", [&](Hash key, std::string_view entry) {
      const GridLayout before = GridLayout::from(entry);
      const GridLayout after = blank_grid(shelves, before, clean);
      if (after.bytes() == entry) return;
      cache_.keep(shelves.scores + "/layouts", after.bytes());
      cache_.erase(shelves.scores + "/layouts", key);
    });
    // Without the person, a list's later pairs move, so its tiles would not be found again anyway.
    for_each_entry(shelves.scores + "/lists", [&](Hash key, std::string_view entry) {
      const ListLayout list = ListLayout::from(entry);
      if (std::ranges::any_of(list.templates, [&](Hash made) { return is_theirs(made); }))
        return cache_.erase(shelves.scores + "/lists", key);
      clean.insert(list.tiles.begin(), list.tiles.end());
    });
    for (const auto& shelf : cache_.shelves_in(shelves.scores)) {
      if (shelf.size() != tile_shelf(shelves, {}).size()) continue;
      cache_.erase_unfinished(shelf);
      for (const Hash key : cache_.keys(shelf)) {
        if (clean.contains(key)) continue;
        cache_.erase(shelf, key);
        ++done_.tiles;
      }
    }
    for_each_entry(shelves.scores + "/vetted", [&](Hash key, std::string_view entry) {
      const auto named = [&](Hash made) {
        return entry.find(bytes_of(std::span(&made, 1))) != std::string_view::npos;
      };
      if (std::ranges::any_of(templates_, named)) cache_.erase(shelves.scores + "/vetted", key);
    });
  }

  /// Stores the grid's tiles as they would be had the person's templates failed, and adds their keys to
  /// `clean`.
  GridLayout blank_grid(const Shelves& shelves, const GridLayout& before, std::set<Hash>& clean) const {
    GridLayout after = before;
    for (auto* side : {&after.probes, &after.references})
      std::ranges::replace_if(
          *side, [&](Hash made) { return is_theirs(made); }, Hash{});
    const TileLayout tiling(before);
    for (std::size_t i = 0; i < tiling.count(); ++i) {
      const Tile tile = tiling.tile(i);
      const Hash old_key = tile_key(before, tile);
      const Hash new_key = *clean.insert(tile_key(after, tile)).first;
      const auto stored =
          old_key != new_key ? cache_.get(tile_shelf(shelves, old_key), old_key) : std::nullopt;
      if (!stored) continue;
      TileEntry entry = TileEntry::from(*stored);
      for (std::uint32_t place = 0; place < entry.scores.size(); ++place) {
        if (after.probes[tile.row + place / tile.columns] == Hash{} ||
            after.references[tile.column + place % tile.columns] == Hash{}) {
          entry.scores[place] = undefined;
          entry.failures.erase(place);
        }
      }
      cache_.put(tile_shelf(shelves, new_key), new_key, entry.bytes());
      mark_like(old_key, new_key);
    }
    return after;
  }

  /// So that `--retry-faults` finds the new tile if it would have found the old.
  void mark_like(Hash old_key, Hash new_key) const {
    for (const auto& shelf : cache_.shelves_in("templates")) {
      auto mark = cache_.get(shelf + "/faulty", old_key);
      if (!mark) continue;
      mark->back() = new_key.hex().front();
      cache_.put(shelf + "/faulty", new_key, *mark);
    }
  }

  const Cache& cache_;
  std::string owners_, subject_;
  Hash subject_hash_;
  std::set<std::pair<std::string, Hash>> keys_;  ///< Each with its `Owners::shelf`.
  std::set<Hash> templates_;
  Forgotten done_;
};

}  // namespace

Forgotten forget_subject(const Cache& cache, const Samples& samples, const std::string& origin,
                         const std::string& subject) {
  const auto sole_use = cache.use_alone();
  return Eraser(cache, origin, subject).erase(samples);
}

}  // namespace matchbench::matching
