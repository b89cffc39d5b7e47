"""ACCL's suite on cclo_emu, beside a mock that replies at once.

usage: accl.py BIN ACCL_TEST

BIN is the folder of our programs, and ACCL_TEST is the `test` that ACCL's test/host/xrt builds.
"""
import contextlib
import itertools
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from turns import MPIRUN, execute, ratio, require, take_turns

BIN, SUITE = (Path(argument).resolve() for argument in sys.argv[1:3])
MOCK = BIN / "cclosim_mock_emu"
RANKS = 2
PORTS = 4 * RANKS


def free_ports() -> Iterator[int]:
    """The first of each range. The suite does not wait for its emulators, so none serves twice."""
    for first in itertools.count(21000, PORTS):
        with contextlib.suppress(OSError):
            for port in range(first, first + PORTS):
                socket.create_server(("127.0.0.1", port)).close()
            yield first


class Suite:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.ports = free_ports()
        self.passed = None
        self.tests_alone = {}

    def run(self, emulator: Path, **variables: str) -> float:
        """A test that fails on either rank fails the command."""
        suite = ["-n", 1, SUITE, "--cyt_rdma", "--startemu", "--start-port", next(self.ports)]
        done = execute(*MPIRUN, "--bind-to", "none", *suite, "--gtest_output=json:0.json", ":",
                       *suite, "--gtest_output=json:1.json", cwd=self.folder,
                       env=os.environ | variables | {"ACCL_EMULATOR_PATH": str(emulator)})
        groups = json.loads(Path(self.folder, "0.json").read_text())["testsuites"]
        passed = sum(test["result"] == "COMPLETED" for each in groups for test in each["testsuite"])
        require(passed and self.passed in (None, passed), f"other tests ran on {emulator}")
        self.passed = passed
        seconds = sum(float(each["time"].removesuffix("s")) for each in groups)
        self.tests_alone.setdefault(emulator, []).append(seconds)
        return done.wall_seconds

    def record_replies(self) -> None:
        port = str(next(self.ports))
        command = [BIN / "cclosim", "serve", f"--ranks={RANKS}", f"--port={port}", "--loglevel=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                require(server.stdout.readline(), "the server did not start")
                self.run(MOCK, MOCK_RECORDS_PORT=port)
            finally:
                server.send_signal(signal.SIGINT)
        self.tests_alone.clear()


def main() -> None:
    ours = BIN / "cclo_emu"
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(folder)
        suite.record_replies()
        whole = take_turns({MOCK: lambda: suite.run(MOCK), ours: lambda: suite.run(ours)})
    print(f"ACCL's suite on {RANKS} ranks ({suite.passed} tests pass), in seconds of wall time")
    for part, seconds in (("whole command", whole), ("tests alone", suite.tests_alone)):
        print(f"  {part:14} mock {statistics.median(seconds[MOCK]):.3f}, "
              f"cclo_emu {statistics.median(seconds[ours]):.3f}: "
              f"{ratio(seconds[ours], seconds[MOCK])} times as long")


if __name__ == "__main__":
    main()
