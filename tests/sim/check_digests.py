"""The runs of stored/digests.txt, on each vector path. The argument is cclosim."""

import json
import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

from checks import main, run

CCLOSIM = os.path.abspath(sys.argv[1])
ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "tests/sim/stored/digests.txt"
PACKETS = ("data", "ack", "dropped", "resent", "paused", "marked", "cnp")
# What each path needs, by Linux's names, and what glibc's own routines must then do without.
PATHS = {
    "portable": (set(), "-AVX,-AVX2,-FMA,-AVX512F,-AVX512VL"),
    "avx2": ({"avx2"}, "-AVX512F,-AVX512VL"),
    "avx512": ({"avx512f", "avx512bw", "avx512dq"}, ""),
}


def pinned_runs() -> list[tuple[str, list[str]]]:
    """The arguments of each, and the lines under them."""
    runs = []
    for line in TABLE.read_text().splitlines():
        if line.startswith(" "):
            runs[-1][1].append(line.strip())
        elif line and not line.startswith("#"):
            runs.append((line, []))
    return runs


def line_of(report: dict) -> str:
    packets = " ".join(str(report["packets"][kind]) for kind in PACKETS)
    return f"{report['digest']} {report['status']} {report['all_calls_ns']} {packets}"


def lines_of(arguments: str, **variables: str) -> list[str]:
    result = subprocess.run([CCLOSIM, "run", *shlex.split(arguments), "--json"], cwd=ROOT,
                            capture_output=True, text=True, env=os.environ | variables)
    if result.returncode not in (0, 1) or not result.stdout or "Sanitizer" in result.stderr:
        raise AssertionError(f"exit {result.returncode}\n{result.stderr}")
    report = json.loads(result.stdout)
    return [line_of(each) for each in report.get("runs", [report])]


class Digests(unittest.TestCase):
    def check_path(self, path: str) -> None:
        needed, hidden = PATHS[path]
        if not needed <= set(Path("/proc/cpuinfo").read_text().split()):
            refusal = run([CCLOSIM, "run", "nop"], 2, CCLOSIM_VECTORS=path).stderr
            self.assertIn("which this processor lacks", refusal)
            self.skipTest(f"this processor lacks {path}")
        runs = pinned_runs()
        self.assertTrue(runs)
        for arguments, pinned in runs:
            with self.subTest(run=arguments):
                found = lines_of(arguments, CCLOSIM_VECTORS=path,
                                 GLIBC_TUNABLES=f"glibc.cpu.hwcaps={hidden}")
                self.assertEqual(found, pinned)

    def test_portable(self) -> None:
        self.check_path("portable")

    def test_avx2(self) -> None:
        self.check_path("avx2")

    def test_avx512(self) -> None:
        self.check_path("avx512")

    def test_an_unknown_path_is_refused(self) -> None:
        for command in ("run nop", "sweep nop", "explore nop"):
            result = run([CCLOSIM, *command.split()], 2, CCLOSIM_VECTORS="sse")
            self.assertIn("CCLOSIM_VECTORS must be portable, avx2 or avx512", result.stderr)


if __name__ == "__main__":
    main()
