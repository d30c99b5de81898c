"""Prints the tables and the targets, and draws the plot, from a folder of benchmark results."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from plot import draw

Run = dict[str, float]
DIRECTIONS = ("pack", "unpack")
SIZES = {1 << 10: "1 KiB", 1 << 15: "32 KiB", 1 << 20: "1 MiB", 1 << 25: "32 MiB"}
IRREGULAR = ("unstructured", "flash", "particles")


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


def load(files: Iterable[Path]) -> list[Case]:
    cases: dict[str, Case] = {}
    for file in sorted(files):
        for run in json.loads(file.read_text() or "{}").get("benchmarks", []):
            cases.setdefault(run["name"], Case(run["name"].split("/")[:-1], [])).runs.append(run)
    return list(cases.values())


def named(cases: list[Case], *pattern: object) -> list[Case]:
    """The cases whose name starts with `pattern`, in which None matches anything."""
    return [c for c in cases if all(p is None or str(p) == n for p, n in zip(pattern, c.name, strict=False))]


def show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    return str(value)


def table(title: str, head: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [head.split(", "), *([show(value) for value in row] for row in rows)]
    if len(lines) > 1:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        print(f"\n## {title}\n")
        for line in lines:
            print("| " + " | ".join(map(str.ljust, line, widths)) + " |")


def pack_row(case: Case) -> Iterator[object]:
    yield case.name[2]
    for d in DIRECTIONS:
        yield from (case.rate(d), case.rate(f"{d}_mpi"), case.rate(f"{d}_loop"), case.gain(d, f"{d}_mpi"))
    yield case.rate("memcpy")


def io_row(case: Case) -> Iterator[object]:
    yield case.name[1]
    for d in ("write", "read"):
        for method in ("default", "tuned", "staged", "file", "contiguous"):
            yield 1e3 * case.best(f"{d}_{method}") if case.has(f"{d}_{method}") else "-"


def print_tables(cases: list[Case]) -> None:
    for group in ("fixed", "drawn"):
        for size, label in SIZES.items():
            head = "shape, pack, MPI, loop, gain, unpack, MPI, loop, gain, memcpy"
            table(
                f"GB/s, {group} shapes, {label}", head, map(pack_row, named(cases, "pack", group, None, size))
            )
    rows: Iterable[list[object]] = (
        [*c.name[1:], *(c.gain(d + way, f"{d}_hdf5") for way in ("_once", "_limit", "") for d in DIRECTIONS)]
        for c in named(cases, "hdf5")
    )
    table(
        "Gain over HDF5",
        "selection, side, gather, scatter, limit: gather, scatter, Layout kept: gather, scatter",
        rows,
    )
    rows = (
        [c.name[1], c.gain("copy", "copy_loop"), c.gain("fill", "fill_loop")] for c in named(cases, "box")
    )
    table("Gain over a nested loop", "side, box copy, box fill", rows)
    methods = "default, tuned, staged, File, contiguous"
    head = f"workload, write: {methods}, read: {methods}"
    table("I/O, ms", head, map(io_row, named(cases, "io")))
    figures = ("write_default", "write_file", "read_default", "read_file")
    rows = ([*c.name[1:], *(1e6 * c.best(f) for f in figures)] for c in named(cases, "cycle"))
    table("Whole cycles, µs", "workload, bytes, write: host, File, read: host, File", rows)
    rows = ([c.name[1], *(1e3 * c.best(f) for f in figures[:2])] for c in named(cases, "map"))
    table("Decomposition maps, ms", "map, sorted MPI_File_write_all, File", rows)
    figures = ("added_memory", "messages", "metadata_messages", "metadata_bytes")
    rows = ([c.name[1], *(int(c.best(f)) for f in figures)] for c in named(cases, "costs"))
    table("The most that a rank spends", "workload, " + ", ".join(figures), rows)


@dataclass
class Target:
    what: str
    values: list[float]
    summary: Callable[[list[float]], float]
    relation: str
    goal: float

    def row(self) -> list[object]:
        value = float(self.summary(self.values))
        met = value >= self.goal if self.relation == ">=" else value <= self.goal
        return [self.what, value, f"{self.relation} {self.goal:g}", "met" if met else "MISSED"]


def gains(cases: list[Case], ours: str = "", theirs: str = "_mpi") -> list[float]:
    return [case.gain(d + ours, d + theirs) for case in cases for d in DIRECTIONS if case.has(d + theirs)]


def pack_targets(cases: list[Case], avx2: list[Case]) -> Iterator[Target]:
    mean = geometric_mean
    for group in ("fixed", "drawn"):
        for (size, label), goal in zip(SIZES.items(), (4, 3, 2.5, 1.5), strict=True):
            chosen = named(cases, "pack", group, None, size)
            yield Target(f"{group}, {label}: mean gain", gains(chosen), mean, ">=", goal)
            yield Target(
                "  that of a loop that only touches the lines",
                gains(chosen, "_lines") if 1024 < size < max(SIZES) else [],
                mean,
                ">=",
                goal,
            )
            least = gains(chosen)
            if size == max(SIZES):
                least = [max(pair) for pair in zip(least, gains(chosen, "", "_lines"), strict=True)]
                yield Target("  two threads", gains(chosen, "_threads"), mean, ">=", 2)
            yield Target("  least gain", least, min, ">=", 0.9)
            yield Target(
                "  mean speed in 64 KiB pieces",
                gains(chosen, "_pieces", "") if size >= 1 << 20 else [],
                mean,
                ">=",
                0.9,
            )
        yield Target(f"{group}, 32 KiB, AVX2: mean gain", gains(named(avx2, "pack", group)), mean, ">=", 2)
    yield Target(
        "first five shapes, 32 KiB: mean gain",
        gains(named(cases, "pack", "fixed", None, 1 << 15)[:5]),
        mean,
        ">=",
        5,
    )


def copy_targets(cases: list[Case]) -> Iterator[Target]:
    def figures(scale: float, figure: str, *pattern: object) -> list[float]:
        return [scale * max(run[figure] for run in case.runs) for case in named(cases, *pattern)]

    operations = named(cases, "operations")
    external = [
        c.gain(f"{d}_external", f"{d}_external_mpi")
        for c in operations
        for d in DIRECTIONS
        if c.has(f"{d}_external_mpi")
    ]
    yield Target("external32: mean gain", external, geometric_mean, ">=", 3)
    yield Target("  least gain", external, min, ">=", 3)
    for ours, peer in (("copy_same", "staged"), ("copy_other", "staged"), ("fill", "loop"), ("sum", "mpi")):
        values = [c.gain(ours, f"{ours}_{peer}") for c in operations if c.has(ours)]
        yield Target(f"{ours}: mean gain over {peer}", values, geometric_mean, ">=", 1)
    small = named(cases, "small")
    yield Target(
        "packing 64 bytes: mean ns",
        [1e9 * c.best("pack_64_bytes") for c in small if c.best("bytes") <= 128],
        geometric_mean,
        "<=",
        15,
    )
    yield Target(
        "first use of a regular type: most µs",
        [1e6 * c.best("first_use") for c in small if c.best("regular")],
        max,
        "<=",
        5,
    )
    yield Target(
        "ten times the size: most time a byte",
        [c.best("pack_10x") / c.best("pack_1x") / 10 for c in named(cases, "scale")],
        max,
        "<=",
        1.5,
    )
    yield Target("  most added KiB", figures(1 / 1024, "memory_10x", "scale"), max, "<=", 1024)
    yield Target("10^12 blocks: µs", figures(1e6, "seconds", "flatten", "trillion"), max, "<=", 20)
    yield Target("  bytes", figures(1, "heap", "flatten", "trillion"), max, "<=", 4096)
    yield Target("index lists: most ns an entry", figures(1e9, "per_entry", "flatten", "list"), max, "<=", 10)
    rates = [
        c.best("segments") / c.best(way) / 1e6
        for c in named(cases, "flatten", "segments")
        for way in ("whole", "lazy", "batches")
    ]
    yield Target("listing: least million segments a second", rates, min, ">=", 500)
    yield Target("cache hit: ns", figures(1e9, "seconds", "flatten", "cache_hit"), max, "<=", 50)


def io_targets(cases: list[Case]) -> Iterator[Target]:
    def gain(case: Case, d: str, *peers: str) -> float:
        return case.gain(f"{d}_file", *(f"{d}_{peer}" for peer in peers))

    workloads = named(cases, "io")
    regular = [c for c in workloads if c.name[1] not in (*IRREGULAR, "contiguous")]
    yield Target(
        "staged flash write: gain",
        [c.gain("write_staged", "write_default") for c in named(cases, "io", "flash")],
        min,
        ">=",
        2,
    )
    for d, most, unstructured in (("write", 1.3, 5), ("read", 2.5, 2)):
        yield Target(
            f"regular {d}s: most time over contiguous",
            [1 / gain(c, d, "contiguous") for c in regular],
            max,
            "<=",
            most,
        )
        for name, goal in (("cyclic8", 10), ("darray4", 10), ("unstructured", unstructured), ("flash", 3)):
            yield Target(
                f"  {name}: gain", [gain(c, d, "default") for c in named(cases, "io", name)], min, ">=", goal
            )
    seven = [
        gain(c, d, "default", "tuned")
        for c in workloads
        for d in ("write", "read")
        if c.name[1] not in ("contiguous", "btio")
    ]
    yield Target("noncontiguous I/O: mean gain", seven, geometric_mean, ">=", 3)
    runs = [run for c in workloads + named(cases, "cycle") for run in c.runs]
    behind = [(run[f"{d}_file"] - 10e-6) / run[f"{d}_default"] for run in runs for d in ("write", "read")]
    yield Target("any I/O, less 10 µs: most time over the host", behind, max, "<=", 1.05)
    yield Target(
        "decomposition maps: least gain",
        [gain(c, "write", "default") for c in named(cases, "map")],
        min,
        ">=",
        3,
    )
    memory = [
        run["added_memory"] / 2**20
        for c in named(cases, "costs")
        if c.name[1] != "unstructured"
        for run in c.runs
    ]
    yield Target("regular I/O: most added MiB", memory, max, "<=", 16)


def selection_targets(cases: list[Case]) -> Iterator[Target]:
    for ours, label in (
        ("_once", "conversion included"),
        ("_limit", "only asked of HDF5"),
        ("", "Layout kept"),
    ):
        values = gains(named(cases, "hdf5"), ours, "_hdf5")
        yield Target(f"HDF5 selections, {label}: mean gain", values, geometric_mean, ">=", 3)
        yield Target("  least gain", values, min, ">=", 1)
    boxes = [c.gain(way, f"{way}_loop") for c in named(cases, "box") for way in ("copy", "fill")]
    yield Target("box copy and fill: least gain over a loop", boxes, min, ">=", 1)
    converted = [1e6 * c.best("seconds") for c in named(cases, "hyperslab")]
    yield Target("a hyperslab of 10^12 blocks: µs", converted, max, "<=", 10)
    per_box = [c.best("seconds") / int(c.name[1]) for c in named(cases, "union")]
    yield Target("ten times the boxes: time a box in a union", per_box, lambda v: v[-1] / v[0], "<=", 2)


def main(folder: Path) -> None:
    avx2 = set(folder.glob("*.avx2.json"))
    cases = load(set(folder.glob("*.json")) - avx2)
    print_tables(cases)
    targets = [
        *pack_targets(cases, load(avx2)),
        *copy_targets(cases),
        *io_targets(cases),
        *selection_targets(cases),
    ]
    table("Targets", "what, measured, target, result", (t.row() for t in targets if t.values))
    packs = {
        c.name[2]: (c.rate("pack"), c.rate("pack_mpi")) for c in named(cases, "pack", "fixed", None, 1 << 15)
    }
    writes = {
        c.name[1]: (c.rate("write_file"), max(c.rate("write_default"), c.rate("write_tuned")))
        for c in named(cases, "io")
    }
    draw(folder / "speed.svg", {"Pack 32 KiB, GB/s": packs, "Collective write, GB/s a rank": writes})
    print(f"\nThe plot is {folder / 'speed.svg'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
