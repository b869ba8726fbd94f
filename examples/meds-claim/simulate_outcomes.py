"""Stands in for a test lab: copies a draw from standard input, with a made-up result for each subject."""

import csv
import random
import sys

FNMR = 0.004  # The same in every group.


def main() -> None:
    chance = random.Random(1)
    header, *rows = csv.reader(sys.stdin)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*header, "simulated_rejection"])
    writer.writerows([*row, int(chance.random() < FNMR)] for row in rows)


if __name__ == "__main__":
    main()
