"""A small use of every command and of every output. Arguments: the build and source trees."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checks import run

BUILD, SOURCE = (Path(folder).resolve() for folder in sys.argv[1:3])
CCLOSIM = str(BUILD / "bin/cclosim")
SHORTAGE = str(BUILD / "tests/limits/shortage.so")
HAS_RTL = (BUILD / "lib/cclosim/cclo_rtl.so").exists()
INPUTS = tempfile.TemporaryDirectory()

WRONG = """\
runs:
  - calls:
      - {op: allreduce, ranks: 0, func: sum, count: 16, dtype: int32, input: {start: 1}}
      - {op: allreduce, ranks: 1, func: max, count: 16, dtype: int32, input: {start: 1}}
"""

MEASURED = "op,ranks,bytes,time_ns\nnop,2,0,500\nsendrecv,2,1024,6000\nsendrecv,2,4096,9000\n"

# {i} is the folder of inputs, {e} that of the examples, {c} that of the fuzzers' corpora, {s} the
# source tree, {b} the build, and {p} a free port.
COMMANDS = [
    "run allreduce --count 2K --traffic --counters --critical-path --json --junit out.xml",
    "run reduce --input {i}/in.csv --output out.csv --trace out.trace --pcap out.pcap",
    "run bcast --ranks 4 --topology fat-tree --loss 1% --fault 'drop ack nth=1' --plot out.svg",
    "run {e}/hang-after-alltoall.yaml --junit out.xml",
    "run allreduce --algorithm {e}/algorithms/ring-allreduce.xml",
    "run barrier --topology {e}/topologies/ring.yaml",
    "run bcast --firmware {b}/firmware/chain.so",
    "run nop --profile {s}/tests/sim/stored/profile-version-1.yaml",
    "exec -n 2 --trace out.trace --pcap out.pcap --junit out.xml {b}/bin/example_allreduce 16",
    "exec -n 2 --port {p} env CCLO_DEVICE=emulator:port={p} {b}/bin/example_allreduce 16",
    "run {e}/tour.yaml --no-payload",
    "run {e}/killed-with-pending.yaml",
    "run {e}/flipped-bit.yaml --json",
    "run copy --input {c}/table/float32.npy --input {c}/table/float32.npy",
    "serve --port {p} --trace out.trace --json",
    "{b}/bin/cclo_emu -p {p}",
    "show {i}/wrong.trace --json",
    "show {c}/capture/go-back-n.pcapng",
    "replay {s}/tests/traces/stored/algorithm.trace",
    "explain {c}/log/allreduce.log",
    "import {c}/log/allreduce.log -o out.yaml",
    "explain {c}/trace/flipped-bit.trace --json",
    "explain {i}/second.trace",
    "sweep nop --topology {e}/topologies/ring.yaml,star --jobs 1",
    "verify copy --input {c}/table/tensor.txt --observed {c}/table/tensor.txt",
    "calibrate {c}/measurements/bench.csv --fix all --jobs 1 --json",
    "sweep allreduce --count 64 --algorithm {e}/algorithms/ring-allreduce.xml --jobs 1 --json",
    "advise {e}/early-messages.yaml --jobs 1 --rx-memory 4K",
    "show {i}/wrong.trace --summary",
    "show {i}/wrong.pcap --summary",
    "state {i}/wrong.trace",
    "diff {i}/wrong.trace {i}/right.trace",
    "diff {i}/wrong.pcap {i}/wrong.trace --json",
    "export {i}/wrong.trace -o out.json",
    "export {i}/wrong.trace --format jsonl -o out.jsonl",
    "export {i}/wrong.trace -o out.svg",
    "replay {i}/wrong.trace --counters --pcap out.pcap --trace out.trace",
    "replay {i}/wrong.trace --loss 1% --json",
    "replay {i}/served.trace --topology fat-tree",
    "import {s}/tests/sim/stored/record-version-1.jsonl --expect -o out.yaml",
    "explain {s}/tests/sim/stored/record-version-1.jsonl",
    "explain {i}/wrong.trace",
    "verify allreduce --input {i}/in.csv --observed {i}/in.csv --json",
    "check {e}/algorithms/exchange-allreduce.json -o out.xml",
    "check {e}/algorithms/racy-allreduce.xml --json",
    "explore {i}/wrong.yaml --seeds 2 --jobs 1 --output .",
    "profile --set stack_delay_ps=2us -o out.yaml",
    "sweep bcast --ranks 2 --count 16,32 --jobs 1 --csv out.csv --plot out.svg",
    "advise --ranks 2 bcast:64 --jobs 1 --json",
    "calibrate {i}/measured.csv --jobs 1 --fix all --free stack_delay_ps -o out.yaml",
    "errata --json",
]

WAVES = [f"run copy --engine rtl:0 --wave out.{ending}" for ending in ("vcd", "fst") if HAS_RTL]


@cache
def inputs() -> Path:
    folder = Path(INPUTS.name)
    (folder / "wrong.yaml").write_text(WRONG)
    (folder / "measured.csv").write_text(MEASURED)
    (folder / "in.csv").write_text("1,2,3,4\n5,6,7,8\n")
    run([CCLOSIM, "run", f"{folder}/wrong.yaml", "--trace", f"{folder}/wrong.trace",
         "--pcap", f"{folder}/wrong.pcap"], 1)
    run([CCLOSIM, "run", f"{SOURCE}/examples/second-run.yaml", "--trace", f"{folder}/second.trace"])
    run([CCLOSIM, "run", "allreduce", "--trace", f"{folder}/right.trace"])
    run([CCLOSIM, "exec", "-n", "2", "--trace", f"{folder}/served.trace",
         f"{BUILD}/bin/example_allreduce", "16"])
    return folder


@cache
def reserve_ports() -> tuple[int, socket.socket]:
    """Takes a block and its lock, as tests/support/socket_ports.c does."""
    for first in range(20000, 32000, 16):
        lock = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        try:
            lock.bind(f"\0cclosim-test-ports-{first}".ljust(108, "\0"))
            for port in range(first, first + 16):
                socket.create_server(("127.0.0.1", port)).close()
            return first, lock
        except OSError:
            lock.close()
    raise AssertionError("no ports are free")


def stop_at_once() -> None:
    """A server takes the signal as soon as it is ready."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.kill(os.getpid(), signal.SIGTERM)


