"""Summarises runs of typeflat_shapes, and lists the shapes on which typeflat gains least."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

FAMILY_GOALS = {"1KiB": 4.5, "32KiB": 2.3, "1024KiB": 2.0, "32768KiB": 1.5}


@dataclass
class Shape:
    """One shape in one direction. `stored` runs lend only their rivals' times."""

    name: list[str]
    description: str
    runs: list[dict[str, float]] = field(default_factory=list)
    stored: list[dict[str, float]] = field(default_factory=list)

    def gain(self, rival: str = "mpi") -> float | None:
        """How many times as fast typeflat is, in the run least kind to it."""
        ours = median(run["typeflat"] for run in self.runs)
        gains = [run[rival] / run["typeflat"] for run in self.runs if rival in run]
        return min(gains + [run[rival] / ours for run in self.stored if rival in run], default=None)


def load(runs: list[Path], stored: list[Path]) -> list[Shape]:
    shapes: dict[tuple[str, str], Shape] = {}
    for file in runs + stored:
        for line in file.read_text().splitlines()[1:]:
            name, description, *figures = line.split("\t")
            shape = shapes.setdefault((name, description), Shape(name.split("/"), description))
            run = {key: float(value) for key, value in (figure.split("=") for figure in figures)}
            (shape.runs if file in runs else shape.stored).append(run)
    return [shape for shape in shapes.values() if shape.runs and shape.gain()]


def gains(shapes: Iterable[Shape], rival: str = "mpi") -> list[float]:
    return [gain for shape in shapes if (gain := shape.gain(rival))]


def summary(values: list[float]) -> str:
    return f"{geometric_mean(values):6.2f}{median(values):6.2f}{min(values):6.2f}" if values else " " * 18


def grouped(shapes: list[Shape], key: Callable[[Shape], str]) -> dict[str, list[Shape]]:
    groups = defaultdict(list)
    for shape in shapes:
        groups[key(shape)].append(shape)
    return groups


def print_summaries(groups: dict[str, list[Shape]]) -> None:
    rivals = {
        "mpi": "the best MPI",
        "lines": "touching the lines",
        "loop": "a hand loop",
        "pieces": "256 KiB pieces",
    }
    print(f"\n{'mean, median, least gain over':30}" + "".join(f"{label:>21}" for label in rivals.values()))
    for label, group in groups.items():
        print(f"{label:30}" + "".join(f"   {summary(gains(group, rival))}" for rival in rivals))


def print_worst(shapes: list[Shape], count: int) -> None:
    print(f"\n{'least gains':42}   MPI  lines      bytes")
    for shape in sorted(shapes, key=lambda shape: shape.gain() or 0)[:count]:
        figures = f"{shape.gain():6.2f}{shape.gain('lines') or 0:7.2f}{shape.runs[0]['bytes']:11.0f}"
        print(f"{'/'.join(shape.name):42}{figures}  {shape.description}")


def print_targets(kinds: dict[str, list[Shape]], sizes: dict[str, list[Shape]]) -> None:
    def check(what: str, values: list[float], figure: Callable[[list[float]], float], goal: float) -> None:
        if values:
            value = figure(values)
            print(f"{what:58}{value:7.2f}  >= {goal:<5g}{'met' if value >= goal else 'MISSED'}")

    odd = [gain for label, group in kinds.items() if label.startswith("odd") for gain in gains(group)]
    print()
    check(
        "odd shapes: per cent with a gain of 0.9", odd, lambda v: 100 * sum(g >= 0.9 for g in v) / len(v), 99
    )
    check("odd shapes: least gain", odd, min, 0.75)
    for size, goal in FAMILY_GOALS.items():
        check(f"real shapes, {size}: mean gain", gains(sizes[f"real {size}"]), geometric_mean, goal)
    check("channels: mean gain", gains(kinds["odd channels"]), geometric_mean, 4)
    unpacks = [shape for shape in kinds["odd redistributions"] if shape.name[-1] == "unpack"]
    check("redistributions: mean gain of unpack over a tiled loop", gains(unpacks, "loop"), geometric_mean, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument(
        "--stored", nargs="*", type=Path, default=[], help="earlier runs, for their rivals' times"
    )
    parser.add_argument("--worst", type=int, default=20, help="how many shapes to list")
    options = parser.parse_args()
    shapes = load(options.runs, options.stored)
    kinds = grouped(shapes, lambda shape: f"{shape.name[0]} {shape.name[1]}")
    sizes = grouped(shapes, lambda shape: f"{shape.name[0]} {shape.name[2]}")
    print_summaries(kinds | sizes)
    print_worst(shapes, options.worst)
    print_targets(kinds, sizes)


if __name__ == "__main__":
    main()
