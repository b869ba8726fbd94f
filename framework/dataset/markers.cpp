#include "dataset/markers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "dataset/notes.hpp"

namespace matchbench {

namespace {

bool is_whole(double score) { return score == std::round(score); }

bool is_conventional(double score) {
  constexpr auto markers = std::to_array<double>({-1, -9, -99, -999, -9999, -99'999, 999, 9999});
  return std::ranges::count(markers, score) != 0;
}

/// A scale with fewer values may be one of ratings or of counts, on which any value may stand apart.
constexpr std::size_t fine_scale = 20;

/// The distinct finite scores at one end, from the outermost, and the score at the other end.
struct Outermost {
  std::vector<double> values;
  double far_end;

  Outermost(std::span<const double> scores, bool highest) {
    const double sign = highest ? -1 : 1;
    std::set<double> least;
    double most = -std::numeric_limits<double>::infinity();
    for (const double score : scores) {
      if (!std::isfinite(score)) continue;
      most = std::max(most, sign * score);
      if (least.size() == fine_scale && sign * score >= *least.rbegin()) continue;
      least.insert(sign * score);
      if (least.size() > fine_scale) least.erase(*least.rbegin());
    }
    for (const double value : least) values.push_back(sign * value + 0.0);
    far_end = sign * most;
  }

  double gap() const { return std::abs(values[0] - values[1]); }
};

/// Whether the lowest values are a few whole numbers below a scale that starts at zero, as distances do.
bool starts_below_its_scale(const std::vector<double>& lowest) {
  constexpr std::size_t most_markers = 3;
  const auto scale = std::ranges::lower_bound(lowest, 0.0);
  const std::span negative(lowest.begin(), scale);
  if (negative.size() == 1 && is_conventional(negative[0])) return true;
  if (negative.empty() || negative.size() > most_markers || lowest.size() < fine_scale) return false;
  return std::ranges::all_of(negative, is_whole) &&
         (negative.size() == 1 || !std::ranges::all_of(lowest, is_whole));
}

}  // namespace

bool may_be_marker(double score) { return is_conventional(score) || (score < 0 && is_whole(score)); }

std::optional<double> stray_marker(std::span<const double> scores, bool highest) {
  const Outermost end(scores, highest);
  if (end.values.size() < 3) return std::nullopt;
  // A cosine may reach -1, and a scale may end at 999, but then other scores come close.
  const bool outside =
      is_conventional(end.values[0]) && end.gap() > std::abs(end.values[1] - end.far_end) / 4;
  return outside || (!highest && starts_below_its_scale(end.values)) ? std::optional(end.values[0])
                                                                     : std::nullopt;
}

std::optional<double> shared_marker(std::span<const double> scores, std::span<const double> non_mated,
                                    bool highest) {
  const Outermost end(scores, highest);
  if (end.values.size() < fine_scale) return std::nullopt;
  // Huge scores stay scores, as infinite ones do.
  constexpr double huge = 1e6;
  const double best = end.values[0];
  // Where a scale saturates, the next scores crowd towards its end.
  const bool lone = end.gap() > std::abs(end.values[1] - end.values[5]);
  // Real sets have a few copies of one image under two names.
  const auto sharing = std::ranges::count(non_mated, best);
  const bool common = sharing >= 3 && 200 * sharing >= std::ssize(non_mated);
  return is_whole(best) && std::abs(best) < huge && lone && common ? std::optional(best) : std::nullopt;
}

InputError marker_error(const std::string& system, const std::vector<double>& markers, std::string_view harm,
                        const Location& where) {
  std::vector<std::string> texts;
  for (const double marker : markers) texts.push_back(fmt::format("{}", marker));
  return InputError(
      fmt::format("`{}` has scores of {}, which lie outside all its others and {}", system,
                  join(texts, " and "), harm),
      where,
      fmt::format(
          "if that marks a failed comparison, state {}; if it is a score, `failure: []` (`--no-failure`)",
          repeated_setting("failure", texts)));
}

}  // namespace matchbench
