"""What docs/coverage.md shows of the printed tables: a range for each kind of figure, and every miss of an aim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .running import markdown_table

LEAST_COVERED, MOST_FALSE = 93, 5
# A cell is of the first kind whose pattern is found in `table's title / column`, or else of its table's.
KINDS = {
    "FNMR and FMR at a fixed threshold": r"^Rates.* / (Rare )?FN?MR$",
    "FNMR at a target FMR": r"^Rates.* / FNMR at",
    "EER, AUC and rank 1": r"^Rates.* / (EER|AUC|Rank 1)$",
    "Differences between systems": r"^Rates.* / (Difference|Interaction)",
    "Transactions and failures": r"^Transactions",
    "Cllr and detection costs": r"/ .*(Cllr|Calibration|DCF)",
    "Mean average precision and mINP": r"/ m(AP|INP)$",
    "Error versus discard": r"/ (Partial area|Discarded)$",
    "Gaps with `adjust_for`": r"^Adjusted gaps",
    "Estimates from collected samples": r"^Surveys",
    "The program's own draws": r"^Draws",
}
# The end of a table's title or its whole, and the words for its range.
OTHERS = {
    "False findings": "Runs with a supported gap between equal cohorts, in per cent",
    "Power": "Runs that find a planted gap in FMR of 3 to 30 times, in per cent",
    "width on LFW's list": "An interval's width on LFW's list, over the least that covers 95%",
    "Cross-validated fusions": "Differences between fusions that other folds reverse significantly",
}
COVERAGE, PASSES = "coverage", "passes at the limit"
# The figures of a table follow the last of these columns.
COUNTS = ("Population", "Studies", "Draws", "Significant for some seed")


@dataclass(frozen=True)
class Cell:
    title: str
    study: dict[str, str]  # The row's first cells, by their columns.
    figure: str
    text: str

    @property
    def value(self) -> float:
        return float(self.text.split()[0])

    @property
    def check(self) -> str:
        return self.title.rpartition(": ")[2]

    @property
    def kind(self) -> str:
        place = f"{self.title} / {self.figure}"
        return next((kind for kind, pattern in KINDS.items() if re.search(pattern, place)), self.title.split(":")[0])

    def falls_short(self) -> bool:
        """Of the aim itself, with no allowance for simulation error."""
        if self.check == COVERAGE and self.value < LEAST_COVERED:
            return True
        return (self.check in (PASSES, "False findings") and self.value > MOST_FALSE) or "out of bounds" in self.text


def cells_of(printed: str) -> Iterator[Cell]:
    for title, table in re.findall(r"^## (.*)\n\n((?:\|.*\n)+)", printed.partition("## Summary")[0], re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        first = 1 + max(place for place, column in enumerate(header) if column in COUNTS)
        for row in rows:
            study = dict(zip(header[:first], row))
            yield from (Cell(title, study, *pair) for pair in zip(header[first:], row[first:]) if pair[1])


def spread(cells: list[Cell]) -> str:
    ordered = [cell.text.split()[0] for cell in sorted(cells, key=lambda cell: cell.value)]
    return " to ".join(dict.fromkeys(ordered[:1] + ordered[-1:]))


def shortfall(cell: Cell) -> list[str]:
    study = ", ".join(f"{column.lower()}: {text}" for column, text in cell.study.items() if text)
    return [cell.figure, cell.check, cell.text, study]


def summary(printed: str) -> str:
    cells = list(cells_of(printed))
    kinds = dict.fromkeys([*KINDS, *(cell.kind for cell in cells)])
    ranges = [
        [kind, *(spread([one for one in cells if (one.kind, one.check) == (kind, of)]) for of in (COVERAGE, PASSES))]
        for kind in kinds
    ]
    others = [[words, spread([cell for cell in cells if cell.check == check])] for check, words in OTHERS.items()]
    short = [shortfall(cell) for cell in sorted(cells, key=lambda cell: cell.check) if cell.falls_short()]
    tables = [
        markdown_table(["Figures", "Coverage, in per cent", "Passes at the limit, in per cent"],
                       [row for row in ranges if any(row[1:])]),
        markdown_table(["Check", "Range"], [row for row in others if row[1]]),
        f"## Where it falls short\n\nOf {len(cells):,} results, {len(short)} missed the aim.\n",
        markdown_table(["Figure", "Check", "Result", "Study"], short),
    ]
    return "\n".join(["## Summary\n", *filter(None, tables)])
