#include "counting/group.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <utility>

namespace matchbench {
namespace {

class Combined : public ScoreSource {
 public:
  explicit Combined(std::vector<const ScoreSource*> inputs) : inputs_(std::move(inputs)) {}

  Block read(const Tile& /*tile*/, Scratch& /*scratch*/) const override { return {}; }
  void pick(std::span<const Cell> /*cells*/, std::span<double> /*scores*/) const override {}
  std::vector<const ScoreSource*> inputs() const override { return inputs_; }

 private:
  std::vector<const ScoreSource*> inputs_;
};

}  // namespace

TEST_CASE("systems are swept together only if they read some source in common") {
  const auto system = [](std::vector<const ScoreSource*> inputs) {
    return System{.source = std::make_shared<Combined>(std::move(inputs))};
  };
  const System face = system({});
  const System iris = system({});
  const System finger = system({});
  const System uncounted = system({face.source.get()});
  const System fused = system({uncounted.source.get(), finger.source.get()});
  const System unscored;
  auto sets = sharing_sets(std::vector{&face, &iris, &finger, &fused, &unscored});
  std::ranges::sort(sets);
  CHECK(sets == std::vector<std::vector<std::size_t>>{{0, 2, 3}, {1}, {4}});
}

}  // namespace matchbench
