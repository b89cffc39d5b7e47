"""What the manual refers to must be there. The argument is the build tree."""

import re
import sys
import unittest
from functools import cache
from pathlib import Path

from checks import main, output_of
from page import SOURCE, all_pages

CCLOSIM = str(Path(sys.argv[1]) / "bin/cclosim")
OUR_FOLDERS = "core|traces|net|model|rtl|host|sim|tests|scripts|examples|packaging"


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


@cache
def help_of(*command: str) -> str:
    return output_of([CCLOSIM, *command, "--help"])


def commands() -> list[str]:
    return re.findall(r"^  ([a-z]+)  ", help_of(), re.M)


class Manual(unittest.TestCase):
    def test_each_link_leads_somewhere(self) -> None:
        dead = [f"{page.name}: {target}#{anchor}"
                for page in all_pages() for target, anchor in links_of(page)
                if not target.exists() or (anchor and anchor not in anchors_of(target))]
        self.assertEqual(dead, [])

    def test_the_readme_leads_to_each_page(self) -> None:
        readme, *pages = all_pages()
        self.assertEqual(set(pages) - {target for target, _ in links_of(readme)}, set())

    def test_each_source_file_that_it_names_is_there(self) -> None:
        missing = [f"{page.name}: {path}" for page in all_pages()
                   for path in re.findall(rf"`((?:{OUR_FOLDERS})/[\w/-]+\.\w+)`", prose_of(page))
                   if not (SOURCE / path).exists()]
        self.assertEqual(missing, [])

    def test_commands_within_sentences_have_real_options(self) -> None:
        for page in all_pages():
            for command, words in re.findall(r"`cclosim ([a-z]+)([^`]*)`", prose_of(page)):
                for option in re.findall(r" (--[a-z-]+)", words):
                    self.assertRegex(help_of(command), rf"{option}\b", page.name)

    def test_each_command_takes_json_and_has_examples(self) -> None:
        self.assertIn("run", commands())
        for command in commands():
            self.assertRegex(help_of(command), r"\n  --json ")
            self.assertRegex(help_of(command), rf"\nexamples:\n(.+\n)*  .*cclosim {command}\b")


if __name__ == "__main__":
    main()
