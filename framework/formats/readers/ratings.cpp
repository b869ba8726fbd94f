// Rating scales.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/results/results.hpp"
#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/readers/lists.hpp"

namespace matchbench {
namespace {

bool same_rating(std::string_view a, std::string_view b) {
  return folded(a) == folded(b) ||
         read_number(a, DecimalMark::unknown).value == read_number(b, DecimalMark::unknown).value;
}

}  // namespace

RatingScale::RatingScale(const ScoresRequest& request) : request_(request) {
  bool numeric = true;
  for (const auto& rating : request.scale) {
    if (position(rating) != scores_.size())
      throw InputError(shown(rating) + " is on the scale twice", request.where);
    const Number number = read_number(rating, DecimalMark::point);
    numeric = numeric && number.status == Number::fine;
    scores_.push_back(number.value);
  }
  if (!numeric || !(std::ranges::is_sorted(scores_) || std::ranges::is_sorted(scores_, std::greater()))) {
    std::iota(scores_.begin(), scores_.end(), 1.0);
  }
}

std::optional<std::size_t> RatingScale::position(std::string_view rating) const {
  const auto found =
      std::ranges::find_if(request_.scale, [&](const auto& step) { return same_rating(step, rating); });
  return found == request_.scale.end() ? std::nullopt
                                       : std::optional<std::size_t>(found - request_.scale.begin());
}

double RatingScale::score(const std::string& rating, const std::function<Location()>& where) const {
  if (const auto step = position(rating)) return scores_[*step];
  const bool declared =
      std::ranges::any_of(request_.failure, [&](const auto& marker) { return same_rating(marker, rating); });
  if (declared || read_number(rating, DecimalMark::unknown).status == Number::missing) return undefined;
  throw InputError(fmt::format("rating {} is not on the scale {}", shown(rating), join(request_.scale, ", ")),
                   where(),
                   "correct it, add it to `scale`, or declare it with `failure` if it means no answer");
}

std::optional<double> RatingScale::decision_threshold() const {
  if (request_.same.empty()) return std::nullopt;
  std::set<std::size_t> steps;
  for (const auto& rating : request_.same) {
    const auto step = position(rating);
    if (!step)
      throw InputError(fmt::format("{} is in `same` but not on the scale", shown(rating)), request_.where,
                       suggestion(rating, request_.scale));
    steps.insert(*step);
  }
  const std::size_t first = *steps.begin();
  if (first == 0 || first + steps.size() != scores_.size()) {
    throw InputError(
        "`same` must be the last ratings of `scale`, and not all of them", request_.where,
        "write `scale` from surely different to surely same, as in `scale: [5, 4, 3, 2, 1], same: [1, 2]`");
  }
  return scores_[first];
}

}  // namespace matchbench
