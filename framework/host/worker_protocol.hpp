// What a host and its worker say to each other over their socket.
#pragma once

#include <cstdint>

#include "host/library.hpp"
#include "host/matcher.hpp"
#include "host/worker.hpp"
#include "store/packing.hpp"

namespace matchbench {

inline constexpr int worker_socket = 3;

/// The worker first says hello, with its process id. Then the host asks; the worker may send any number of
/// logs, and then one reply, or a backtrace as it dies.
enum class Frame : std::uint64_t {
  describe = 0x6D62776F726B0000,  // An unlikely value, so that stray writes to the socket are noticed.
  start,
  extract,
  extract_many,
  compare,
  stop,
  hello,
  log,
  backtrace,
  reply
};

struct FrameHeader {
  Frame frame;
  std::uint64_t size;
};

void pack_reply(Packer& out, const Reply& reply);
Reply unpack_reply(Unpacker& in);

void pack_sample(Packer& out, const SampleCall& sample);
SampleCall unpack_sample(Unpacker& in);

void pack_facts(Packer& out, const MatcherFacts& facts);
MatcherFacts unpack_facts(Unpacker& in);

std::string pack_contents(const LibraryContents& contents);
LibraryContents unpack_contents(std::string_view bytes);

/// Only as much of it as an Instance needs.
void pack_use(Packer& out, const PluginUse& use);
PluginUse unpack_use(Unpacker& in);

}  // namespace matchbench
