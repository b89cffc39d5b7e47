"""`--junit`, read back by expat. The arguments are cclosim and the plug-in probe.so."""

import os
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from checks import InScratchFolder, main, run

CCLOSIM, PROBE = sys.argv[1:3]
HOST_PROGRAMS = Path(CCLOSIM).parents[1] / "tests/host"

MIXED = """\
title: Mixed
runs:
  - {name: right, calls: [barrier]}
  - name: wrong
    calls: &mismatch
      - {op: allreduce, ranks: 0, func: sum, count: 16, dtype: int32, input: {start: 1}}
      - {op: allreduce, ranks: 1, func: max, count: 16, dtype: int32, input: {start: 1}}
  - {name: wrong as expected, calls: *mismatch, expect: {status: wrong}}
  - {name: right but unexpected, calls: [barrier], expect: {status: hang}}
  - {name: stuck, calls: [{op: recv, ranks: 1, from: 0, tag: 7}]}
"""


class JUnit(InScratchFolder):
    def setUp(self) -> None:
        super().setUp()
        Path("mixed.yaml").write_text(MIXED)

    def suite_of(self, status: int, *arguments: str) -> ElementTree.Element:
        """Also checks the totals, and that the option changes nothing else."""
        plain, both = (subprocess.run([CCLOSIM, "run", *arguments, *more], capture_output=True)
                       for more in ([], ["--junit", "out.xml"]))
        self.assertEqual((both.returncode, both.stdout, both.stderr),
                         (status, plain.stdout, plain.stderr))
        self.assertEqual(plain.returncode, status)
        root = ElementTree.parse("out.xml").getroot()
        (suite,) = root
        self.assertEqual((root.tag, suite.tag), ("testsuites", "testsuite"))
        for element in root, suite:
            for total, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
                self.assertEqual(int(element.attrib[total]), len(list(suite.iter(tag))))
            self.assertRegex(element.attrib["time"], r"^\d+\.\d{3}$")
        self.assertEqual(int(suite.attrib["skipped"]), len(list(suite.iter("skipped"))))
        return suite

    def test_each_run_of_an_operation_is_a_case(self) -> None:
        suite = self.suite_of(0, "allreduce", "--count", "8", "--runs", "2", "--json")
        self.assertEqual([(case.get("classname"), case.get("name")) for case in suite],
                         [("allreduce", f"allreduce of 8 float32 on 2 ranks, run {number}")
                          for number in (1, 2)])
        self.assertEqual(suite.get("failures"), "0")

    def test_failures_carry_their_explanation(self) -> None:
        suite = self.suite_of(1, "mixed.yaml")
        right, wrong, expected, unexpected, stuck = (case.find("failure") for case in suite)
        self.assertEqual((suite.get("name"), suite.get("file")), ("Mixed", "mixed.yaml"))
        self.assertEqual((suite[1].get("classname"), suite[1].get("name")),
                         ("mixed", "run 2, wrong"))
        self.assertEqual((right, expected), (None, None))
        self.assertEqual([failure.get("type") for failure in (wrong, unexpected, stuck)],
                         ["wrong", "unexpected", "hang"])
        self.assertRegex(wrong.get("message"), r"^rank \d: element \d+ of allreduce's result.*\d$")
        self.assertIn("call-mismatch", wrong.text)
        self.assertIn("call-mismatch", suite[2].findtext("system-err"))
        self.assertIn("mixed.yaml:9: the status is ok, and hang was expected", unexpected.text)
        self.assertIn("nothing can move\n  rank 1 waits in recv for rank 0, tag 7", stuck.text)

    def test_errata_fail_a_case_only_if_asked_to(self) -> None:
        call = "allreduce", "--count", "1", "--ranks", "4"
        self.assertIn("real cards have", self.suite_of(0, *call)[0].findtext("system-err"))
        failure = self.suite_of(1, *call, "--fail-on-errata")[0].find("failure")
        self.assertIn("real cards would fail", failure.get("message"))

    @unittest.skipUnless(os.path.exists(PROBE), "this build has no RTL")
    def test_runs_after_a_halt_are_skipped(self) -> None:
        suite = self.suite_of(1, "allreduce", "--dtype", "float64", "--runs", "3",
                              "--plugin", PROBE)
        self.assertIn("probe.so stopped", suite[0].find("failure").get("message"))
        self.assertEqual([case[0].tag for case in suite], ["failure", "skipped", "skipped"])

    def test_words_stay_text(self) -> None:
        typed = r'''"<a b=\"c\">&amp; ]]> 'x'\t\r\n\u00e9\u20ac\U0001F600 \x01\e\x9b\uFFFF"'''
        read = '''<a b="c">&amp; ]]> 'x'\t\r\n\u00e9\u20ac\U0001F600 ''' + "\ufffd" * 4
        Path("s.yaml").write_text(f"title: {typed}\nruns: [{{name: {typed}, calls: [nop]}}]")
        suite = self.suite_of(0, "s.yaml")
        self.assertEqual((suite.get("name"), suite[0].get("name")), (read, f"run 1, {read}"))

    def test_paths_need_not_be_utf8(self) -> None:
        # Stray, overlong, a surrogate, beyond Unicode, five bytes long, and cut short.
        broken = (b"\xff", b"\x80", b"\xc0\xbc", b"\xe0\x80\xbc", b"\xed\xa0\x80",
                  b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80\x80", b"\xe2\x82")
        path = os.fsdecode(b"".join(b"<" + part for part in broken))
        Path(path).write_text("runs: [{calls: [nop], expect: {status: hang}}]")
        suite = self.suite_of(1, path)
        for text in suite.get("name"), suite[0].get("classname"), suite[0].findtext("failure"):
            self.assertRegex(text, "^(<\ufffd+){8}($|:1: )")

    def test_no_other_file_is_written_over(self) -> None:
        inputs = {"table.csv": "1,2\n", "star.yaml": "kind: star\n", "mixed.yaml": MIXED}
        for name, text in inputs.items():
            Path(name).write_text(text)
        os.symlink("mixed.yaml", "link.xml")
        for arguments in ("mixed.yaml --junit link.xml", "copy --input table.csv --junit table.csv",
                          "copy --topology star.yaml --junit star.yaml",
                          *(f"copy --{option} a.svg --junit ./a.svg"
                            for option in ("trace", "output", "pcap", "plot"))):
            self.assertIn(" over", run([CCLOSIM, "run", *arguments.split()], 2).stderr)
        run(["sh", "-c", '"$0" run - --junit mixed.yaml <mixed.yaml', CCLOSIM], 2)
        self.assertEqual({name: Path(name).read_text() for name in inputs}, inputs)
        self.assertEqual(set(os.listdir()), {*inputs, "link.xml"})

    def test_a_file_that_cannot_be_written_is_an_error(self) -> None:
        for subject, path, status, words in (("nop", "no/out.xml", 2, "cannot write no/out.xml"),
                                             ("mixed.yaml", "/dev/full", 1, "cannot write"),
                                             ("nop", "-", 2, "stdout is for the report")):
            self.assertIn(words, run([CCLOSIM, "run", subject, "--junit", path], status).stderr)

    def exec_case(self, status: int, *arguments: str) -> ElementTree.Element:
        run([CCLOSIM, "exec", "--junit", "out.xml", *arguments], status)
        ((case,),) = root = ElementTree.parse("out.xml").getroot()
        self.assertEqual([(part.get("tests"), part.get("failures")) for part in (root, root[0])],
                         [("1", str(status))] * 2)
        return case

    def test_a_program_is_one_case(self) -> None:
        case = self.exec_case(0, "-n", "3", "/bin/true", "<a>\x01")
        self.assertEqual((case.get("classname"), case.get("name")),
                         ("true", "/bin/true <a>\ufffd on 3 ranks"))
        self.assertEqual([part.tag for part in case], ["system-out"])
        failure = self.exec_case(1, "sh", "-c", "exit $CCLO_RANK").find("failure")
        self.assertEqual((failure.get("type"), failure.get("message")),
                         ("error", "rank 1 has exited with status 1"))

    def test_a_programs_hang_is_explained_and_a_long_log_keeps_its_end(self) -> None:
        failure = self.exec_case(1, f"{HOST_PROGRAMS}/misbehave", "wrong-tag").find("failure")
        self.assertEqual((failure.get("type"), failure.get("message")),
                         ("hang", "1 stuck call failed"))
        self.assertIn("rank 1 waits in recv for rank 0, tag 7", failure.text)
        log = self.exec_case(0, "-l4", f"{HOST_PROGRAMS}/soak_program", "120",
                             "well").findtext("system-err")
        self.assertRegex(log, r"(?s)^rank \d.*: config with count 0 returns [^\n]*\n$")
        self.assertNotIn("config", log[:1000])

    def test_exec_checks_the_file_before_it_starts_a_rank(self) -> None:
        for options, words in (("--junit no/out.xml", "cannot write no/out.xml"),
                               ("--junit -", "needs a file"), ("--junit a --trace ./a", " over")):
            command = [CCLOSIM, "exec", *options.split(), "touch", "started"]
            self.assertIn(words, run(command, 2).stderr)
        self.assertEqual(os.listdir(), ["mixed.yaml"])
        self.assertIn("cannot write",
                      run([CCLOSIM, "exec", "--junit", "/dev/full", "true"], 2).stderr)

    def test_explore_refuses_it(self) -> None:
        self.assertIn("does not take --junit",
                      run([CCLOSIM, "explore", "nop", "--junit", "out.xml"], 2).stderr)


if __name__ == "__main__":
    main()
