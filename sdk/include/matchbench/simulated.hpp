// Simulated faces, as `samples: {simulate: ...}` hands them to a matcher, and what an observer sees in
// them. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>

#include "matchbench/plugin.hpp"
#include "matchbench/random.hpp"

namespace mb::simulated {

using Features = std::array<float, 64>;

/// Adds seeded noise of standard deviation `amount` to each feature. The noise is uniform, which needs no
/// library function and so gives the same bits everywhere; sums over features are close to normal anyway.
inline void add_noise(Features& features, double amount, std::uint64_t seed) {
  Random random(seed);
  const double width = amount * std::sqrt(12.0);
  for (float& feature : features) feature += static_cast<float>(width * (random.uniform() - 0.5));
}

/// The start of a sample's content. The rest is a line for each label of the population's cohorts, such as
/// `race=caucasian`, behind `+` if the face has it and `-` if not.
struct Face {
  static constexpr std::uint64_t format = 0x31'4D'49'53'42'4DU;  // "MBSIM1"

  std::uint64_t mark = format;
  std::uint64_t seed = 0;
  double other_race_effect = 0;
  Features features{};
};

struct Observer {
  std::uint64_t seed = 0;
  double noise = 0;
  std::string familiar;  ///< The label of the faces it knows best; empty if it knows all equally.
};

/// A unit vector: the face plus the observer's own noise. On an unfamiliar face there is further noise,
/// which observers of one background share, so that fusing them does not average it away.
inline Features perceive(std::string_view content, const Observer& observer) {
  Face face{.mark = 0};
  if (content.size() >= sizeof face) std::memcpy(&face, content.data(), sizeof face);
  if (face.mark != Face::format) throw Refusal("this is not a sample made by `samples: {simulate: ...}`");
  add_noise(face.features, observer.noise, subseed(face.seed, observer.seed));
  if (!observer.familiar.empty()) {
    const std::string_view labels = content.substr(sizeof face);
    if (labels.find("\n-" + observer.familiar + '\n') != std::string_view::npos) {
      add_noise(face.features, face.other_race_effect, subseed(face.seed, observer.familiar));
    } else if (labels.find("\n+" + observer.familiar + '\n') == std::string_view::npos) {
      throw Refusal("`familiar` is `" + observer.familiar + "`, but no simulated cohort has that label");
    }
  }
  Features& seen = face.features;
  const float length = std::sqrt(std::inner_product(seen.begin(), seen.end(), seen.begin(), 0.0F));
  for (float& feature : seen) feature /= length;
  return seen;
}

/// The cosine, summed in the features' order.
inline float likeness(const Features& one, const Features& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0F);
}

}  // namespace mb::simulated
