#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/aligned_store.hpp"
#include "host/conformance/conformance.hpp"
#include "host/worker.hpp"
#include "matchbench/random.hpp"
#include "store/packing.hpp"

namespace matchbench {
namespace {

constexpr std::size_t made_up_sample_count = 6;

/// Noise as PGM images, each with a brightness of its own.
std::vector<std::string> made_up_samples() {
  mb::Random random(1);
  std::vector<std::string> images(made_up_sample_count, "P5\n128 128\n255\n");
  for (std::size_t i = 0; i < images.size(); ++i) {
    for (int pixel = 0; pixel < 128 * 128; ++pixel)
      images[i] += static_cast<char>(20 * i + random.below(128));
  }
  return images;
}

bool nearly_equal(std::string_view first, std::string_view second) {
  const auto a = unpack_array<float>(first);
  const auto b = unpack_array<float>(second);
  float largest = 0;
  for (const float value : a) largest = std::max(largest, std::abs(value));
  return std::ranges::equal(a, b, [&](float x, float y) { return std::abs(x - y) <= 1e-3F * largest; });
}

class MatcherChecks {
 public:
  MatcherChecks(PluginUse use, std::vector<std::string> samples, const MatcherFacts& facts)
      : use_(std::move(use)),
        samples_(std::move(samples)),
        flags_(facts.flags),
        batches_(facts.batch != 1),
        embeds_(!facts.measure.empty()) {
    if (has(MB_MATCHER_BY_INDEX)) {
      samples_.assign(std::min<std::size_t>(facts.sample_count, made_up_sample_count), "");
    }
  }

  void run(Checklist& list) {
    if (!has(MB_MATCHER_BY_INDEX)) {
      list.survives("an empty sample", [&] { extract(*new_runner(), "", 0, MB_ROLE_PROBE); });
      list.survives("corrupt samples", [&] { try_corrupt_samples(); });
    }
    if (!list.check("makes templates", [&] { make_templates(); })) return;
    list.check("repeats its templates", [&] { require_same_templates(*runner_, false); });
    list.check("makes the same templates in another order",
               [&] { require_same_templates(*new_runner(), true); });
    if (batches_) list.check("makes the same templates in a batch", [&] { check_batch(); });
    list.note(fmt::format("medians: {:.3g} ms a template of {} bytes", 1e3 * median(extract_seconds_),
                          median(sizes_)));
    if (embeds_) {
      list.check("makes embeddings of one length", [&] { check_embeddings(); });
    } else {
      check_comparisons(list);
    }
  }

 private:
  void check_comparisons(Checklist& list) {
    if (!list.check("scores single pairs", [&] { score_singles(); })) return;
    list.check("repeats its scores", [&] { require_same_singles(*runner_, false); });
    list.check("gives the same scores in another order", [&] { require_same_singles(*new_runner(), true); });
    list.check("scores a block as its single pairs", [&] { check_block(); });
    list.check("scores a list as its single pairs", [&] { check_list(); });
    list.check("declares which way its scores run", [&] { check_direction(); });
    if (list.failed() == 0 && has(MB_MATCHER_CHEAP)) check_screening(list);
    list.note(fmt::format("median: {:.3g} microseconds a comparison", 1e6 * median(compare_seconds_)));
  }

  bool has(std::uint32_t flag) const { return (flags_ & flag) != 0; }
  std::size_t count() const { return kept_.size(); }
  double sign() const { return has(MB_MATCHER_DISTANCE) ? -1 : 1; }

  static double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }

  std::unique_ptr<MatcherRunner> new_runner() const {
    auto runner = worker_runner(use_, 0, {});
    runner->hold(templates_);
    return runner;
  }

  Reply extract(MatcherRunner& runner, std::string_view content, std::size_t index,
                std::uint32_t role) const {
    Reply reply = runner.extract({content, has(MB_MATCHER_BY_INDEX) ? index : 0, role});
    Checklist::require(reply.outcome != Outcome::fault, reply.content);
    return reply;
  }

