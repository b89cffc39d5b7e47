"""A small use of every command and of every output. Arguments: the build and source trees."""

import os
import re
import shlex
import shutil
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

# {i} is the folder of inputs, {e} that of the examples, {s} the source tree and {b} the build.
COMMANDS = [
    "run allreduce --count 2K --traffic --counters --critical-path --json --junit out.xml",
    "run reduce --input {i}/in.csv --output out.csv --trace out.trace --pcap out.pcap",
    "run bcast --ranks 4 --topology fat-tree --loss 1% --fault 'drop ack nth=1' --plot out.svg",
    "run {e}/hang-after-alltoall.yaml --junit out.xml",
    "run allreduce --algorithm {e}/algorithms/ring-allreduce.xml",
    "run barrier --topology {e}/topologies/ring.yaml",
    "run bcast --firmware {b}/firmware/chain.so",
    "run nop --profile {s}/tests/sim/stored/profile-version-1.yaml",
    "exec -n 2 --trace out.trace --pcap out.pcap {b}/bin/example_allreduce 16",
    "show {i}/wrong.trace --json",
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
    run([CCLOSIM, "run", "allreduce", "--trace", f"{folder}/right.trace"])
    run([CCLOSIM, "exec", "-n", "2", "--trace", f"{folder}/served.trace",
         f"{BUILD}/bin/example_allreduce", "16"])
    return folder


def words_of(command: str) -> list[str]:
    folders = {"i": inputs(), "e": SOURCE / "examples", "s": SOURCE, "b": BUILD}
    words = [word.format(**folders) for word in shlex.split(command)]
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
                                stdin=subprocess.DEVNULL, timeout=120)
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
