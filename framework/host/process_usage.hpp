// What running processes have used so far, from /proc. One that is gone counts as nothing.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <vector>

namespace matchbench {

/// The process, the children of its first thread, and so on down.
std::vector<pid_t> process_family(pid_t id);

/// That of the largest, since forked processes share their pages. It is the peak, so that a limit does not
/// depend on when it is checked.
std::uint64_t peak_resident_bytes(std::span<const pid_t> ids);

/// How long their first threads have been ready to run, but without a processor.
double queued_seconds(std::span<const pid_t> ids);

}  // namespace matchbench
