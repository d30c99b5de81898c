"""Prints the measured figures."""

from collections.abc import Iterable, Iterator

from results import DIRECTIONS, SIZES, TRANSFERS, Case, named, programs

LIST_WORK = (
    "from_segments",
    "serialize",
    "deserialize",
    "slice",
    "list_copy",
    "list_copy_peer",
    "to_datatype",
    "to_datatype_peer",
    "is_overlapping",
    "check_views",
    "set_operation",
    "chunks",
)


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
    for d in TRANSFERS:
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


def print_way_tables(cases: list[Case]) -> None:
    rows: Iterable[list[object]] = (
        [host.name[1], host.name[3], *(1e3 * c.best(d) for d in TRANSFERS for c in (host, ours))]
        for host, ours in programs(cases)
    )
    table("An HDF5 program, ms", "MPI, run, write: host, drop-in, read: host, drop-in", rows)
    figures = [f"{d}_{way}" for d in TRANSFERS for way in ("default", "drop_in")]
    rows = ([*c.name[1:], *(1e6 * c.best(f) for f in figures)] for c in named(cases, "calls"))
    table("Each kind of call, µs", "call, bytes, write: best host, drop-in, read: best host, drop-in", rows)
    rows = ([1e6 * run["default"], 1e6 * run["drop_in"]] for c in named(cases, "open") for run in c.runs)
    table("Open and close on each MPI, µs", "host, drop-in", rows)
    sizes = named(cases, "growth")
    rows = ([name, *(1e9 * c.best(name) / int(c.name[1]) for c in sizes)] for name in LIST_WORK if sizes)
    table("Lists, ns an entry", ", ".join(["operation", *(c.name[1] for c in sizes)]), rows)
