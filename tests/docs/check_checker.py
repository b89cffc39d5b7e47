"""The check of the manual's commands must be able to fail. The argument is the build tree."""

import sys
import unittest
from pathlib import Path

from check_commands import faults_of
from checks import main
from page import matches

BUILD = Path(sys.argv[1]).resolve()


def block(language: str, *lines: str) -> str:
    return "".join(f"{line}\n" for line in (f"```{language}", *lines, "```"))


class Checker(unittest.TestCase):
    def assert_faults(self, page: str, *lines: int) -> None:
        self.assertEqual([line for line, _ in faults_of(page, BUILD)], list(lines))

    def test_a_status_must_be_the_stated_one(self) -> None:
        self.assert_faults(block("sh", "cclosim run nop", "cclosim run no  # exits with 2"))
        self.assert_faults(block("sh", "true", "cclosim run no", "true  # exits with 1"), 3, 4)
        self.assert_faults(block("sh", "cclosim run no | cat"), 2)
        self.assert_faults(block("sh", "true", "exit 0", "true"), 3)

    def test_output_must_be_the_shown_one(self) -> None:
        self.assert_faults(block("console", "$ cclosim run nop", "nop on 2 ranks: ok", "..."))
        self.assert_faults(block("console", "$ cclosim run nop", "nop on 3 ranks: ok", "..."), 2)
        self.assert_faults(block("console", "$ echo warning >&2"), 2)

    def test_dots_stand_for_no_more_than_they_should(self) -> None:
        self.assertTrue(matches(["a ... d", "...", "z"], ["a b c d", "x", "y", "z"]))
        self.assertTrue(matches(["a", "...", "z"], ["a", "z"]))
        self.assertFalse(matches(["a ... d"], ["a b", "c d"]))
        self.assertFalse(matches(["...", "z"], ["xz"]))
        self.assertFalse(matches(["a"], ["a", "b"]))
        self.assertFalse(matches(["1.5"], ["105"]))

    def test_a_page_is_one_session(self) -> None:
        self.assert_faults("<!-- file: it.yaml -->\n" + block("yaml", "it's: $HOME") +
                           "<!-- given: name=it.yaml -->\n" +
                           block("console", "$ cat \\", "  $name", "it's: $HOME"))

    def test_only_a_reason_leaves_a_command_out(self) -> None:
        self.assert_faults("<!-- not run: it needs cards -->\n" + block("sh", "false"))
        self.assert_faults("<!-- not run: it needs cards -->\n" + block("sh", "false") * 2, 6)
        self.assert_faults("<!-- not run -->\n" + block("sh", "true"), 1)
        self.assert_faults(block("", "true"), 1)
        self.assert_faults(block("bash", "true"), 1)
        self.assert_faults(block("text", "$ true"), 2)
        self.assert_faults("    cclosim run nop\n", 1)


if __name__ == "__main__":
    main()
