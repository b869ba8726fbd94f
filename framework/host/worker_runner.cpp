// The host's side of each request to a worker.
#include <filesystem>
#include <optional>
#include <utility>

#include "base/input_watch.hpp"
#include "host/aligned_store.hpp"
#include "host/worker.hpp"
#include "host/worker_process.hpp"

namespace matchbench {
namespace {

class WorkerRunner : public MatcherRunner {
 public:
  WorkerRunner(PluginUse use, std::uint64_t seed, const MatcherLimits& limits)
      : use_(std::move(use)), seed_(seed), limits_(limits) {}
  WorkerRunner(const WorkerRunner&) = delete;
  WorkerRunner& operator=(const WorkerRunner&) = delete;
  ~WorkerRunner() override {
    if (process_) process_->stop();
  }

  Reply start() {
    Packer request;
    pack_use(request.value(seed_).value(limits_.threads), use_);
    process_.emplace(limits_.memory, named_library_folders(use_));
    sent_ = false;
    Reply reply = process_->call(Frame::start, request.bytes(), limits_.start_seconds);
    if (reply.outcome != Outcome::done) process_.reset();
    require_unchanged_inputs();  // So the model that it has loaded is the one that was hashed.
    return reply;
  }

  Reply extract(const SampleCall& sample) override {
    keep_started();
    request_.clear();
    pack_sample(request_, sample);
    return call(Frame::extract, limits_.extract_seconds);
  }

  std::vector<Reply> extract_many(std::span<const SampleCall> samples) override {
    keep_started();
    request_.clear();
    for (const SampleCall& sample : samples) pack_sample(request_, sample);
    const Reply whole = call(Frame::extract_many, limits_.extract_seconds);
    std::vector<Reply> replies;
    for (Unpacker in(whole.content); whole.outcome == Outcome::done && !in.done();)
      replies.push_back(unpack_reply(in));
    return replies;
  }

  void hold(std::span<const mb_bytes> templates) override {
    held_ = templates;
    sent_ = false;
  }

  Reply compare(const CompareCall& pairs) override {
    keep_started();
    request_.clear();
    request_.value(pairs.paired).array(pairs.probes).array(pairs.references);
    if (!std::exchange(sent_, true)) {
      for (const mb_bytes held : held_) request_.text(view_of(held));
    }
    return call(Frame::compare, limits_.compare_seconds);
  }

  bool fresh() const override { return !process_; }

 private:
  void keep_started() {
    if (process_ || start().outcome == Outcome::done) return;
    const Reply again = start();
    if (again.outcome != Outcome::done) throw MatcherFailure("could not start: " + again.content);
  }

  Reply call(Frame frame, double seconds) {
    Reply reply = process_->call(frame, request_.bytes(), seconds);
    if (reply.outcome == Outcome::fault) process_.reset();
    return reply;
  }

  PluginUse use_;
  std::uint64_t seed_;
  MatcherLimits limits_;
  std::optional<WorkerProcess> process_;
  std::span<const mb_bytes> held_;
  bool sent_ = false;
  Packer request_;  // Kept for its memory.
};

}  // namespace

std::vector<std::string> named_library_folders(const PluginUse& use) {
  std::vector<std::string> folders;
  for (const auto& option : use.plugin.options) {
    if (option.type != MB_OPTION_PATH || !use.options.contains(option.name)) continue;
    const std::filesystem::path path = use.options.at(option.name);
    if ((path.filename().string() + '.').find(".so.") != std::string::npos)
      folders.push_back(path.parent_path());
  }
  return folders;
}

LibraryContents read_library_apart(const std::string& path) {
  constexpr double seconds = 60;
  const Reply reply = WorkerProcess(0).call(Frame::describe, path, seconds);
  if (reply.outcome == Outcome::done) return unpack_contents(reply.content);
  return {{}, LibraryContents::Fault::crashed, "while loading, it " + reply.content};
}

StartedMatcher start_matcher(const PluginUse& use, std::uint64_t seed, const MatcherLimits& limits) {
  auto runner = std::make_unique<WorkerRunner>(use, seed, limits);
  const Reply reply = runner->start();
  if (reply.outcome == Outcome::refused) throw PluginRefusal(use, reply.content);
  if (reply.outcome == Outcome::fault) throw MatcherFailure("could not start: " + reply.content);
  Unpacker in(reply.content);
  return {unpack_facts(in), std::move(runner)};
}

std::unique_ptr<MatcherRunner> worker_runner(const PluginUse& use, std::uint64_t seed,
                                             const MatcherLimits& limits) {
  return std::make_unique<WorkerRunner>(use, seed, limits);
}

}  // namespace matchbench
