"""Times an outside matcher that takes 10 microseconds a comparison, in worker processes and in the host."""

import math
import tempfile
from pathlib import Path

from inputs import sample_table
from timing import arguments, bare_run, print_header, print_row, timed

PAIRS = 500_000
# The system's keys, and the command's flags.
PLACES: dict[str, tuple[dict[str, str], list[str]]] = {
    "in workers": ({}, []),
    "in the host": ({"isolation": "none"}, []),
    "in one worker": ({}, ["--threads", "1"]),
}


def main() -> None:
    build, names = arguments(__doc__, PLACES)
    print_header("The matcher runs", "Time")
    for name in names:
        keys, flags = PLACES[name]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            count = len(sample_table(folder / "samples.csv", math.isqrt(2 * PAIRS) + 1, 4, 3))
            systems = {"s": {"matcher": "spin", "options": {"samples": count}, **keys}}
            command = bare_run(build, folder, "study", {"samples": "samples.csv", "systems": systems})
            run = timed([*command, *flags, "--plugin-dir", build / "tests/plugins/spin"], folder)
        print_row(name, f"{run.seconds:.2f} s")


if __name__ == "__main__":
    main()
