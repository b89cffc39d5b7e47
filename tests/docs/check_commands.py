#!/usr/bin/python3 -B
"""Runs the commands that the manual shows. Arguments: the build tree, and any pages."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from checks import require  # noqa: E402
from page import Command, Mistake, all_pages, commands_of, matches  # noqa: E402
from terminal import Outcome, type_in  # noqa: E402

LINES_REPORTED = 80


def fault_of(command: Command, outcome: Outcome) -> str | None:
    if outcome.status != command.status:
        fault = f"it exits with {outcome.status}, and the page expects {command.status}"
    elif command.output is not None and not matches(command.output, outcome.output):
        fault = "the page shows other output"
    else:
        return None
    return "\n".join([fault, f"$ {command.text}", *outcome.output[:LINES_REPORTED]])


def faults_of(text: str, build: Path) -> list[tuple[int, str]]:
    """Each has its line."""
    try:
        commands = commands_of(text)
    except Mistake as mistake:
        return [(mistake.line, str(mistake))]
    outcomes = type_in([command.text for command in commands], build)
    faults = [(command.line, fault) for command, outcome in zip(commands, outcomes)
              if (fault := fault_of(command, outcome))]
    if len(outcomes) < len(commands):
        faults.append((commands[len(outcomes)].line, "it ends the shell, or never ends"))
    return faults


def check(page: Path, build: Path) -> bool:
    start = time.monotonic()
    faults = faults_of(page.read_text(), build)
    report = [f"{os.path.relpath(page)}:{line}: {fault}\n" for line, fault in faults]
    report.append(f"{page.name}: {'FAILED' if faults else 'ok'}, {time.monotonic() - start:.1f} s")
    print("\n".join(report), flush=True)
    return not faults


def require_all_features(build: Path) -> None:
    modules = build / "lib/cclosim"
    require({program: shutil.which(program) for program in ("gnuplot", "mpirun", "tshark")} |
            {name: (modules / name).exists() for name in ("cclo_rtl.so", "cclo_systemc.so")})


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    pages = [Path(name) for name in sys.argv[2:]]
    if not pages:
        require_all_features(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda page: check(page, build), pages or all_pages()))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
