"""
Whenever memory runs out, a command either gives its usual result or says so, with status 2.

Each allocation that has callers of its own can be failed. A seeded sample is, which
CCLOSIM_TEST_SCALE=30 makes large enough to hold them all.
"""

import os
import random
import re
import shutil
import tempfile
import unittest
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from checks import InScratchFolder, main, require
from commands import COMMANDS, WAVES, Ending, attempt, usual, whole_files

SCALE = float(os.environ.get("CCLOSIM_TEST_SCALE", 1))
SAMPLE = int(8 * SCALE)  # for each command
MIB = 1024  # as ulimit counts

# The loader and gnuplot have words of their own.
SAYS_SO = re.compile(r"memory|input buffers|cannot load|shared libraries|gnuplot", re.IGNORECASE)

LARGE = ["run allreduce --ranks 8 --count 512K", "run barrier --ranks 320 --topology fat-tree",
         "explore barrier --seeds 4 --jobs 4 --output .", "sweep nop --ranks 2,3 --jobs 2"]


def allocations(command: str) -> dict[str, int]:
    """The number of the first allocation from each chain of callers."""
    with tempfile.NamedTemporaryFile("r") as listing:
        attempt(command, list=listing.name)
        return {callers: int(number) for number, callers in map(str.split, reversed(list(listing)))}


def is_usual(command: str, ending: Ending) -> bool:
    """The ranks of `exec` print in any order, and their cycles vary."""
    expected = usual(command)
    if command.startswith("exec"):
        return ending.status == 0 and ending.stdout.count(b"16 of 16 sums are right") == 2
    return ((ending.status, ending.stdout, whole_files(ending))
            == (expected.status, expected.stdout, whole_files(expected)))


def statuses_of(command: str) -> set[int]:
    """A failure that has been found stands, and a user's program chooses its own status."""
    has_own = command.startswith("exec") or usual(command).status == 1
    return {1, 2} if has_own else {2}


@cache
def least_cap(option: str) -> int:
    """With less the loader cannot start the program."""
    low, high = 0, 256 * MIB
    while high - low > 16:
        middle = (low + high) // 2
        starts = attempt("--version", f"ulimit {option} {middle}").status == 0
        low, high = (low, middle) if starts else (middle, high)
    return high + 64


def ladder(option: str) -> Iterator[int]:
    extra = 128.0
    while extra < 2048 * MIB:
        yield least_cap(option) + int(extra) - 128
        extra *= 1 + 0.7 / SCALE


class Shortages(unittest.TestCase):
    def assert_copes(self, command: str, ending: Ending) -> None:
        if is_usual(command, ending):
            return
        self.assertIn(ending.status, statuses_of(command), ending.stderr)
        self.assertRegex(ending.stderr, SAYS_SO)
        if ending.status == 1 and command.startswith("run"):
            self.assertEqual(ending.stdout, usual(command).stdout)
        # A server's capture lasts until it stops, and a sweep has a row for a point that failed.
        if not command.startswith(("exec", "sweep")):
            for name, contents in whole_files(ending).items():
                self.assertEqual(contents, usual(command).files[name], name)

    def test_an_allocation_fails_or_all_from_it_on(self):
        tried = set()
        for command in COMMANDS:
            numbers = allocations(command)
            fresh = sorted(numbers.keys() - tried, key=numbers.get)
            for callers in random.Random(1).sample(fresh, min(len(fresh), SAMPLE)):
                tried.add(callers)
                for shortage in {"at": numbers[callers]}, {"from": numbers[callers]}:
                    with self.subTest(command=command, **shortage):
                        self.assert_copes(command, attempt(command, **shortage))

    def test_a_cap_rises_until_it_is_enough(self):
        for index, command in enumerate([*COMMANDS, *WAVES, *LARGE]):
            for option in ["-v", "-d"] if SCALE > 1 else ["-v" if index % 4 else "-d"]:
                for cap in ladder(option):
                    ending = attempt(command, f"ulimit {option} {cap}")
                    with self.subTest(command=command, ulimit=f"{option} {cap}"):
                        self.assert_copes(command, ending)
                    if is_usual(command, ending):
                        break
                else:
                    self.fail(f"no cap is enough for {command}")


