// The process between a host and its worker. It runs no vendor's code, so it is there to clean up.
#pragma once

namespace matchbench {

/// Forks, and returns only in the child, which is the worker. The parent adopts every orphan below it, even a
/// daemon. When the worker ends or the host hangs up, it kills them all, removes the private folder that
/// MATCHBENCH_TMPDIR names in the worker, and then ends as the worker did. Call it while the process has one
/// thread.
void fork_kept_worker();

}  // namespace matchbench
