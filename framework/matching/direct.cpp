// A cheap matcher in the host's own process: nothing is cached.
#include <tbb/parallel_for.h>

#include <cmath>
#include <cstring>
#include <system_error>
#include <utility>

#include "base/context.hpp"
#include "formats/embeddings/embedding_file.hpp"
#include "matching/direct_vectors.hpp"
#include "matching/kinds.hpp"

namespace matchbench::matching {
namespace {

/// Receives a template straight into its final place, as long as it fits.
struct Landing {
  std::span<char> room;
  std::size_t size = 0;
  std::string overflow;  ///< All of the template, once it has outgrown the room.

  static void write(void* context, const void* data, std::size_t count) {
    auto& self = *static_cast<Landing*>(context);
    if (count == 0) return;
    if (self.size + count <= self.room.size()) {
      std::memcpy(&self.room[self.size], data, count);
    } else {
      if (self.overflow.empty()) self.overflow.assign(self.room.data(), self.size);
      self.overflow.append(static_cast<const char*>(data), count);
    }
    self.size += count;
  }
};

class DirectMatching : public Matching {
 public:
  DirectMatching(const Setup& setup, std::shared_ptr<const Instance> matcher)
      : system_(setup.system), matcher_(std::move(matcher)), traits_(traits_of(*matcher_)) {
    setup.check_samples(traits_.flags, traits_.sample_count);
    table_ = std::make_shared<TemplateTable>(setup.samples, traits_.flags);
  }

  std::string failure() const override { return failure_; }
  std::uint32_t flags() const override { return traits_.flags; }

  std::shared_ptr<const ScoreSource> score(std::shared_ptr<const Pairs> pairs) override try {
    const auto slots = table_->lacking(*pairs);
    const bool embeds = traits_.measure != nullptr;
    if (!embeds || traits_.vectors == nullptr) extract_all(slots);
    auto source = embeds ? vector_source(matcher_, traits_, table_, slots, *pairs)
                         : direct_source(matcher_, table_, pairs);
    time_comparisons(*pairs, *source);
    return source;
  } catch (const MatcherFailure& failure) {
    failure_ = failure.what();
    return nullptr;
  }

  void score_shard(const Pairs& /*pairs*/, Shard /*shard*/) override {}
  void extract_shard(const Pairs& /*pairs*/, Shard /*shard*/) override {}
  std::string cached_work(const Pairs& /*pairs*/) const override {
    return "computed as needed, never cached";
  }

  std::vector<TriedSamples> record(const Pairs& pairs, Results& results) const override {
    return record_matcher(system_, *table_, {}, compare_seconds_, pairs, results);
  }

 private:
  /// The first template that is made sets the room for each of the others, side by side.
  void extract_all(std::span<const Slot> slots) {
    std::size_t stride = 0;
    for (std::size_t i = 0; i < slots.size() && stride == 0; ++i) {
      extract(slots[i], {});
      const mb_bytes made = table_->at(slots[i]).bytes;
      if (made.data != nullptr) stride = AlignedStore::padded(made.size);
    }
    if (stride == 0) return;
    char* room = table_->room(stride * slots.size());
    // Ranges of some megabytes keep two threads from faulting in one huge page.
    const std::size_t grain = std::clamp<std::size_t>((std::size_t{4} << 20U) / stride, 1, 2048);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, slots.size(), grain), [&](const auto& range) {
      throw_if_cancelled();
      for (std::size_t i = range.begin(); i != range.end(); ++i)
        extract(slots[i], {room + i * stride, stride});
    });
  }

  void extract(Slot slot, std::span<char> room) const {
    SampleView view;
    try {
      view = table_->view(slot.row);
    } catch (const std::system_error& error) {
      return table_->store(slot, Outcome::refused, error.what(), undefined);
    }
    const mb_sample sample{
        sizeof(mb_sample), {view.content.data(), view.content.size()}, view.index, slot.role};
    Landing landing{room};
    const mb_sink sink{&landing, Landing::write};
    mb_message message{};
    const Stopwatch watch;
    const mb_status status =
        matcher_->calls<mb_matcher>().extract(matcher_->self(), &sample, &sink, &message);
    const double seconds = watch.seconds();
    if (status == MB_REFUSED)
      return table_->store(slot, Outcome::refused, "refused: " + text_of(message), seconds);
    matcher_->check(status, message);
    if (room.empty() || landing.size > room.size()) {
      return table_->store(slot, Outcome::done, landing.overflow, seconds);
    }
    table_->at(slot) = {.tried = true, .bytes = {room.data(), landing.size}, .seconds = seconds};
  }

  void time_comparisons(const Pairs& pairs, const ScoreSource& source) {
    if (pairs.rows() == 0) return;
    for (std::uint32_t i = 0; i < pairs.columns() && compare_seconds_.size() < timed_pairs; ++i) {
      const Cell cell{(i + pairs.rows() - 1) % pairs.rows(), i};
      double score = 0;
      const Stopwatch watch;
      source.pick({&cell, 1}, {&score, 1});
      if (!std::isnan(score)) compare_seconds_.push_back(watch.seconds());
    }
  }

  std::string system_;
  std::shared_ptr<const Instance> matcher_;
  mb_matcher_traits traits_;
  std::string failure_;
  std::shared_ptr<TemplateTable> table_;
  std::vector<double> compare_seconds_;
};

std::shared_ptr<const Instance> started_here(const Setup& setup) {
  try {
    const auto open_vectors = [&](const std::vector<std::string>& paths) {
      return open_sample_vectors(paths, *setup.samples, setup.spec.use.where);
    };
    return std::make_shared<Instance>(setup.spec.use, setup.seed, open_vectors);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw MatcherFailure(std::string("could not start: ") + error.what());
  }
}

}  // namespace

std::unique_ptr<Matching> direct_matching(const Setup& setup) {
  return std::make_unique<DirectMatching>(setup, started_here(setup));
}

}  // namespace matchbench::matching
