#include "host/matcher.hpp"

#include <utility>
#include <vector>

#include "store/hash.hpp"

namespace matchbench {
namespace {

class LocalRunner : public MatcherRunner {
 public:
  explicit LocalRunner(std::shared_ptr<const Instance> instance) : instance_(std::move(instance)) {}

  Reply extract(const SampleCall& call) override {
    const mb_sample sample = sample_of(call);
    Reply reply;
    const mb_sink sink = sink_into(reply.content);
    timed(reply,
          [&](mb_message& message) { return calls().extract(instance_->self(), &sample, &sink, &message); });
    return reply;
  }

  std::vector<Reply> extract_many(std::span<const SampleCall> batch) override {
    std::vector<Reply> replies(batch.size());
    std::vector<mb_sample> samples(batch.size());
    std::vector<mb_extraction> items(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      samples[i] = sample_of(batch[i]);
      items[i] = {&samples[i], sink_into(replies[i].content)};
    }
    Reply whole;
    timed(whole, [&](mb_message& message) {
      return calls().extract_many(instance_->self(), items.data(), items.size(), &message);
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      replies[i].seconds = whole.seconds / static_cast<double>(batch.size());
      settle(replies[i], items[i].status, items[i].message);
      if (whole.outcome != Outcome::done || replies[i].outcome == Outcome::fault) return {};
    }
    return replies;
  }

  void hold(std::span<const mb_bytes> templates) override { held_ = templates; }

  Reply compare(const CompareCall& call) override {
    const auto probes = chosen(call.probes);
    const auto references = chosen(call.references);
    std::vector<double> scores(call.size(), undefined);  // A score that is never written has failed.
    Reply reply;
    timed(reply, [&](mb_message& message) {
      if (call.paired) return compare_listed(*instance_, probes, references, scores.data(), message);
      return calls().compare(instance_->self(), probes.data(), probes.size(), references.data(),
                             references.size(), scores.data(), &message);
    });
    if (reply.outcome == Outcome::done) reply.content = bytes_of(scores);
    return reply;
  }

  bool fresh() const override { return true; }

 private:
  const mb_matcher& calls() const { return instance_->calls<mb_matcher>(); }

  static mb_sample sample_of(const SampleCall& call) {
    return {sizeof(mb_sample), {call.content.data(), call.content.size()}, call.index, call.role};
  }

  std::vector<mb_bytes> chosen(std::span<const std::uint32_t> positions) const {
    std::vector<mb_bytes> templates;
    templates.reserve(positions.size());
    for (const auto position : positions) templates.push_back(held_[position]);
    return templates;
  }

  template <class Call>
  static void timed(Reply& reply, const Call& call) {
    mb_message message{};
    const Stopwatch watch;
    const mb_status status = call(message);
    reply.seconds = watch.seconds();
    settle(reply, status, message);
  }

  static void settle(Reply& reply, mb_status status, const mb_message& message) {
    if (status == MB_OK) return;
    reply.outcome = status == MB_REFUSED ? Outcome::refused : Outcome::fault;
    reply.content = (status == MB_REFUSED ? "refused: " : "failed: ") + text_of(message);
  }

  std::shared_ptr<const Instance> instance_;
  std::span<const mb_bytes> held_;
};

}  // namespace

std::unique_ptr<MatcherRunner> local_runner(std::shared_ptr<const Instance> instance) {
  return std::make_unique<LocalRunner>(std::move(instance));
}

mb_matcher_traits traits_of(const Instance& matcher) {
  const auto& calls = matcher.calls<mb_matcher>();
  mb_matcher_traits traits{sizeof(mb_matcher_traits), calls.flags, 0};
  if (calls.traits != nullptr) calls.traits(matcher.self(), &traits);
  traits.flags |= calls.flags;
  if (calls.extract_many == nullptr) traits.batch = 1;
  if (traits.measure != nullptr) {
    traits.flags |= MB_MATCHER_ONE_TEMPLATE;
    if (traits.measure == std::string_view("euclidean")) traits.flags |= MB_MATCHER_DISTANCE;
  }
  return traits;
}

mb_status compare_listed(const Instance& matcher, std::span<const mb_bytes> probes,
                         std::span<const mb_bytes> references, double* scores, mb_message& message) {
  const auto& calls = matcher.calls<mb_matcher>();
  if (calls.compare_pairs != nullptr) {
    return calls.compare_pairs(matcher.self(), probes.data(), references.data(), probes.size(), scores,
                               &message);
  }
  mb_status status = MB_OK;
  for (std::size_t i = 0; i < probes.size() && status == MB_OK; ++i) {
    status = calls.compare(matcher.self(), &probes[i], 1, &references[i], 1, &scores[i], &message);
  }
  return status;
}

}  // namespace matchbench
