"""What a page of the manual asks its reader to do. docs/testing.md gives the notation."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
RUN = ("sh", "console")
SHOWN = ("text", "yaml", "json", "xml", "csv", "c", "cmake", "systemverilog")
LOOKS_LIKE_COMMAND = re.compile(r"\s*(\$ |(build/bin/)?(cclosim|cclo_emu) [\w-]|scripts/\w)")


class Mistake(Exception):
    def __init__(self, line: int, text: str) -> None:
        super().__init__(text)
        self.line = line


@dataclass
class Block:
    line: int  # of its first line of text
    language: str
    lines: list[str]
    marker: str = ""
    argument: str = ""


@dataclass
class Command:
    line: int
    text: str
    output: list[str] | None = None  # None if the page does not show it

    @property
    def status(self) -> int:
        stated = re.search(r"#.*\bexits with (\d+)", self.text)
        return int(stated[1]) if stated else 0


def all_pages() -> list[Path]:
    return [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]


def read_fenced(first: int, fence: re.Match[str], lines: Iterator[tuple[int, str]]) -> Block:
    indent, ticks, language = fence.groups()
    if language not in RUN + SHOWN:
        raise Mistake(first, f"give the block one of these languages: {', '.join(RUN + SHOWN)}")
    block = Block(first + 1, language, [])
    for _, line in lines:
        if line.strip() == ticks:
            return block
        block.lines.append(line.removeprefix(indent))
    raise Mistake(first, "the block has no end")


def blocks_of(text: str) -> Iterator[Block]:
    """A `given` comment counts as a block of one command."""
    lines = enumerate(text.splitlines(), 1)
    marker = None
    for number, line in lines:
        if fence := re.fullmatch(r"(\s*)(```+|~~~+)(.*)", line):
            block = read_fenced(number, fence, lines)
            if marker:
                block.marker, block.argument = marker.groups()
            marker = None
            yield block
        elif marker:
            raise Mistake(number - 1, "a block must follow this marker at once")
        elif given := re.fullmatch(r"\s*<!-- given: (.+) -->", line):
            yield Block(number, "sh", [given[1]])
        elif line.lstrip().startswith("<!--"):
            marker = re.fullmatch(r"\s*<!-- (not run|file): (\S.*) -->", line)
            if not marker:
                raise Mistake(number, "write `not run: REASON`, `file: NAME` or `given: COMMAND`")
        elif line.startswith("    ") and LOOKS_LIKE_COMMAND.match(line):
            raise Mistake(number, "put the command in a block of `sh` or `console`")


def is_whole(command: str) -> bool:
    parsed = subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True)
    return not (command.endswith("\\") or parsed.returncode or parsed.stderr)


def read_command(first: int, text: str, lines: Iterator[tuple[int, str]]) -> Command:
    while not is_whole(text):
        following = next(lines, None)
        if not following:
            raise Mistake(first, "bash cannot parse this command")
        text += "\n" + following[1]
    return Command(first, text)


def commands_of_sh(block: Block) -> list[Command]:
    lines = enumerate(block.lines, block.line)
    return [read_command(number, line, lines) for number, line in lines
            if line.strip() and not line.lstrip().startswith("#")]


def commands_of_console(block: Block) -> list[Command]:
    commands, output = [], None
    lines = enumerate(block.lines, block.line)
    for number, line in lines:
        if line.startswith("$ "):
            commands.append(read_command(number, line[2:], lines))
            output = commands[-1].output = []
        elif output is None:
            raise Mistake(number, "a `console` block starts with `$ ` and a command")
        else:
            output.append(line)
    return commands


def command_that_writes(block: Block) -> Command:
    contents = shlex.quote("\n".join(block.lines))
    return Command(block.line, f"printf '%s\\n' {contents} >{shlex.quote(block.argument)}")


def refuse_commands(block: Block) -> None:
    for number, line in enumerate(block.lines, block.line):
        if block.language == "text" and LOOKS_LIKE_COMMAND.match(line):
            raise Mistake(number, "a command belongs in a block of `sh` or `console`")


def commands_of(text: str) -> list[Command]:
    commands = []
    for block in blocks_of(text):
        if block.marker == "not run":
            continue
        if block.marker == "file":
            commands.append(command_that_writes(block))
        elif block.language == "sh":
            commands += commands_of_sh(block)
        elif block.language == "console":
            commands += commands_of_console(block)
        else:
            refuse_commands(block)
    return commands


def matches(shown: list[str], output: list[str]) -> bool:
    """`...` stands for any lines if it is alone, and otherwise for any text within a line."""
    def pattern_of(line: str) -> str:
        if line.strip() == "...":
            return r"(?:.*\n)*?"
        return ".*".join(map(re.escape, re.split(r" ?\.\.\. ?", line.rstrip()))) + r"\n"

    text = "".join(line.rstrip() + "\n" for line in output)
    return re.fullmatch("".join(map(pattern_of, shown)) + r"\n*", text) is not None
