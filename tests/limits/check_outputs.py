"""A full disk is an error, and neither it nor a signal leaves a file that is not whole."""

import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from checks import InScratchFolder, main, require, run
from commands import CCLOSIM, COMMANDS, WAVES, attempt, usual, whole_files

WRITERS = [command for command in COMMANDS + WAVES
           if re.search(r"out\.|--output", command) and not command.startswith("serve")]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]
EARLIER = b"earlier\n"
# A waveform is flushed in every cycle.
FLUSHES = [*range(1, 24), *(3 ** power for power in range(3, 16))]


def earlier_files(command: str) -> dict[str, bytes]:
    """`explore` would choose other names."""
    return {name: EARLIER for name in whole_files(usual(command)) if name.startswith("out.")}


class Outputs(unittest.TestCase):
    def assert_whole_or_earlier(self, command: str, files: dict[str, bytes]) -> None:
        self.assertLessEqual(earlier_files(command).keys(), files.keys())
        for name, contents in files.items():
            self.assertIn(name, usual(command).files)
            if contents != EARLIER and not command.startswith("exec"):  # whose times vary
                self.assertEqual(contents, usual(command).files[name], name)

    def assert_fails(self, command: str, ending, cause: str) -> None:
        self.assertEqual(ending.status, usual(command).status or 2, ending.stderr)
        self.assertIn(cause, ending.stderr)

    def test_stdout_is_full_or_closed(self):
        for command in COMMANDS:
            for shell, cause in ("exec >/dev/full", "No space left"), ("exec >&-", "Bad file"):
                if usual(command).stdout and not command.startswith("exec"):
                    with self.subTest(command=command, shell=shell):
                        ending = attempt(command, shell)
                        self.assert_fails(command, ending, f"cannot write the output: {cause}")
                        for name, contents in usual(command).files.items():
                            self.assertEqual(ending.files[name], contents, name)

    def test_each_file_leads_to_a_full_disk(self):
        for command in WRITERS:
            for name in re.findall(r"out\.\w+", command):
                with self.subTest(command=command, name=name):
                    ending = attempt(command, f"ln -s /dev/full {name}")
                    self.assert_fails(command, ending, "No space left")

    def test_the_disk_fills_up_within_each_file(self):
        """Not under `exec`, as the limit also holds for the memory that ranks share."""
        for command in (each for each in WRITERS if not each.startswith("exec")):
            for name, contents in usual(command).files.items():
                with self.subTest(command=command, name=name):
                    ending = attempt(command, f"prlimit --pid $$ --fsize={len(contents) * 9 // 10}",
                                     earlier_files(command))
                    self.assert_fails(command, ending, "File too large")
                    self.assert_whole_or_earlier(command, whole_files(ending))

    def test_a_signal_comes_before_each_file_has_its_name(self):
        for command in WRITERS:
            deaths = 0
            for turn, flush in enumerate(FLUSHES, 1):
                number = SIGNALS[(turn + len(command)) % len(SIGNALS)]
                shortages = {"no_tmpfile": 1} if turn % 2 and number != signal.SIGKILL else {}
                ending = attempt(command, "", earlier_files(command),
                                 signal=f"{number.value},{flush}", **shortages)
                with self.subTest(command=command, flush=flush, signal=number.name):
                    self.assert_whole_or_earlier(command, whole_files(ending))
                deaths += ending.status == -number
                if number == signal.SIGKILL and ending.status != -number:
                    break
            self.assertGreater(deaths, 0, command)
            self.assertIn(ending.status, (0, 1))

    def test_files_are_the_same_without_o_tmpfile(self):
        for command in WRITERS:
            with self.subTest(command=command):
                ending = attempt(command, "", earlier_files(command), no_tmpfile=1)
                self.assertEqual(ending.status, usual(command).status)
                self.assertNotIn(EARLIER, ending.files.values())
                self.assert_whole_or_earlier(command, whole_files(ending))


class LongRun(InScratchFolder):
    def test_a_signal_comes_in_the_middle(self):
        for number in SIGNALS:
            Path("out.pcap").write_bytes(EARLIER)
            words = "run allreduce --count 1M --runs 10000 --pcap out.pcap --pcap-snap 64"
            with subprocess.Popen([CCLOSIM, *words.split()],
                                  preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL)
                                                      for each in SIGNALS[:-1]]) as process:
                while not self.has_written(process.pid):
                    self.assertIsNone(process.poll())
                    time.sleep(0.01)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(os.listdir(), ["out.pcap"])
            self.assertEqual(Path("out.pcap").read_bytes(), EARLIER)

    @staticmethod
    def has_written(pid: int) -> bool:
        try:
            return any(os.readlink(link).startswith(os.getcwd()) and link.stat().st_size > 0
                       for link in Path(f"/proc/{pid}/fd").iterdir())
        except FileNotFoundError:
            return False


class Names(InScratchFolder):
    def test_a_name_cannot_steer_the_terminal_or_start_a_line(self):
        name = "a\033[31m\nb"
        Path(f"{name}.yaml").write_text("runs: [{calls: [nop], expect: {status: hang}}]\n")
        Path("hang.yaml").write_text("runs: [{calls: [{op: recv, ranks: 1, from: 0}]}]\n")
        for words, status in ((["show", name], 2), (["run", f"{name}.yaml"], 1),
                              (["run", "nop", "--junit", f"{name}/x"], 2),
                              (["run", "hang.yaml", "--trace", name], 1)):
            stderr = run([CCLOSIM, *words], status).stderr
            self.assertIn("[31m", stderr)
            self.assertNotRegex(stderr, "\033|\nb")

    def test_the_longest_name_serves_and_a_private_file_stays_so(self):
        path = Path("n" * os.pathconf(".", "PC_NAME_MAX"))
        path.touch(0o600)
        run([CCLOSIM, "profile", "-o", str(path)])
        self.assertIn("stack_delay_ps", path.read_text())
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)


if __name__ == "__main__":
    require({"gnuplot": shutil.which("gnuplot"), "prlimit": shutil.which("prlimit")})
    main()
