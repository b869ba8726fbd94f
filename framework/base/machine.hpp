// How a run uses the machine. None of it changes a figure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace matchbench {

struct Shard {
  std::uint32_t index = 0, count = 1;
};

struct Machine {
  unsigned threads = 1;
  std::uint64_t memory = 0;  ///< The budget in bytes, beyond mapped input.
  std::string cache;         ///< A folder, which need not exist yet.
  std::optional<Shard> shard;
  bool extract_only = false;  ///< The shard only extracts its share of the templates, before any is scored.
  bool retry_faults = false;  ///< Matchers try again what the cache says they crashed or hung on.
  bool report = true;         ///< Whether to gather what only the report shows.
  bool save_scores = false, save_embeddings = false;  ///< Whether the results get them as `exports`.
  std::uint32_t tile = 0;                             ///< The side of a tile; 0 leaves it to the engine.
};

}  // namespace matchbench
