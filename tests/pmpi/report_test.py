"""Checks the drop-in's report on reported_client.c. usage: report_test.py MPIEXEC LIBRARY CLIENT"""

import json
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MPIEXEC, LIBRARY, CLIENT = sys.argv[1:4]
BYTES = 400_000  # Of a rank, in each file.
JSON = "TYPEFLAT_REPORT_JSON=report.json"


@dataclass
class Run:
    seconds: float  # By the program's own clocks, over all ranks.
    text: str
    reports: dict[str, Any]


def run(job: str, *groups: tuple[int, list[str] | None]) -> Run:
    """Each group is a number of ranks and their settings, or None for no drop-in."""
    command = [MPIEXEC]
    for ranks, settings in groups:
        environment = [] if settings is None else [f"LD_PRELOAD={LIBRARY}", *settings]
        command += ["-n", str(ranks), "env", *environment, CLIENT, job, ":"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            command[:-1], cwd=folder, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stderr
        reports = {path.name: json.loads(path.read_text()) for path in Path(folder).glob("report.json*")}
    return Run(sum(map(float, done.stdout.split())), done.stderr, reports)


def ranks_by_report(found: Run) -> dict[str, int]:
    return {name: report["ranks"] for name, report in found.reports.items()}


class Mistakes(unittest.TestCase):
    found: Run
    report: dict[str, Any]
    files: dict[str, Any]

    @classmethod
    def setUpClass(cls) -> None:
        hints = """
            left: typeflat_drop_in=disable
            exact: typeflat_exclusive=disable
            unmerged: typeflat_exchange=disable
        """
        cls.found = run("mistakes", (2, ["TYPEFLAT_REPORT= On ", JSON, f"TYPEFLAT_HINTS={hints}"]))
        cls.report = cls.found.reports["report.json"]
        cls.files = {file["name"]: file for file in cls.report["files"]}

    def test_counts_every_call_and_byte_once(self) -> None:
        self.assertEqual(ranks_by_report(self.found), {"report.json": 2})
        self.assertEqual(len(self.files), 8)
        for file in self.files.values():
            functions = file["functions"]
            self.assertEqual([functions[f"MPI_File_{name}"]["calls"] for name in ("open", "close")], [2, 2])
            self.assertEqual(sum(row["bytes"] for row in functions.values()), 2 * BYTES)
            self.assertEqual(sum(row["bytes"] for row in file["paths"]), 2 * BYTES)
        self.assertEqual(self.files["small"]["functions"]["MPI_File_write"]["calls"], 20_000)
        self.assertEqual(self.files["nonblocking"]["functions"]["MPI_File_delete"]["calls"], 1)
        self.assertEqual(self.files["small"]["run_lengths"], [{"from_bytes": 16, "runs": 20_000}])
        self.assertEqual(self.files["exact"]["run_lengths"], [{"from_bytes": 1, "runs": 200_000}])

    def test_times_add_up(self) -> None:
        for file in self.files.values():
            self.assertAlmostEqual(sum(row["seconds"] for row in file["functions"].values()), file["seconds"])
        self.assertAlmostEqual(sum(file["seconds"] for file in self.files.values()), self.report["seconds"])
        self.assertTrue(0 < self.report["most_seconds"] < self.report["seconds"] <= self.found.seconds)

    def test_explains_paths(self) -> None:
        for file in self.files.values():
            self.assertTrue(all(row["reason"] for row in file["paths"]), file)
        (left,) = self.files["left"]["paths"]
        self.assertRegex(left["path"], "^host")
        self.assertIn("typeflat_drop_in", left["reason"])

    def test_advice_fits(self) -> None:
        advised = {advice["kind"]: advice for advice in self.report["advice"]}
        self.assertEqual(sorted(advised["collective_writes"]["files"]), ["independent", "nonblocking"])
        self.assertEqual(advised["exchange_writes"]["files"], ["unmerged"])
        self.assertEqual(advised["one_pass_writes"]["files"], ["passes"])
        self.assertIn("small", advised["larger_writes"]["files"])
        self.assertIn("exact", advised["rewrite_gaps"]["files"])
        for advice in advised.values():
            self.assertIn(advice["text"], self.found.text)
            self.assertFalse([name for name in advice["files"] if name.startswith(("odd", "left"))])

    def test_names_stay_text(self) -> None:
        self.assertIn('odd "name"\n\x1b[2J\ufffd', self.files)
        self.assertIn(r'"odd \"name\"\n\u001b[2J', self.found.text)


class Ranks(unittest.TestCase):
    def test_some_lack_the_drop_in(self) -> None:
        found = run("pairs", (2, None), (2, [JSON]))
        self.assertEqual(ranks_by_report(found), {"report.json.2": 2})
        self.assertEqual(found.text, "")

    def test_one_lacks_the_report(self) -> None:
        self.assertEqual(ranks_by_report(run("pairs", (1, [JSON]), (1, []))), {"report.json": 1})

    def test_world_sums_ranks_that_share_no_open(self) -> None:
        self.assertEqual(
            ranks_by_report(run("alone", (3, ["TYPEFLAT_REPORT=world", JSON]))), {"report.json": 3}
        )

    def test_all_sums_none(self) -> None:
        found = run("pairs", (2, ["TYPEFLAT_REPORT=all", JSON]))
        self.assertEqual(ranks_by_report(found), {"report.json": 1, "report.json.1": 1})


class Settings(unittest.TestCase):
    def test_each_mistake_is_named_once(self) -> None:
        settings = [
            "TYPEFLAT_REPORT=loud",
            "TYPEFLAT_REPORT_JSON=missing/report.json",
            "TYPEFLAT_HINTS=cb_nodes=many, cb_node=1; typeflat_maps=disable; *.h5: cb_nodes",
        ]
        lines = run("pairs", (2, settings)).text.splitlines()
        for cause in (
            '"loud"',
            "No such file",
            '"many"',
            "hint cb_node:",
            "no hint typeflat_maps",
            "KEY=VALUE",
        ):
            self.assertEqual(sum(cause in line for line in lines), 1, lines)
        self.assertEqual(len(lines), 6)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
