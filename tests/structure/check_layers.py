"""The rules of docs/architecture.md that a compiler lets pass.

The argument is a build tree with neither sanitizers nor link-time optimisation.
"""

import re
import sys
import unittest
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checks import main, output_of

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1])

ARROWS = {
    "core": [], "traces": ["core"], "net": ["traces"], "model": ["net"], "rtl": ["model"],
    "host": ["core"], "sim": ["rtl", "host"],
}
PRINTS_OR_EXITS = re.compile(
    r"(__)?v?printf(_chk)?|puts|putchar|perror|v?(err|warn)x?|stdout|stderr|(quick_|_)?exit|_Exit")

MAY_PRINT_OR_EXIT = {
    "rtl/module/guard.c",  # cannot survive a crash in another thread of users' native code
    "sim/firmware/imports.c",  # passes on what users' firmware prints
    "core/output.c",  # an output may be named "-"
}
MAY_HAVE_GLOBALS = {
    "rtl/module/guard.c",  # signal handlers
    "sim/firmware/sleep.c",  # stands in for functions of the C library, which take no context
}


@dataclass
class Symbol:
    file: str
    name: str
    kind: str  # nm's letter
    section: str


def reached_from(layer: str) -> set[str]:
    return {layer}.union(*map(reached_from, ARROWS[layer]))


def may_include(path: str, header: str) -> bool:
    folder = header.split("/")[0]
    if header.startswith("sim/cli/"):
        return path.startswith("sim/cli/")
    return folder == header or folder in reached_from(path.split("/")[0])


def symbols_of(layer: str) -> list[Symbol]:
    folder = BUILD / f"CMakeFiles/{layer}.dir"
    sources = (path.relative_to(SOURCE) for path in (SOURCE / layer).rglob("*.c"))
    objects = [str(path) for source in sources if (path := folder / f"{source}.o").exists()]
    table = output_of(["nm", "--print-file-name", "--format=sysv", *objects])
    rows = re.findall(r"\.dir/(\S+)\.o:(\S+) *\|[^|]*\| *(\w) *\|.*\|(.*)", table)
    if not rows:
        raise AssertionError(f"{layer} has not been built in {BUILD}")
    return [Symbol(*row) for row in rows]


@cache
def all_symbols() -> list[Symbol]:
    return [symbol for layer in ARROWS for symbol in symbols_of(layer)]


def library_symbols() -> list[Symbol]:
    return [symbol for symbol in all_symbols() if not symbol.file.startswith("sim/cli/")]


def is_variable(symbol: Symbol) -> bool:
    return symbol.kind in "BbCDd" and not symbol.section.startswith(".data.rel.ro")


class Layers(unittest.TestCase):
    def test_includes_follow_the_arrows(self) -> None:
        against = [f"{path}: {header}"
                   for layer in ARROWS for path in (SOURCE / layer).rglob("*.[ch]*")
                   for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M)
                   if not may_include(str(path.relative_to(SOURCE)), header)]
        self.assertEqual(against, [])

    def test_no_name_is_defined_twice(self) -> None:
        """From a static library the linker would take either, and say nothing."""
        files = defaultdict(list)
        for symbol in all_symbols():
            if symbol.kind in "BDRT":
                files[symbol.name].append(symbol.file)
        self.assertEqual({name: where for name, where in files.items() if len(where) > 1}, {})

    def test_only_the_programs_print_or_exit(self) -> None:
        imports = [symbol for symbol in library_symbols() if symbol.kind == "U"]
        self.assertEqual({symbol.file for symbol in imports
                          if PRINTS_OR_EXITS.fullmatch(symbol.name)}, MAY_PRINT_OR_EXIT)

    def test_only_the_programs_have_global_state(self) -> None:
        self.assertEqual({symbol.file for symbol in library_symbols() if is_variable(symbol)},
                         MAY_HAVE_GLOBALS)


if __name__ == "__main__":
    main()
