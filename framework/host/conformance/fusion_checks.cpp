#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "host/conformance/conformance.hpp"
#include "host/matcher.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// Two systems' scores of the same pairs, a quarter of them mated.
struct MadeUpColumns {
  static constexpr std::size_t count = 200;
  std::array<std::vector<double>, 2> scores;
  std::vector<std::uint8_t> mated;

  MadeUpColumns() {
    mb::Random random(1);
    for (std::size_t pair = 0; pair < count; ++pair) {
      mated.push_back(pair % 4 == 0 ? 1 : 0);
      for (auto& column : scores)
        column.push_back(static_cast<double>(random.below(1000)) / 1000 + 0.5 * mated.back());
    }
    scores[0][7] = undefined;
  }

  template <class Call>
  void lend(const Instance& rule, std::size_t first, std::size_t pairs, bool labelled,
            const Call& call) const {
    const std::array starts{scores[0].data() + first, scores[1].data() + first};
    const std::array names{"first", "second"};
    // Every sample has the same scores against the background.
    const auto& calls = rule.calls<mb_fusion>();
    std::vector<double> summary(calls.summary_size);
    std::vector background{0.4, 0.2, 0.1};
    if (calls.summary_depth != nullptr)
      background.resize(std::min(background.size(), calls.summary_depth(rule.self())));
    mb_message message{};
    if (calls.summarize != nullptr)
      rule.check(calls.summarize(rule.self(), background.data(), background.size(), summary.data(), &message),
                 message);
    std::vector<std::vector<double>> numbers;
    std::vector<const double*> summaries;
    for (std::size_t i = 0; i < 4 * summary.size(); ++i)
      summaries.push_back(numbers.emplace_back(pairs, summary[i % summary.size()]).data());
    call(mb_columns{sizeof(mb_columns), starts.data(), names.data(), 2, pairs,
                    labelled ? mated.data() : nullptr, summaries.data()});
  }
};

std::string fitted_model(const PluginUse& use, const MadeUpColumns& columns, std::size_t pairs) {
  const Instance rule(use, 0);
  const auto& calls = rule.calls<mb_fusion>();
  std::string model;
  const mb_sink sink = sink_into(model);
  mb_message message{};
  columns.lend(
      rule, 0, pairs, (calls.flags & MB_FUSION_LEARNS_FROM_LABELS) != 0,
      [&](const mb_columns& lent) { rule.check(calls.fit(rule.self(), &lent, &sink, &message), message); });
  return model;
}

Instance loaded_rule(const PluginUse& use, const std::string& model) {
  Instance rule(use, 0);
  mb_message message{};
  rule.check(rule.calls<mb_fusion>().load(rule.self(), {model.data(), model.size()}, &message), message);
  return rule;
}

/// Applies `model` in a new instance, to `step` pairs a call, from the last to the first.
std::vector<double> fused_scores(const PluginUse& use, const std::string& model, const MadeUpColumns& columns,
                                 std::size_t step) {
  const Instance rule = loaded_rule(use, model);
  const auto& calls = rule.calls<mb_fusion>();
  mb_message message{};
  // A rule that adds to what it finds there gives itself away.
  std::vector<double> fused(MadeUpColumns::count, static_cast<double>(step));
  for (std::size_t end = fused.size(); end > 0; end -= step) {
    columns.lend(rule, end - step, step, false, [&](const mb_columns& lent) {
      rule.check(calls.apply(rule.self(), &lent, &fused[end - step], &message), message);
    });
  }
  return fused;
}

bool says_it_rises(const PluginUse& use, const std::string& model) {
  const Instance rule = loaded_rule(use, model);
  const auto rises = rule.calls<mb_fusion>().rises;
  return rises != nullptr && rises(rule.self()) != 0;
}

void require_rise(const PluginUse& use, const std::string& model, std::span<const double> fused) {
  for (const std::size_t input : {0, 1}) {
    MadeUpColumns raised;
    for (double& score : raised.scores.at(input)) score += 0.3;
    const auto after = fused_scores(use, model, raised, MadeUpColumns::count);
    Checklist::require(std::ranges::equal(after, fused, std::not_fn(std::less{})),
                       "a higher input gave a lower score, so screening would lose pairs; remove `rises`");
  }
}

}  // namespace

void check_fusion(const PluginUse& use, Checklist& list) {
  constexpr std::size_t all = MadeUpColumns::count;
  const MadeUpColumns columns;
  std::string model;
  std::vector<double> fused;
  if (!list.check("fits two systems", [&] { model = fitted_model(use, columns, all); })) return;
  const Stopwatch watch;
  if (!list.check("loads and applies its model", [&] { fused = fused_scores(use, model, columns, all); }))
    return;
  const double seconds = watch.seconds();
  list.check("repeats its model", [&] {
    Checklist::require(fitted_model(use, columns, all) == model, "a second fit gave other text");
  });
  list.check("fuses a block as its single pairs, in any order", [&] {
    Checklist::require(same_scores(fused_scores(use, model, columns, 1), fused),
                       "a fused score depends on other pairs, or on what its place held before");
  });
  if (says_it_rises(use, model))
    list.check("rises with its inputs, as it declares", [&] { require_rise(use, model, fused); });
  list.survives("no pairs to fit on", [&] { fitted_model(use, columns, 0); });
  list.survives("a corrupt model",
                [&] { fused_scores(use, model.substr(0, model.size() / 2) + "?", columns, all); });
  MadeUpColumns awkward;
  std::ranges::fill(awkward.scores[0], undefined);
  awkward.scores[1][0] = std::numeric_limits<double>::infinity();
  list.survives("fusing failed and infinite scores", [&] { fused_scores(use, model, awkward, all); });
  list.survives("fitting failed and infinite scores", [&] { fitted_model(use, awkward, all); });
  list.note(fmt::format("{:.3g} microseconds to load the model and fuse {} pairs", 1e6 * seconds, all));
}

}  // namespace matchbench