  /// NaN for a refusal.
  std::vector<double> compare(MatcherRunner& runner, const CompareCall& call) {
    const Reply reply = runner.compare(call);
    Checklist::require(reply.outcome != Outcome::fault, reply.content);
    if (call.size() == 1) compare_seconds_.push_back(reply.seconds);
    if (reply.outcome == Outcome::refused) return std::vector<double>(call.size(), undefined);
    return unpack_array<double>(reply.content);
  }

  void try_corrupt_samples() const {
    const auto runner = new_runner();
    const std::string& whole = samples_.front();
    std::string noise = whole;
    mb::Random random(2);
    for (char& byte : noise) byte = static_cast<char>(random.below(256));
    const std::size_t half = whole.size() / 2;
    for (const std::string& corrupt : {noise, whole.substr(0, 1), whole.substr(0, 12), whole.substr(0, half),
                                       whole.substr(0, half) + noise.substr(half)}) {
      extract(*runner, corrupt, 0, MB_ROLE_PROBE);
    }
  }

  /// Sample `kept_[i]` has its reference template at 2i and its probe template at 2i + 1.
  void make_templates() {
    runner_ = new_runner();
    std::string refusal;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const Reply reference = extract(*runner_, samples_[i], i, MB_ROLE_REFERENCE);
      const Reply probe = extract(*runner_, samples_[i], i, MB_ROLE_PROBE);
      if (reference.outcome != Outcome::done || probe.outcome != Outcome::done) {
        refusal = " (" + (reference.outcome != Outcome::done ? reference : probe).content + ")";
        continue;
      }
      Checklist::require(!has(MB_MATCHER_ONE_TEMPLATE) || probe.content == reference.content,
                         "it declares MB_MATCHER_ONE_TEMPLATE, but one sample gave two templates");
      kept_.push_back(i);
      references_.push_back(static_cast<std::uint32_t>(templates_.size()));
      probes_.push_back(references_.back() + 1);
      templates_.insert(templates_.end(), {store_.keep(reference.content), store_.keep(probe.content)});
      extract_seconds_.push_back(probe.seconds);
      sizes_.push_back(static_cast<double>(probe.content.size()));
    }
    if (count() < 2)
      throw Checklist::Skipped("name two or more files that it accepts with --sample" + refusal);
    runner_->hold(templates_);
  }

  void require_same_templates(MatcherRunner& runner, bool backwards) const {
    for (std::size_t step = 0; step < templates_.size(); ++step) {
      const std::size_t i = backwards ? templates_.size() - 1 - step : step;
      const Reply again = extract(runner, samples_[kept_[i / 2]], kept_[i / 2], i % 2);
      Checklist::require(
          again.content == view_of(templates_[i]),
          fmt::format("sample {} gave other bytes; is any padding left unset?", kept_[i / 2] + 1));
    }
  }

  /// Numerical libraries sum in another order in a batch, so an embedding may differ in its last bits.
  void check_batch() const {
    std::vector<SampleCall> batch;
    for (const std::size_t i : kept_) batch.push_back({samples_[i], has(MB_MATCHER_BY_INDEX) ? i : 0});
    const std::vector<Reply> replies = new_runner()->extract_many(batch);
    Checklist::require(!replies.empty(), "it failed on samples together that it accepts alone");
    for (std::size_t i = 0; i < replies.size(); ++i) {
      const std::string_view alone = view_of(templates_[2 * i]);
      Checklist::require(replies[i].content == alone || (embeds_ && nearly_equal(replies[i].content, alone)),
                         fmt::format("sample {} gave another template than it does alone", kept_[i] + 1));
    }
  }

  void check_embeddings() const {
    for (const mb_bytes made : templates_) {
      Checklist::require(made.size == templates_[0].size && made.size % sizeof(float) == 0 && made.size > 0,
                         fmt::format("templates have {} and {} bytes", templates_[0].size, made.size));
    }
  }

  std::vector<double> singles(MatcherRunner& runner, bool backwards) {
    std::vector<double> scores(count() * count());
    for (std::size_t step = 0; step < scores.size(); ++step) {
      const std::size_t i = backwards ? scores.size() - 1 - step : step;
      scores[i] = compare(runner, {{&probes_[i / count()], 1}, {&references_[i % count()], 1}})[0];
    }
    return scores;
  }

