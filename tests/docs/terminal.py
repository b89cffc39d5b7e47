"""Types commands into one shell, as a reader does in a checkout that has been built."""

import contextlib
import errno
import os
import pty
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checks import MPI_ON_LOOPBACK
from page import SOURCE

PATIENCE_SECONDS = 600
END_OF_COMMAND = "\x1e"

# The blocks of tests/support/socket_ports.c, with the same locks.
PORTS_IN_BLOCK = 16
FIRST_PORTS = range(20000, 32768 - PORTS_IN_BLOCK, PORTS_IN_BLOCK)


@dataclass
class Outcome:
    status: int
    output: list[str]


@contextlib.contextmanager
def reserved_ports() -> Iterator[int]:
    for first in FIRST_PORTS:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as lock:
            try:
                lock.bind(f"\0cclosim-test-ports-{first}".ljust(108, "\0"))
                for port in range(first, first + PORTS_IN_BLOCK):
                    socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                continue
            yield first
            return
    raise RuntimeError("no block of ports is free")


def furnish(folder: Path, build: Path) -> None:
    shutil.copytree(SOURCE / "examples", folder / "examples")
    for name in ("docs", "share", "tests"):
        (folder / name).symlink_to(SOURCE / name)
    (folder / "build").symlink_to(build)


def environment(folder: Path, build: Path, port: int) -> dict[str, str]:
    return MPI_ON_LOOPBACK | {
        "PATH": f"{build / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(build / "lib/pkgconfig"),
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "CCLOSIM_SERVER": str(port),
    }


def script_of(commands: list[str], port: int) -> str:
    """The default port may be another server's, so the page's servers get one of their own."""
    lines = ["set -o pipefail", "trap 'kill $(jobs -p) 2>/dev/null' EXIT"]
    for command in commands:
        lines.append(re.sub(r"cclosim (serve|reprogram)\b", rf"\g<0> --port {port}", command))
        lines.append(f"printf '{END_OF_COMMAND}%d{END_OF_COMMAND}' $?")
    return "\n".join(lines)


def read_until_closed(terminal: int) -> str:
    data = b""
    while select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
        try:
            data += os.read(terminal, 1 << 16)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            break
    return data.decode(errors="replace")


def run_on_terminal(script: str, folder: Path, variables: dict[str, str]) -> str:
    """Only on a terminal do stdout and stderr mix in the order that a reader sees."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=theirs,
                          stderr=theirs, cwd=folder, env=variables, start_new_session=True) as bash:
        os.close(theirs)
        try:
            return read_until_closed(ours)
        finally:
            os.close(ours)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(bash.pid, signal.SIGKILL)


def on_screen(output: str) -> list[str]:
    """A line of progress is erased by the next."""
    lines = [line.rpartition("\r\033[K")[2].rstrip("\r").expandtabs()
             for line in output.split("\n")]
    return lines if lines[-1] else lines[:-1]


def type_in(commands: list[str], build: Path) -> list[Outcome]:
    """There are fewer outcomes than commands if one ends the shell, or never ends."""
    with tempfile.TemporaryDirectory() as scratch, reserved_ports() as port:
        folder = Path(scratch)
        furnish(folder, build)
        screen = run_on_terminal(script_of(commands, port), folder,
                                 environment(folder, build, port))
    parts = screen.split(END_OF_COMMAND)
    return [Outcome(int(status), on_screen(output))
            for output, status in zip(parts[::2], parts[1::2])]
