"""Prints the gains in the results of typeflat_exchanges, each from the run that is least kind to typeflat.

usage: exchange_report.py FILE...
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, median

Seconds = dict[str, float]
DERIVED = ("sendrecv", "alltoallw", "neighbor_alltoallw")
HAND = ("hand",)
ARRAYS = ("redistribution", "halo")
TARGETS = """Targets between two ranks of a node: over derived types a mean of 2 and a worst case of 0.95,
over hand loops a mean of 1.3, and 2.5 over MPI_Alltoallw in each redistribution.
Between nodes: never behind."""


def gain(runs: list[Seconds], peers: Iterable[str]) -> float:
    return min(run[peer] / run["typeflat"] for run in runs for peer in peers if peer in run)


def print_table(heading: str, rows: Iterable[Iterable[object]]) -> None:
    columns = heading.split(", ")
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")


def summary(cases: list[list[Seconds]]) -> list[float]:
    gains = [[gain(runs, peers) for runs in cases] for peers in (DERIVED, HAND)]
    return [figure for values in gains for figure in (geometric_mean(values), median(values), min(values))]


def microseconds(runs: list[Seconds], way: str) -> float:
    return 1e6 * min(run[way] for run in runs)


def main() -> None:
    cases: dict[tuple[str, str], list[Seconds]] = defaultdict(list)
    hosts = set()
    for path in sys.argv[1:]:
        for line in Path(path).read_text().splitlines():
            if line.startswith("{"):
                result = json.loads(line)
                cases[result["group"], result["name"]].append(result["seconds"])
                hosts.add(result["mpi"])
    if not cases:
        sys.exit("exchange_report.py: there are no results")
    print("Beside", ", ".join(sorted(hosts)))
    rows = (
        [
            *key,
            *(microseconds(runs, way) for way in ("planning", "typeflat")),
            gain(runs, DERIVED),
            gain(runs, HAND),
        ]
        for key, runs in cases.items()
    )
    print_table("group, case, planning µs, run µs, over derived types, over hand loops", rows)
    rows = (
        [name, *(microseconds(runs, way) / 1e3 for way in ("typeflat", "alltoallw", "hand", "memcpy"))]
        for (group, name), runs in cases.items()
        if group == "redistribution"
    )
    print_table("redistribution in ms, typeflat, MPI_Alltoallw, hand loops, memcpy", rows)
    sizes: dict[str, list[list[Seconds]]] = defaultdict(list)
    for (group, _), runs in cases.items():
        if group not in ARRAYS:
            sizes[group].append(runs)
    if sizes:
        sizes["all"] = [runs for group in sizes.values() for runs in group]
        print_table(
            "size, over derived types: mean, median, worst, over hand loops: mean, median, worst",
            ([size, *summary(group)] for size, group in sizes.items()),
        )
    print(f"\n{TARGETS}")


if __name__ == "__main__":
    main()
