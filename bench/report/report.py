"""Prints the tables and the targets, and draws the plot, from a folder of benchmark results."""

import sys
from pathlib import Path

from job_report import print_places
from job_results import Job, load_places
from plot import draw
from results import TRANSFERS, load, named
from tables import print_peer_tables, print_program_table, print_tables, print_way_tables
from targets import copy_targets, pack_targets, print_targets, program_targets, selection_targets, way_targets


def job_rates(job: Job) -> tuple[float, float] | None:
    """Of the drop-in and of the best peer."""
    ours = theirs = 0.0
    for d in TRANSFERS:
        best, gain = job.best_peer(d), job.over_best_peer(d)
        if best is None or gain is None:
            return None
        run, figure, _ = best
        ours += run[figure] / gain
        theirs += run[figure]
    gigabytes = len(TRANSFERS) * job.best("bytes") / 1e9
    return gigabytes / ours, gigabytes / theirs


def main(folder: Path) -> None:
    cases = load(folder.glob("*.json"))
    print_tables(cases)
    print_program_table(cases)
    print_way_tables(cases)
    print_peer_tables(cases)
    targets = [
        *pack_targets(cases),
        *copy_targets(cases),
        *program_targets(cases),
        *selection_targets(cases),
        *way_targets(cases),
    ]
    print_targets(targets)
    places = load_places(folder.glob("*.json"))
    print_places(places)
    packs = {
        c.name[2]: (c.rate("pack"), c.rate("pack_mpi")) for c in named(cases, "pack", "fixed", None, 1 << 15)
    }
    jobs = {
        job.name[1]: rates for place in places for job in place.of("everyday") if (rates := job_rates(job))
    }
    draw(folder / "speed.svg", {"Pack 32 KiB, GB/s": packs, "Whole jobs, written and read back, GB/s": jobs})
    print(f"\nThe plot is {folder / 'speed.svg'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
