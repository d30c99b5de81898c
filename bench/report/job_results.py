"""Reads what typeflat-bench measured, and merges the runs of several MPIs in one place."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from results import TRANSFERS, Case, Run

PEERS = ("host", "tuned", "routed")
OURS = ("drop_in", "file", "unique")


@dataclass
class Job(Case):
    """Its name is a table and a job. A method that was wrong in a run has no times there."""

    hosts: list[str] = field(default_factory=list)

    def best_peer(self, d: str) -> tuple[Run, str, str] | None:
        """The fastest peer of any run: that run, the peer's figure and a name for it."""
        found = [
            (run, f"{d}_{peer}", f"{host}, {peer}")
            for run, host in zip(self.runs, self.hosts, strict=True)
            for peer in PEERS
            if f"{d}_{peer}" in run
        ]
        return min(found, key=lambda peer: peer[0][peer[1]]) if found else None

    def over_best_peer(self, d: str, method: str = "drop_in") -> float | None:
        """The gain over the fastest peer, within that peer's run."""
        best = self.best_peer(d)
        return best[0][best[1]] / best[0][f"{d}_{method}"] if best and f"{d}_{method}" in best[0] else None

    def pairs(self, d: str, ours: str, *theirs: str) -> list[tuple[float, float]]:
        """The seconds of `ours` and of each of `theirs`, in each run that has both."""
        return [
            (run[f"{d}_{ours}"], run[f"{d}_{other}"])
            for run in self.runs
            for other in theirs
            if f"{d}_{ours}" in run and f"{d}_{other}" in run
        ]

    def least_gain(self, d: str, ours: str, *theirs: str) -> float | None:
        return min((other / own for own, other in self.pairs(d, ours, *theirs)), default=None)


@dataclass
class Place:
    """The runs that differ only in their MPI."""

    title: str
    nodes: int
    hints: dict[str, str]
    jobs: dict[str, Job] = field(default_factory=dict)
    wrong: list[tuple[str, str, str]] = field(default_factory=list)  # Job, method and host.

    def of(self, *tables: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.name[0] in tables]

    def add(self, host: str, measured: dict[str, Any]) -> None:
        name = measured["name"]
        run: Run = {"bytes": measured["bytes"], "calls": measured["calls"]}
        for method, score in measured["methods"].items():
            if score["right"]:
                run |= {f"{d}_{method}": score[d]["median"] for d in TRANSFERS}
                run[f"memory_{method}"] = score["added_memory"]
            else:
                self.wrong.append((name, method, host))
        job = self.jobs.setdefault(name, Job([measured["table"], name], []))
        job.runs.append(run)
        job.hosts.append(host)


def title_of(run: dict[str, Any]) -> str:
    parts = [
        run["label"],
        run["file_system"],
        f"{run['ranks']} ranks on {run['nodes']} node{'s' * (run['nodes'] > 1)}",
        f"seed {run['seed']}",
        *(setting for setting in ("sync", "uncached", "existing") if run[setting]),
        run["hints"],
    ]
    return ", ".join(filter(None, parts))


def load_places(files: Iterable[Path]) -> list[Place]:
    places: dict[str, Place] = {}
    for file in sorted(files):
        run = json.loads(file.read_text() or "{}")
        if "jobs" in run:
            title = title_of(run)
            hints = dict(pair.split("=", 1) for pair in run["hints"].split(",") if pair)
            place = places.setdefault(title, Place(title, run["nodes"], hints))
            for measured in run["jobs"]:
                place.add(f"{run['mpi']} {run['mpi_io']}", measured)
    return list(places.values())
