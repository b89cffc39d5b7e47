"""What the comparisons with other simulators share: timing commands, which take turns."""
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 5
# On this machine alone, whatever its cores and its user.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1",
          "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]


@dataclass
class Done:
    """CPU time is user and system time, with that of the children which it has waited for."""
    output: str
    cpu_seconds: float
    wall_seconds: float

    def json(self) -> dict:
        return json.loads(self.output)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"bench: {otherwise}")


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(*words: object, statuses: tuple[int, ...] = (0,), **options) -> Done:
    command = [str(word) for word in words]
    cpu, wall = children_cpu_seconds(), time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, **options)
    done = Done(result.stdout, children_cpu_seconds() - cpu, time.perf_counter() - wall)
    require(result.returncode in statuses,
            f"{' '.join(command)}: exit {result.returncode}\n{result.stderr}{result.stdout}")
    return done


def take_turns(sides: dict[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Each side does its work once, checks it, and gives its seconds."""
    seconds = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, side in sides.items():
            seconds[name].append(side())
    return seconds


def ratio(above: list[float], below: list[float]) -> str:
    """The median of the rounds' own ratios, and their range."""
    ratios = [one / other for one, other in zip(above, below)]
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
