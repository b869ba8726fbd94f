"""The `matchbench` command that came with this package."""

import os
import sys

from ._location import PREFIX


def main() -> None:
    program = str(PREFIX / "bin" / "matchbench")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
