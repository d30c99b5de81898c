"""Prints the measured figures."""

from collections.abc import Iterable, Iterator

from results import DIRECTIONS, SIZES, TRANSFERS, WAYS, Case, named, programs

LIST_WORK = "from_segments serialize deserialize slice is_overlapping check_views set_operation chunks"


def show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    return "-" if value is None else str(value)


def table(title: str, head: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [head.split(", "), *([show(value) for value in row] for row in rows)]
    if len(lines) > 1:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        print(f"\n## {title}\n")
        for line in lines:
            print("| " + " | ".join(map(str.ljust, line, widths)) + " |")


def times(case: Case, scale: float, figures: Iterable[str]) -> list[float | None]:
    return [scale * case.best(figure) if case.has(figure) else None for figure in figures]


def pack_row(case: Case) -> Iterator[object]:
    yield case.name[2]
    for d in DIRECTIONS:
        yield from (case.rate(d), case.rate(f"{d}_mpi"), case.rate(f"{d}_loop"), case.gain(d, f"{d}_mpi"))
    yield case.rate("memcpy")


def print_tables(cases: list[Case]) -> None:
    for size, label in SIZES.items():
        head = "shape, pack, MPI, loop, gain, unpack, MPI, loop, gain, memcpy"
        table(f"GB/s, fixed shapes, {label}", head, map(pack_row, named(cases, "pack", "fixed", None, size)))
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


def print_program_table(cases: list[Case]) -> None:
    rows = (
        [host.name[1], host.name[3], *(1e3 * c.best(d) for d in TRANSFERS for c in (host, ours))]
        for host, ours in programs(cases)
    )
    table("An HDF5 program, ms", "MPI, run, write: host, drop-in, read: host, drop-in", rows)


def print_way_tables(cases: list[Case]) -> None:
    head = "best host, drop-in, File, C, Fortran"
    ways = ("default", "drop_in", "file", "c", "fortran")
    figures = [f"{d}_{way}" for d in TRANSFERS for way in ways]
    rows: Iterable[list[object]] = ([*c.name[1:], *times(c, 1e6, figures)] for c in named(cases, "calls"))
    table("Each kind of call, µs", f"call, bytes, write: {head}, read: {head}", rows)
    rows = ([c.name[1], *times(c, 1e6, ways)] for c in named(cases, "control"))
    table("Calls that move no data, µs", f"call, {head}", rows)
    rows = (
        [name, *c.name[1:], *times(c, 1e6, [name, *(f"{name}_{way}" for way in WAYS)])]
        for c in named(cases, "other_ways")
        for name in c.stems("_c")
    )
    table("Other calls, µs", "call, shape, bytes, C++, C, Fortran, drop-in", rows)
    rows = ([*c.name[1:], *times(c, 1e6, ("host", "drop_in"))] for c in named(cases, "once_external"))
    table("A type's first MPI_Pack_external, µs", "shape, bytes, best host, drop-in", rows)


def print_peer_tables(cases: list[Case]) -> None:
    sizes = named(cases, "growth")
    rows: Iterable[Iterable[object]] = (
        [name, *(1e9 * c.best(name) / int(c.name[1]) for c in sizes)] for name in LIST_WORK.split() if sizes
    )
    table("Lists, ns an entry", ", ".join(["operation", *(c.name[1] for c in sizes)]), rows)
    for group in ("growth", "build", "geometry", "adios2"):
        if sizes := named(cases, group):
            rows = (
                [name, *(f"{show(1e6 * c.best(name))} ({c.gain(name, f'{name}_peer'):.1f})" for c in sizes)]
                for name in sizes[0].stems("_peer")
            )
            head = ", ".join(["operation", *("/".join(c.name[1:]) for c in sizes)])
            table(f"{group}: µs (gain over the peer)", head, rows)
