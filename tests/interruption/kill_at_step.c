/* Preloaded, it kills the process in place of its Nth renaming or removal of a file: KILL_AT_STEP=N. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void step(void) {
  static long done = 0;
  const char* last = getenv("KILL_AT_STEP");
  if (last != NULL && ++done == strtol(last, NULL, 10)) (void)raise(SIGKILL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved. */
int rename(const char* from, const char* to) {
  step();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int remove(const char* path) {
  step();
  return unlink(path) == 0 ? 0 : rmdir(path);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
