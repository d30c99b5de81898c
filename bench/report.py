"""Prints the tables and the targets, and draws the plot, from a folder of benchmark results."""

import sys
from pathlib import Path

from plot import draw
from results import load, named
from tables import print_io_tables, print_peer_tables, print_tables, print_way_tables, table
from targets import copy_targets, io_targets, pack_targets, selection_targets, way_targets


def main(folder: Path) -> None:
    avx2 = set(folder.glob("*.avx2.json"))
    cases = load(set(folder.glob("*.json")) - avx2)
    print_tables(cases)
    print_io_tables(cases)
    print_way_tables(cases)
    print_peer_tables(cases)
    targets = [
        *pack_targets(cases, load(avx2)),
        *copy_targets(cases),
        *io_targets(cases),
        *selection_targets(cases),
        *way_targets(cases),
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