  void score_singles() {
    singles_ = singles(*runner_, false);
    Checklist::require(!std::ranges::all_of(singles_, [](double score) { return std::isnan(score); }),
                       "every comparison was refused or gave NaN");
  }

  void require_same_singles(MatcherRunner& runner, bool backwards) {
    Checklist::require(same_scores(singles(runner, backwards), singles_), "a pair gave another score");
  }

  void require_as_singles(const CompareCall& call) {
    const auto scores = compare(*runner_, call);
    const auto failed = [](double score) { return std::isnan(score); };
    // A call may be refused as a whole if one of its pairs is.
    if (std::ranges::all_of(scores, failed) && std::ranges::any_of(singles_, failed)) return;
    Checklist::require(same_scores(scores, std::span(singles_).first(scores.size())),
                       "a score depends on the other pairs of its call");
  }

  void check_block() {
    require_as_singles({probes_, references_});
    require_as_singles({std::span(probes_).first(count() - 1), references_});  // Rows are not columns.
  }

  void check_list() {
    std::vector<std::uint32_t> probes;
    std::vector<std::uint32_t> references;
    for (const auto probe : probes_) {
      probes.insert(probes.end(), count(), probe);
      references.insert(references.end(), references_.begin(), references_.end());
    }
    require_as_singles({probes, references, true});
  }

  void check_direction() const {
    int lead = 0;
    for (std::size_t i = 0; i < singles_.size(); ++i) {
      const double gap = sign() * (singles_[i / count() * (count() + 1)] - singles_[i]);
      lead += static_cast<int>(gap > 0) - static_cast<int>(gap < 0);
    }
    Checklist::require(lead >= 0, "a sample is less like itself than like others; check MB_MATCHER_DISTANCE");
  }

  /// In this process, the only place where `compare_above` is called.
  void check_screening(Checklist& list) const {
    const Instance matcher(use_, 0);
    const auto compare_above = matcher.calls<mb_matcher>().compare_above;
    if (compare_above == nullptr) return;
    std::array<std::vector<mb_bytes>, 2> sides;
    for (std::size_t i = 0; i < templates_.size(); ++i) sides.at(i % 2).push_back(templates_[i]);
    list.check("reports every pair that reaches a floor", [&] {
      for (const double floor : singles_) {
        if (std::isnan(floor)) continue;
        std::string written;
        const mb_sink sink = sink_into(written);
        mb_message message{};
        matcher.check(compare_above(matcher.self(), sides[1].data(), count(), sides[0].data(), count(), floor,
                                    &sink, &message),
                      message);
        require_hits(unpack_array<mb_hit>(written), floor);
      }
    });
  }

  void require_hits(const std::vector<mb_hit>& hits, double floor) const {
    std::vector<bool> seen(singles_.size());
    for (const mb_hit& hit : hits) {
      const std::size_t i = hit.probe * count() + hit.reference;
      Checklist::require(hit.probe < count() && hit.reference < count() && !seen[i],
                         "a hit is repeated or out of range");
      Checklist::require(same_scores({&hit.score, 1}, {&singles_[i], 1}),
                         "a hit has another score than its pair");
      seen[i] = true;
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
      Checklist::require(seen[i] || sign() * singles_[i] < sign() * floor, "a pair is missing");
    }
  }

  PluginUse use_;
  std::vector<std::string> samples_;
  std::uint32_t flags_;
  bool batches_, embeds_;
  AlignedStore store_;
  std::vector<mb_bytes> templates_;
  std::unique_ptr<MatcherRunner> runner_;
  std::vector<std::size_t> kept_;
  std::vector<std::uint32_t> probes_, references_;
  std::vector<double> singles_, extract_seconds_, compare_seconds_, sizes_;
};

}  // namespace

void check_matcher(const PluginUse& use, std::vector<std::string> samples, Checklist& list) {
  MatcherFacts facts;
  if (!list.check("starts", [&] { facts = start_matcher(use, 0, {}).facts; })) return;
  MatcherChecks(use, samples.empty() ? made_up_samples() : std::move(samples), facts).run(list);
}

}  // namespace matchbench
