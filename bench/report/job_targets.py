"""Sets the figures of whole jobs beside their targets."""

from collections.abc import Callable, Iterable, Iterator
from statistics import geometric_mean

from job_results import OURS, PEERS, Job, Place
from results import TRANSFERS
from targets import Target

Figures = dict[str, float]
LEAST_GAIN = 0.95
SECONDS_FORGIVEN_A_CALL = 5e-6


def figures(
    jobs: Iterable[Job], figure: Callable[[Job, str], float | None], directions: Iterable[str] = TRANSFERS
) -> Figures:
    found = {f"{job.name[1]}, {d}": figure(job, d) for job in jobs for d in directions}
    return {case: value for case, value in found.items() if value is not None}


def worst(what: str, found: Figures, relation: str, goal: float) -> Target:
    pick = min if relation == ">=" else max
    case = pick(found, key=found.__getitem__, default="")
    return Target(f"{what} ({case})", list(found.values()), pick, relation, goal)


def unforgiven_gain(job: Job, d: str) -> float | None:
    """The drop-in's least gain, leaving out losses of only a few microseconds a call."""
    forgiven = SECONDS_FORGIVEN_A_CALL * job.best("calls")
    pairs = job.pairs(d, "drop_in", *PEERS)
    return min((peer / own for own, peer in pairs if not 0 < own - peer <= forgiven), default=None)


def most_time(ours: str, theirs: str) -> Callable[[Job, str], float | None]:
    return lambda job, d: max((own / other for own, other in job.pairs(d, ours, theirs)), default=None)


def most_mebibytes(job: Job, method: str) -> float | None:
    return max(
        (run[f"memory_{method}"] / 2**20 for run in job.runs if f"memory_{method}" in run), default=None
    )


def job_targets(place: Place) -> Iterator[Target]:
    jobs = place.of("everyday", "more", "extra")
    is_local = place.nodes == 1

    def called(*names: str) -> list[Job]:
        return [job for job in jobs if job.name[1] in names]

    def over_runs(job: Job, d: str) -> float | None:
        return job.least_gain(d, "file", "runs")

    wrong = [1.0 for _, method, _ in place.wrong if method in OURS]
    yield Target("wrong results of typeflat", [0, *wrong], sum, "<=", 0)
    yield worst(
        "everyday and more: least gain",
        figures(place.of("everyday", "more"), unforgiven_gain),
        ">=",
        LEAST_GAIN,
    )
    everyday = figures(place.of("everyday"), Job.over_best_peer)
    yield Target("everyday: mean gain", list(everyday.values()), geometric_mean, ">=", 2 if is_local else 1.5)
    yield worst(
        "no gaps: most time over contiguous", figures(jobs, most_time("drop_in", "contiguous")), "<=", 1.2
    )
    unique = figures(jobs, most_time("unique", "drop_in"))
    yield Target("unique: mean time over the drop-in", list(unique.values()), geometric_mean, "<=", 1.05)
    yield worst("  most", unique, "<=", 1.05)
    yield worst("File: least gain over a write a run", figures(jobs, over_runs, ["write"]), ">=", 1)
    if is_local:
        yield worst(
            "  in 8-byte runs", figures(called("cyclic8", "every_other"), over_runs, ["write"]), ">=", 15
        )
    for name in ("cyclic8", "darray4"):
        yield worst("least gain", figures(called(name), Job.over_best_peer), ">=", 10)
    window = place.hints.get("cb_buffer_size")
    yield worst(
        "most added MiB a rank",
        figures(jobs, most_mebibytes, OURS),
        "<=",
        2 * int(window) / 2**20 if window else 16,
    )
