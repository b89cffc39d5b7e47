"""A ring allreduce, beside SimGrid's SMPI. usage: smpi.py BIN, the folder of our programs"""
import statistics
import sys
import tempfile
from pathlib import Path

from turns import Done, execute, ratio, require, take_turns

BIN = Path(sys.argv[1])
HERE = Path(__file__).resolve().parent
RANKS = 256
COUNT = 256 * 1024
# Each message is 4 KiB and a header, and so two packets.
PACKETS = 2 * 2 * RANKS * (RANKS - 1)
# "lr" is its ring. The rest are the fastest settings that we found, and spare it all they can.
SMPI_OPTIONS = ["--cfg=smpi/allreduce:lr", "-no-privatize", "--cfg=smpi/simulate-computation:no",
                "--cfg=smpi/send-is-detached-thresh:0", "--cfg=network/model:CM02",
                "--cfg=network/crosstraffic:0", "--cfg=network/optim:Full",
                "--log=root.thresh:error"]


def smpi(program: Path, calls: int) -> Done:
    done = execute("smpirun", "-np", RANKS, "-platform", HERE / "star.xml", *SMPI_OPTIONS,
                   program, calls, cwd=program.parent)
    require(done.json()["right"] == RANKS * COUNT, "SMPI's sums are wrong")
    return done


def our_command() -> float:
    done = execute(BIN / "cclosim", "run", "allreduce", "--ranks", RANKS, "--count", COUNT,
                   "--rx-buffer-bytes", "1M", "--json")
    require(done.json()["packets"]["data"] == PACKETS, "our command did not run the ring")
    return done.cpu_seconds


def our_call() -> float:
    report = execute(BIN / "cclosim_peer_calls", "allreduce", RANKS, COUNT).json()
    require(report["packets"] == PACKETS, "our call did not run the ring")
    require(report["right"] == RANKS * COUNT, "our sums are wrong")
    return report["seconds"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "allreduce")
        execute("smpicc", "-O3", "-I", HERE.parents[2], HERE / "mpi_allreduce.c", "-o", program)
        seconds = take_turns({
            "SMPI, whole command": lambda: smpi(program, 1).cpu_seconds,
            "cclosim, whole command": our_command,
            "SMPI, call alone": lambda: smpi(program, 2).json()["seconds"],
            "cclosim, call alone": our_call})
    print(f"1 MiB ring allreduce on {RANKS} ranks, in CPU seconds")
    for part in ("whole command", "call alone"):
        theirs, ours = seconds[f"SMPI, {part}"], seconds[f"cclosim, {part}"]
        print(f"  {part:14} SMPI {statistics.median(theirs):.3f}, "
              f"cclosim {statistics.median(ours):.3f}: {ratio(theirs, ours)} times as fast")


if __name__ == "__main__":
    main()
