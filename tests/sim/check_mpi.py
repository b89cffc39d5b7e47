"""`sweep` and `explore` under mpirun. The arguments are cclosim and its module for MPI."""

import os
import shutil
import sys
from pathlib import Path

from checks import MPI_ON_LOOPBACK, InScratchFolder, main, require, run

CCLOSIM, MODULE = sys.argv[1:3]

os.environ.update(MPI_ON_LOOPBACK, ASAN_OPTIONS="detect_leaks=0")  # Open MPI has leaks of its own


def copies(count, words):
    return ["-n", str(count), CCLOSIM, *words.split()]


class UnderMpirun(InScratchFolder):
    def all_that_comes_of(self, command, status):
        stdout = run(command, status).stdout
        files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        for path in files:
            path.unlink()
        return stdout, files

    def assert_is_as_alone(self, words, status):
        alone = self.all_that_comes_of([CCLOSIM, *words.split(), "--jobs", "1"], status)
        self.assertEqual(self.all_that_comes_of(["mpirun", *copies(3, words)], status), alone)
        self.assertTrue(alone[1])

    def test_a_sweep_gives_the_same_bytes(self):
        self.assert_is_as_alone("sweep allreduce --ranks 2,4,8 --bytes 1K..64K --csv t.csv "
                                "--plot t.svg", 0)

    def test_explore_gives_the_same_bytes(self):
        self.assert_is_as_alone("explore sendrecv --count 64 --roce coyote-v1 --seeds 515", 1)

    def test_every_process_takes_points(self):
        """The firmware ends in another way in each."""
        faulty = Path(MODULE).parents[2] / "firmware/faulty.so"
        words = f"sweep copy --count 1..3:+1 --firmware {faulty} --json"
        result = run(["mpirun", "-x", "FAULT=piecemeal", *copies(1, words), ":",
                      "-x", "FAULT=crash", *copies(1, words), ":",
                      "-x", "FAULT=exit", *copies(1, words)], 1)
        for cause in '"status":"ok"', "SIGILL", "called exit":
            self.assertIn(cause, result.stdout)

    def test_a_worker_may_die_on_any_rank(self):
        faulty = Path(MODULE).parents[2] / "firmware/faulty.so"
        words = f"sweep copy --count 1,2 --firmware {faulty} --csv t.csv"
        limited = ["sh", "-c", 'ulimit -t 2; ulimit -c 0; exec "$0" "$@"', CCLOSIM, *words.split()]
        result = run(["mpirun", "-x", "FAULT=piecemeal", *copies(1, words), ":", "-x", "FAULT=loop",
                      "-n", "1", *limited], 1)
        self.assertIn("its worker died", result.stderr)
        self.assertEqual([line.split(",")[-2] for line in Path("t.csv").read_text().splitlines()],
                         ["status", "error", "ok"])

    def test_a_mistake_is_told_once(self):
        result = run(["mpirun", *copies(3, "sweep bcast --ranks 2,x")], 2)
        self.assertEqual(result.stderr.count("not 'x'"), 1)

    def test_processes_that_differ_are_refused(self):
        for first, second, cause in (
                ("sweep nop", "sweep nop --ranks 3", "MPI rank 1 has other options"),
                ("explore nop", "explore nop --profile no.yaml", "rank 1 cannot take part")):
            result = run(["mpirun", *copies(1, first), ":", *copies(1, second)], 2)
            self.assertIn(cause, result.stderr)

    def test_each_can_work_alone(self):
        result = run(["mpirun", *copies(2, "sweep nop --no-mpi")])
        self.assertEqual(result.stdout.count("# cclosim sweep"), 2)

    def test_without_the_module_it_says_what_to_install(self):
        os.mkdir("bin")
        shutil.copy(CCLOSIM, "bin")
        result = run(["bin/cclosim", "sweep", "nop"], 2, PMI_RANK="0", PMI_SIZE="2")
        self.assertIn("libopenmpi-dev", result.stderr)


if __name__ == "__main__":
    require({"openmpi-bin": shutil.which("mpirun"), "libopenmpi-dev": os.path.exists(MODULE)})
    main()
