"""The figures of docs/parallel.md. usage: parallel.py BIN, the folder of our programs"""
import math
import statistics
import sys
from pathlib import Path

from turns import MPIRUN, ROUNDS, execute

BIN = Path(sys.argv[1])
COUNT = 256 * 1024
RUNS = [("no-payload", 16), ("no-payload", 128), ("no-payload", 1024),
        ("payload", 16), ("payload", 128)]

# These are assumed.
IMBALANCE = 1.3
FRAME_BYTES = 64
NETWORK = {"exchange_seconds": 5e-6, "byte_seconds": 1e-10}


def lookahead_ps() -> int:
    numbers = execute(BIN / "cclosim", "profile", "--json").json()["numbers"]
    return numbers["cable_delay_ps"]["value"] + numbers["switch_delay_ps"]["value"]


def speed_up(seconds: float, crossing_bytes: float, processes: int, mpi: dict) -> float:
    """Of one window. With more than two processes, a frame crosses to the core's and away."""
    crossings = 1 if processes == 2 else 2
    work = seconds + crossings * crossing_bytes * mpi["byte_seconds"]
    return seconds / (IMBALANCE * work / processes + math.log2(processes) * mpi["exchange_seconds"])


def print_run(work: str, cards: int, window_ps: int, mpi: dict) -> None:
    """Each card sends to the one half a cluster away, so that every packet crosses."""
    destinations = [(card + cards // 2) % cards for card in range(cards)]
    reports = [execute(BIN / "cclosim_peer_calls", work, cards, COUNT, *destinations).json()
               for _ in range(ROUNDS)]
    windows = reports[0]["picoseconds"] / window_ps
    events = reports[0]["events"] / windows
    seconds = statistics.median(report["seconds"] for report in reports) / windows
    packet_bytes = 2 * FRAME_BYTES + (4096 if work == "payload" else 0)
    crossing = reports[0]["packets"] * packet_bytes / windows
    gains = [speed_up(seconds, crossing, processes, costs)
             for processes, costs in ((2, mpi), (4, mpi), (4, NETWORK), (16, NETWORK))]
    # A fat tree of k pods holds k³/4 cards, and a process takes a pod at least.
    has_16_pods = cards >= 16 ** 3 // 4
    print(f"  {work:11}{cards:5}{events:8.0f}{seconds / events * 1e9:10.0f}{crossing / 1024:8.1f}"
          + "".join(f"{gain:10.1f}" for gain in gains[:4 if has_16_pods else 3]))


def main() -> None:
    mpi = execute(*MPIRUN, "-n", 2, BIN / "mpi_exchange").json()
    window_ps = lookahead_ps()
    print(f"An exchange of two MPI processes takes {mpi['exchange_seconds'] * 1e6:.2f} us, "
          f"and {mpi['byte_seconds'] * 1e9:.3f} ns a byte")
    print(f"Windows of {window_ps // 1000} ns, and the speed-up that is predicted for processes")
    print(f"  {'':11}cards  events  ns/event     KiB    2 here    4 here  4 spread 16 spread")
    for work, cards in RUNS:
        print_run(work, cards, window_ps, mpi)


if __name__ == "__main__":
    main()
