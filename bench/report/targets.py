"""Sets the measured figures beside their targets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from results import DIRECTIONS, SIZES, TRANSFERS, WAYS, Case, named, programs
from tables import table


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


def print_targets(targets: Iterable[Target]) -> None:
    table("Targets", "what, measured, target, result", (t.row() for t in targets if t.values))


def gains(cases: list[Case], ours: str = "", theirs: str = "_mpi") -> list[float]:
    return [case.gain(d + ours, d + theirs) for case in cases for d in DIRECTIONS if case.has(d + theirs)]


def pack_targets(cases: list[Case]) -> Iterator[Target]:
    large = named(cases, "pack", "fixed", None, max(SIZES))
    yield Target("32 MiB on two threads: mean gain", gains(large, "_threads"), geometric_mean, ">=", 2)
    yield Target("  mean speed in 64 KiB pieces", gains(large, "_pieces", ""), geometric_mean, ">=", 0.9)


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
    wide = figures(1e-6, "memory", "flatten", "wide_struct")
    yield Target("a struct of 200,000 fields: added MB", wide, max, "<=", 40)
    rates = [
        c.best("segments") / c.best(way) / 1e6
        for c in named(cases, "flatten", "segments")
        for way in ("whole", "lazy", "batches")
    ]
    yield Target("listing: least million segments a second", rates, min, ">=", 500)
    yield Target("cache hit: ns", figures(1e9, "seconds", "flatten", "cache_hit"), max, "<=", 50)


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


def way_targets(cases: list[Case]) -> Iterator[Target]:
    mean = geometric_mean
    for way in WAYS:
        for size, label in ((1 << 10, "1 KiB"), (1 << 15, "32 KiB"), (3 << 20, "3 MiB")):
            runs = [run for c in named(cases, "ways", None, size) for run in c.runs]
            costs = [run[f"{d}_{way}"] / run[d] for run in runs for d in DIRECTIONS]
            yield Target(f"{way}, packing {label}: mean time over C++", costs, mean, "<=", 1.05)
    for size, label in ((1 << 10, "1 KiB"), (1 << 15, "32 KiB"), (3 << 20, "3 MiB")):
        runs = [run for c in named(cases, "once", None, size) for run in c.runs]
        costs = [run["drop_in"] / run["host"] for run in runs]
        yield Target(f"a type used once, {label}: mean time over the host", costs, mean, "<=", 1)
        yield Target("  most", costs, max, "<=", 1)
    lives = [run for c in named(cases, "life") if int(c.name[-1]) <= 8 for run in c.runs]
    costs = [run["drop_in"] / run["host"] for run in lives]
    yield Target("a type packed up to 8 times: most time over the host", costs, max, "<=", 1.5)
    for kind in ("contiguous", "contiguous_all"):
        for d in TRANSFERS:
            runs = [run for c in named(cases, "calls", kind, 64) for run in c.runs]
            added = [1e6 * (run[f"{d}_drop_in"] - run[f"{d}_default"]) for run in runs]
            yield Target(f"drop-in, {kind} {d} of 64 bytes: most added µs", added, max, "<=", 1)


def program_targets(cases: list[Case]) -> Iterator[Target]:
    totals = [
        (host.best("write") + host.best("read")) / (ours.best("write") + ours.best("read"))
        for host, ours in programs(cases)
    ]
    yield Target("an HDF5 program under the drop-in: least gain", totals, min, ">=", 5)