class Refusals(InScratchFolder):
    def assert_refused(self, ending: Ending, words: str) -> None:
        self.assertEqual((ending.status, ending.stdout), (2, b""), ending.stderr)
        self.assertIn(words, ending.stderr)

    def cgroup(self, mebibytes: int) -> Path:
        Path("limit").write_text(f"{mebibytes << 20}\n")
        return Path("limit").resolve()

    def test_what_is_hopeless_is_refused_with_the_cap_named(self):
        for command, need in (("run allreduce --ranks 64 --count 1M", "256 MiB of input buffers"),
                              ("explore allreduce --ranks 64 --count 1M",
                               "256 MiB of input buffers"),
                              ("sweep allreduce --ranks 64 --count 1M", "256 MiB of input buffers"),
                              ("run nop --ranks 8192", "over 1,536 MiB of memory"),
                              ("advise --ranks 8192 barrier", "over 1,536 MiB of memory")):
            for option in "-v", "-d":
                self.assert_refused(attempt(command, f"ulimit {option} {200 * MIB}"),
                                    f"{need}, and `ulimit {option}` allows 200")
            self.assert_refused(attempt(command, cgroup=self.cgroup(250)),
                                f"{need}, and this process's cgroup allows 250")

    def test_a_run_stops_before_a_cgroup_would_kill_it(self):
        """Its 64 MiB of buffers would fit, but not with all else."""
        command = "run allreduce --ranks 32 --count 256K"
        self.assert_refused(attempt(command, cgroup=self.cgroup(65)), "out of memory")
        self.assertEqual(attempt(command, cgroup=self.cgroup(200)).status, 0)

    def test_a_result_that_is_never_written_needs_no_room(self):
        Path("waits.yaml").write_text("runs: [{calls: [{op: recv, ranks: 1, from: 0, count: 64M}],"
                                      " expect: {status: hang}}]\n")
        ending = attempt(f"run {Path('waits.yaml').resolve()}", f"ulimit -v {200 * MIB}")
        self.assertEqual(ending.status, 0, ending.stderr)

    def test_a_failure_stands_when_a_later_run_finds_no_room(self):
        Path("two.yaml").write_text("runs: [{calls: [{op: recv, ranks: 1, from: 0}]},"
                                    " {calls: [{op: copy, count: 8M}]}]\n")
        ending = attempt(f"run {Path('two.yaml').resolve()} --junit two.xml",
                         cgroup=self.cgroup(65))
        self.assertEqual(ending.status, 1, ending.stderr)
        self.assertIn("out of memory", ending.stderr)
        self.assertIn(b"hang", ending.stdout)
        self.assertIn(b"ran out of memory in run 2", ending.files["two.xml"])

    def test_the_trace_of_a_run_that_found_no_room_is_no_success(self):
        ending = attempt("run allreduce --ranks 32 --count 256K --trace short.trace",
                         cgroup=self.cgroup(65))
        self.assert_refused(ending, "out of memory")
        Path("short.trace").write_bytes(ending.files["short.trace"])
        verdict = attempt(f"show {Path('short.trace').resolve()} --kind verdict")
        self.assertRegex(verdict.stdout, rb"verdict +error")

    def test_a_reset_frees_the_buffers_before_it(self):
        calls = ", ".join(["{op: copy, count: 1M}, reset"] * 8)
        Path("resets.yaml").write_text(f"runs: [{{calls: [{calls}]}}]\n")
        ending = attempt(f"run {Path('resets.yaml').resolve()}", cgroup=self.cgroup(100))
        self.assertEqual(ending.status, 0, ending.stderr)


if __name__ == "__main__":
    require({"gnuplot": shutil.which("gnuplot")})
    main()
