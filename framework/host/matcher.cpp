#include "host/matcher.hpp"

#include <utility>
#include <vector>

#include "store/hash.hpp"

namespace matchbench {
namespace {

class LocalRunner : public MatcherRunner {
 public:
  explicit LocalRunner(std::shared_ptr<const Instance> instance) : instance_(std::move(instance)) {}

  Reply extract(std::string_view content, std::uint64_t index, std::uint32_t role) override {
    const mb_sample sample{sizeof(mb_sample), {content.data(), content.size()}, index, role};
    Reply reply;
    const mb_sink sink = sink_into(reply.content);
    timed(reply,
          [&](mb_message& message) { return calls().extract(instance_->self(), &sample, &sink, &message); });
    return reply;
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
