"""Reads benchmark results."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

Run = dict[str, float]
DIRECTIONS = ("pack", "unpack")
TRANSFERS = ("write", "read")
WAYS = ("c", "fortran", "drop_in")
SIZES = {1 << 10: "1 KiB", 1 << 15: "32 KiB", 1 << 20: "1 MiB", 1 << 25: "32 MiB"}


@dataclass
class Case:
    """One case, measured once beside each MPI. Only figures of one run are divided by each other."""

    name: list[str]
    runs: list[Run]

    def best(self, *figures: str) -> float:
        return min(run[figure] for run in self.runs for figure in figures if figure in run)

    def rate(self, figure: str) -> float:
        return self.runs[0]["bytes"] / self.best(figure) / 1e9

    def gain(self, ours: str, *theirs: str) -> float:
        """How many times as fast `ours` is as the best of `theirs`, in the run least kind to it."""
        return min(run[peer] / run[ours] for run in self.runs for peer in theirs if peer in run)

    def has(self, figure: str) -> bool:
        return any(figure in run for run in self.runs)

    def stems(self, suffix: str) -> list[str]:
        """The figures that also come with `suffix`."""
        return [figure.removesuffix(suffix) for figure in self.runs[0] if figure.endswith(suffix)]


def load(files: Iterable[Path]) -> list[Case]:
    cases: dict[str, Case] = {}
    for file in sorted(files):
        for run in json.loads(file.read_text() or "{}").get("benchmarks", []):
            cases.setdefault(run["name"], Case(run["name"].split("/")[:-1], [])).runs.append(run)
    return list(cases.values())


def named(cases: list[Case], *pattern: object) -> list[Case]:
    """The cases whose name starts with `pattern`, in which None matches anything."""
    return [c for c in cases if all(p is None or str(p) == n for p, n in zip(pattern, c.name, strict=False))]


def programs(cases: list[Case]) -> Iterator[tuple[Case, Case]]:
    return zip(named(cases, "program", None, "host"), named(cases, "program", None, "drop_in"), strict=True)
