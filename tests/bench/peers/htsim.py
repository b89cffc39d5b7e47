"""Flows on a fat tree, beside htsim's RoCE model.

usage: htsim.py BIN HTSIM_ROCE FOLDER

BIN is the folder of our programs. Both sides' inputs are left in FOLDER, to be run by hand.
"""
import random
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from turns import execute, ratio, require, take_turns

BIN, HTSIM, FOLDER = (Path(argument).resolve() for argument in sys.argv[1:4])
MIB = 1 << 20
MTU = 4096
ALL_BYTES = 512 * MIB
# The CCLO's headers and its rendezvous cost us a few more packets, which are not counted.
PACKETS = ALL_BYTES // MTU
# A hash picks each flow's one route, as ours does, and queues are long enough for PFC to work. Its
# delays and thresholds are its own defaults, since ours made it slower.
HTSIM_OPTIONS = ["-linkspeed", 100_000, "-mtu", MTU, "-strat", "ecmp_host", "-paths", 1,
                 "-q", 4096, "-end", 1_000_000]


@dataclass
class Flows:
    """Every node sends one flow and receives one, all at once."""
    pattern: str
    destinations: list[int]

    def __post_init__(self) -> None:
        self.nodes = len(self.destinations)
        self.bytes = ALL_BYTES // self.nodes
        self.count = self.bytes // 4
        self.matrix = FOLDER / f"{self.pattern}-{self.nodes}.cm"
        self.scenario = self.matrix.with_suffix(".yaml")

    def write(self) -> None:
        pairs = list(enumerate(self.destinations))
        self.matrix.write_text(f"Nodes {self.nodes}\nConnections {self.nodes}\n" + "".join(
            f"{source}->{to} start 0 size {self.bytes}\n" for source, to in pairs))
        calls = [f"op: send, ranks: {source}, to: {to}" for source, to in pairs]
        calls += [f"op: recv, ranks: {to}, from: {source}" for source, to in pairs]
        self.scenario.write_text(
            f"version: 2\ncluster: {{ranks: {self.nodes}, rx_buffers: {self.bytes // MIB}, "
            f"rx_buffer_bytes: 1M, max_eager_bytes: {self.bytes}}}\n"
            "network: {topology: fat-tree}\nruns:\n  - calls:\n"
            + "".join(f"      - {{{call}, count: {self.count}}}\n" for call in calls))

    def htsim(self) -> float:
        done = execute(HTSIM, "-nodes", self.nodes, "-tm", self.matrix, *HTSIM_OPTIONS, cwd=FOLDER)
        sizes = re.findall(r"finished at \S+ total bytes (\d+)", done.output)
        require(sizes == [str(self.bytes)] * self.nodes, "htsim did not finish every flow")
        require(" Rtx: 0\n" in done.output and "LOSSLESS not working" not in done.output,
                "htsim overflowed a queue")
        return done.cpu_seconds

    def our_command(self, *options: str) -> float:
        done = execute(BIN / "cclosim", "run", self.scenario, "--json", *options)
        check_packets(done.json()["packets"]["data"], headers=ALL_BYTES // MIB)
        return done.cpu_seconds

    def our_calls(self, work: str) -> float:
        report = execute(BIN / "cclosim_peer_calls", work, self.nodes, self.count,
                         *self.destinations).json()
        check_packets(report["packets"], headers=2 * self.nodes)
        require(work == "no-payload" or report["right"] == self.nodes * self.count,
                "our flows arrived wrong")
        return report["seconds"]


def check_packets(packets: int, headers: int) -> None:
    require(packets == PACKETS + headers, f"we sent {packets} data packets")


def ring(nodes: int) -> Flows:
    return Flows("ring", [(node + 1) % nodes for node in range(nodes)])


def permutation(nodes: int) -> Flows:
    generator = random.Random(nodes)
    destinations = list(range(nodes))
    while any(node == to for node, to in enumerate(destinations)):
        destinations.sort(key=lambda _: generator.random())
    return Flows("permutation", destinations)


def compare(flows: Flows) -> None:
    flows.write()
    seconds = take_turns({
        "htsim, whole command": flows.htsim,
        "no payload, whole command": lambda: flows.our_command("--no-payload"),
        "no payload, calls alone": lambda: flows.our_calls("no-payload"),
        "payload, whole command": flows.our_command,
        "payload, calls alone": lambda: flows.our_calls("payload")})
    theirs = seconds["htsim, whole command"]
    print(f"  {flows.pattern} of {flows.nodes} nodes")
    for name, each in seconds.items():
        gain = "" if each is theirs else f"  {ratio(theirs, each)} times htsim's"
        print(f"    {name:26}{PACKETS / statistics.median(each):10,.0f}{gain}", flush=True)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    print(f"Data packets per CPU second, of {PACKETS:,} on a fat tree")
    for nodes in (16, 128):
        compare(ring(nodes))
        compare(permutation(nodes))


if __name__ == "__main__":
    main()
