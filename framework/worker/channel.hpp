// The worker's end of its socket. If the host is gone, these calls end the process.
#pragma once

#include <cstddef>
#include <string_view>

#include "host/worker_protocol.hpp"

namespace matchbench {

/// False in a child that the matcher forked, which must stay off the socket. The worker asks first.
bool is_the_worker();

void receive_from_host(void* room, std::size_t size);

/// From any thread.
void send_to_host(Frame frame, std::string_view body);

/// A whole frame with its header. It takes no lock and no memory, so a signal handler may call it.
void write_to_host(std::string_view bytes);

}  // namespace matchbench
