// The worker program: one matcher instance and one calling thread. Its only argument, if any, is the C++
// runtime to load before any plugin.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "host/aligned_store.hpp"
#include "host/worker_protocol.hpp"
#include "worker/backtrace.hpp"
#include "worker/channel.hpp"
#include "worker/keeper.hpp"

namespace matchbench {
namespace {

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<std::set<std::string>*>(found)->insert(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void prepare_worker() {
  ::fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  // A core file would hold biometric data.
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  fork_kept_worker();
  ::prctl(PR_SET_NAME, "mb-worker");
  // When the machine runs out of memory, a worker goes before its host.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  send_to_host(Frame::hello, Packer().value(::getpid()).bytes());
  send_backtraces();
}

class WorkerService {
 public:
  Reply answer(Frame frame, std::string_view request) {
    Unpacker in(request);
    switch (frame) {
      case Frame::describe:
        return {Outcome::done, pack_contents(read_library(std::string(request)))};
      case Frame::start:
        return start(in);
      case Frame::extract:
        return runner_->extract(aligned_samples(in).at(0));
      case Frame::extract_many:
        return extract_many(aligned_samples(in));
      case Frame::compare:
        return compare(in);
      default:
        runner_.reset();
        return {};
    }
  }

 private:
  Reply start(Unpacker& in) {
    const auto seed = in.value<std::uint64_t>();
    const std::string threads = std::to_string(in.value<unsigned>());
    for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"})
      ::setenv(name, threads.c_str(), 0);
    const auto before = loaded_libraries();
    const auto instance = std::make_shared<Instance>(unpack_use(in), seed);
    runner_ = local_runner(instance);
    const mb_matcher_traits traits = traits_of(*instance);
    MatcherFacts facts{traits.flags,
                       traits.sample_count,
                       traits.batch,
                       traits.measure != nullptr ? traits.measure : "",
                       {traits.files, traits.files + traits.file_count}};
    for (const auto& path : loaded_libraries()) {
      // A runtime may unpack a library to a file that is gone again.
      if (!before.contains(path) && std::filesystem::is_regular_file(path)) facts.files.push_back(path);
    }
    Packer out;
    pack_facts(out, facts);
    return {Outcome::done, out.take()};
  }

  /// Each is copied, since a matcher may read a sample as an array of any type.
  std::vector<SampleCall> aligned_samples(Unpacker& in) {
    std::vector<SampleCall> samples;
    while (!in.done()) samples.push_back(unpack_sample(in));
    copies_.resize(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i].content = copies_[i] = samples[i].content;
    return samples;
  }

  Reply extract_many(const std::vector<SampleCall>& samples) {
    const Stopwatch watch;
    Packer out;
    for (const Reply& reply : runner_->extract_many(samples)) pack_reply(out, reply);
    return {out.bytes().empty() ? Outcome::fault : Outcome::done, out.take(), watch.seconds()};
  }

  Reply compare(Unpacker& in) {
    const auto paired = in.value<bool>();
    const auto probes = in.array<std::uint32_t>();
    const auto references = in.array<std::uint32_t>();
    if (!in.done()) {
      store_ = {};
      held_.clear();
      while (!in.done()) held_.push_back(store_.keep(in.text()));
      runner_->hold(held_);
    }
    return runner_->compare({probes, references, paired});
  }

  std::unique_ptr<MatcherRunner> runner_;
  std::vector<std::string> copies_;  // Kept for their memory.
  AlignedStore store_;
  std::vector<mb_bytes> held_;
};

Reply answer_or_explain(WorkerService& service, Frame frame, std::string_view request) {
  try {
    return service.answer(frame, request);
  } catch (const PluginRefusal& refusal) {
    return {Outcome::refused, refusal.reason()};
  } catch (const std::exception& error) {
    return {Outcome::fault, error.what()};
  }
}

[[noreturn]] void serve_host() {
  WorkerService service;
  std::string request;
  while (true) {
    FrameHeader header{};
    receive_from_host(&header, sizeof header);
    request.resize(header.size);
    receive_from_host(request.data(), request.size());
    const Reply reply = answer_or_explain(service, header.frame, request);
    if (!is_the_worker()) ::_exit(0);
    Packer out;
    pack_reply(out, reply);
    send_to_host(Frame::reply, out.bytes());
  }
}

}  // namespace
}  // namespace matchbench

int main(int count, char** words) try {
  struct stat status {};
  if (::fstat(matchbench::worker_socket, &status) != 0 || !S_ISSOCK(status.st_mode) ||
      ::getpid() != ::getpgrp()) {
    throw std::runtime_error("only matchbench itself starts a worker");
  }
  matchbench::prepare_worker();
  if (count > 1) ::dlopen(words[1], RTLD_NOW);
  matchbench::serve_host();
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
  return 2;
}
