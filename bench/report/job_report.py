"""Prints whole jobs against the best peer, from files of typeflat-bench --json or folders of them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from job_results import PEERS, Job, Place, load_places
from job_targets import figures, job_targets
from results import TRANSFERS, load
from tables import print_program_table, table
from targets import print_targets, program_targets

LEGEND = """\
A gain is over the fastest peer of any MPI, within that peer's run: first the drop-in's, then those of File
and of File with MPI_MODE_UNIQUE_OPEN. The least gain is the drop-in's over its own host, on any MPI."""


def job_rows(place: Place, d: str) -> Iterator[list[object]]:
    for job in place.jobs.values():
        if best := job.best_peer(d):
            run, figure, peer = best
            own = run.get(f"{d}_drop_in")
            yield [
                *job.name,
                peer,
                1e3 * run[figure],
                own and 1e3 * own,
                job.over_best_peer(d),
                job.least_gain(d, "drop_in", *PEERS),
                job.over_best_peer(d, "file"),
                job.over_best_peer(d, "unique"),
            ]


def summary_rows(place: Place) -> Iterator[list[object]]:
    for name in dict.fromkeys(job.name[0] for job in place.jobs.values()):
        for directions in (["write"], ["read"], list(TRANSFERS)):
            if gains := figures(place.of(name), Job.over_best_peer, directions):
                values = gains.values()
                case = min(gains, key=gains.__getitem__)
                yield [
                    name,
                    " and ".join(directions),
                    geometric_mean(values),
                    median(values),
                    gains[case],
                    case,
                ]


def print_places(places: list[Place]) -> None:
    if places:
        print(f"\n{LEGEND}")
    for place in places:
        print(f"\n# Whole jobs: {place.title}")
        for d in TRANSFERS:
            head = "table, job, best peer, peer ms, drop-in ms, gain, least, File, unique"
            table(d.capitalize(), head, job_rows(place, d))
        table("The drop-in's gains", "table, of, geometric mean, median, worst, in", summary_rows(place))
        table("Wrong results, whose times are left out", "job, method, MPI", place.wrong)
        print_targets(job_targets(place))


def main(paths: list[Path]) -> None:
    files = [file for path in paths for file in (path.glob("*.json") if path.is_dir() else [path])]
    places = load_places(files)
    if not places:
        sys.exit("usage: job_report.py FILE_OR_FOLDER..., with at least one result of typeflat-bench --json")
    print_places(places)
    cases = load(files)
    print_program_table(cases)
    print_targets(program_targets(cases))


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
