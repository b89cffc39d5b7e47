"""Times `cclosim check` on algorithms of several shapes and sizes. usage: check_bench.py CCLOSIM"""
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile

GPUS = 64
SIZES = (12_500, 25_000, 50_000, 100_000, 400_000)
REPEATS = 5
NO_WAIT = (-1, -1)
LOCAL = (-1, -1, 0)


class Algorithm:
    """Offsets are in units of `count` chunks. An allreduce is in place."""

    def __init__(self, coll, units, scratch=0, count=1):
        self.coll, self.units, self.scratch, self.count = coll, units, scratch, count
        self.blocks = [{} for _ in range(GPUS)]

    def add(self, gpu, block, kind, source=("i", 0), target=None, wait=NO_WAIT):
        """A block is (send, recv, chan). Gives what another step needs to wait for this one."""
        number, steps = self.blocks[gpu].setdefault(block, (len(self.blocks[gpu]), []))
        target = target or source
        steps.append(
            f'<step s="{len(steps)}" type="{kind}" srcbuf="{source[0]}" '
            f'srcoff="{source[1] * self.count}" dstbuf="{target[0]}" '
            f'dstoff="{target[1] * self.count}" cnt="{self.count}" depid="{wait[0]}" '
            f'deps="{wait[1]}" hasdep="1"/>\n')
        return number, len(steps) - 1

    def write(self, out):
        chunks = self.units * self.count
        out.write(f'<algo name="bench" ngpus="{GPUS}" nchunksperloop="{chunks}" coll="{self.coll}" '
                  f'inplace="{int(self.coll == "allreduce")}">\n')
        for gpu, blocks in enumerate(self.blocks):
            out.write(f'<gpu id="{gpu}" s_chunks="{self.scratch * self.count}">\n')
            for (send, recv, chan), (number, steps) in blocks.items():
                out.write(f'<tb id="{number}" send="{send}" recv="{recv}" chan="{chan}">\n')
                out.write("".join(steps) + "</tb>\n")
            out.write("</gpu>\n")
        out.write("</algo>\n")


def ring(out, size, channels=sys.maxsize, count=1):
    """Summing and spreading have their own blocks, so only the way round the ring orders them."""
    units = size // (2 * GPUS)
    algorithm = Algorithm("allreduce", units, count=count)
    for unit in range(units):
        for hop in range(2 * GPUS):
            spreads, place = divmod(hop, GPUS)
            gpu = (unit + place - spreads) % GPUS
            block = ((gpu + 1) % GPUS, (gpu - 1) % GPUS, 2 * (unit // GPUS % channels) + spreads)
            kinds = ("s", "rcs", "r") if spreads else ("s", "rrs", "rrc")
            if hop != GPUS:
                wait = NO_WAIT
            wait = algorithm.add(gpu, block, kinds[(place > 0) + (place == GPUS - 1)], ("i", unit),
                                 wait=wait)
    algorithm.write(out)


def all_pairs(out, size, waits=True):
    """One block of each GPU does all its sums, which joins the channels into one graph."""
    units = size // (6 * (GPUS - 1))
    algorithm = Algorithm("allreduce", units, scratch=GPUS * (units // GPUS + 1))
    arrivals = [[] for _ in range(GPUS)]
    pairs = [(unit, unit % GPUS, peer, unit // GPUS)
             for unit in range(units) for peer in range(GPUS) if peer != unit % GPUS]
    for unit, owner, peer, chan in pairs:
        algorithm.add(peer, (owner, -1, chan), "s", ("i", unit))
        receive = algorithm.add(owner, (-1, peer, chan), "r", ("s", chan * GPUS + peer))
        arrivals[owner].append(receive)
    for owner, receives in enumerate(arrivals):
        for receive in receives:
            algorithm.add(owner, LOCAL, "nop", wait=receive if waits else NO_WAIT)
    sums = {}
    for unit, owner, peer, chan in pairs:
        sums[owner] = algorithm.add(owner, LOCAL, "re", ("s", chan * GPUS + peer), ("i", unit))
    for unit, owner, peer, chan in pairs:
        algorithm.add(owner, (peer, -1, 1000 + chan), "s", ("i", unit), wait=sums[owner])
        algorithm.add(peer, (-1, owner, 1000 + chan), "r", ("i", unit))
    algorithm.write(out)


def solution(out, size):
    """Recursive doubling, an address at a time. Each send is lowered to about three steps."""
    addresses = size // (3 * 6 * GPUS)
    ranks = list(range(GPUS))
    held = {rank: list(range(addresses)) for rank in ranks}
    steps = [{"sends": [[address, rank, rank ^ 1 << bit] for rank in ranks]}
             for address in range(addresses) for bit in range(6)]
    chunks = [{"pre": [rank], "post": ranks, "addr": 0} for rank in ranks]
    json.dump({"instance": {"chunks": addresses}, "input_map": held, "output_map": held,
               "steps": steps, "collective": {"nodes": GPUS, "chunks": chunks}}, out)


# The name, the writer, its options, and the exit status.
SHAPES = (
    ("ring, more and more channels", ring, {}, 0),
    ("ring, longer and longer blocks", ring, {"channels": 1}, 0),
    ("ring, cnt 71", ring, {"count": 71}, 0),
    ("all-pairs, more and more blocks", all_pairs, {}, 0),
    ("all-pairs, without dependencies", all_pairs, {"waits": False}, 1),
    ("the solver's JSON", solution, {}, 0),
)


def write_file(path, writer, size, options):
    with open(path, "w") as out:
        writer(out, size, **options)


def measure(program, path, expected):
    process = subprocess.Popen([program, "check", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected:
        sys.exit(f"check_bench: the wrong verdict on {path}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def cell(program, path, shape, size):
    _, writer, options, expected = shape
    # In a process of its own, because a child's peak memory starts at its parent's.
    writing = multiprocessing.Process(target=write_file, args=(path, writer, size, options))
    writing.start()
    writing.join()
    seconds, mib = zip(*(measure(program, path, expected) for _ in range(REPEATS)))
    return f"{1000 * statistics.median(seconds):,.0f} ms, {max(mib):.0f} MiB"


def main(program):
    print(f"| cclosim check, {GPUS} GPUs |", " | ".join(f"{size:,} steps" for size in SIZES), "|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            cells = [cell(program, f"{folder}/algorithm", shape, size) for size in SIZES]
            print(f"| {shape[0]} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