def words_of(command: str) -> list[str]:
    names = {"i": inputs(), "e": SOURCE / "examples", "c": SOURCE / "tests/fuzz/corpus",
             "s": SOURCE, "b": BUILD, "p": reserve_ports()[0]}
    words = [word.format(**names) for word in shlex.split(command)]
    return words if os.path.isabs(words[0]) else [CCLOSIM, *words]


@dataclass
class Ending:
    status: int
    stdout: bytes
    stderr: str
    files: dict[str, bytes]


def timeless(text: bytes) -> bytes:
    return re.sub(rb' time="[0-9.]+"', b"", text)


def attempt(command: str, shell: str = "", earlier: dict[str, bytes] | None = None,
            **shortages: object) -> Ending:
    """In a folder of its own, which holds the `earlier` files. `shell` runs first."""
    words = words_of(command)
    is_server = re.match(r"serve |.*cclo_emu ", command)
    variables = {f"SHORTAGE_{name.upper()}": str(value) for name, value in shortages.items()}
    if variables:
        variables["LD_PRELOAD"] = SHORTAGE
    if shell:
        exports = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
        words, variables = ["sh", "-c", f'{shell}; {exports}exec "$@"', "-", *words], {}
    folder = Path(tempfile.mkdtemp())
    try:
        for name, contents in (earlier or {}).items():
            (folder / name).write_bytes(contents)
        result = subprocess.run(words, capture_output=True, cwd=folder, env=os.environ | variables,
                                stdin=subprocess.DEVNULL, timeout=120,
                                preexec_fn=stop_at_once if is_server else None)
        files = {path.name: timeless(path.read_bytes()) for path in folder.iterdir()
                 if not path.is_symlink()}
    finally:
        shutil.rmtree(folder)
    return Ending(result.returncode, result.stdout, result.stderr.decode(errors="replace"), files)


@cache
def usual(command: str) -> Ending:
    ending = attempt(command)
    assert ending.status in (0, 1), f"{command}: {ending.stderr}"
    return ending


def whole_files(ending: Ending) -> dict[str, bytes]:
    """Traces and journals grow under their final names, and are of use when cut short."""
    return {name: contents for name, contents in ending.files.items()
            if not name.endswith((".trace", ".journal"))}
