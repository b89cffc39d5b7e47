"""What is past a limit of docs/limits.md is refused with that limit, and with little memory."""

import os
from pathlib import Path

from checks import InScratchFolder, main
from commands import SOURCE, attempt

CAP = "ulimit -v 150000"
MIB = 1 << 20


class StatedLimits(InScratchFolder):
    def assert_refused(self, command: str, limit: str) -> None:
        with self.subTest(command=command):
            ending = attempt(command.replace("FILE", os.path.abspath("file")), CAP)
            self.assertEqual((ending.status, ending.stdout), (2, b""), ending.stderr)
            self.assertIn(limit.replace(",", ""), ending.stderr.replace(",", ""))
            self.assertIn(limit, (SOURCE / "docs/limits.md").read_text())

    def test_the_command_line(self):
        Path("file").write_text("op,bytes,time_ns\nbcast,64,5000\n")
        for command, limit in (
                ("run nop --ranks 8193", "8,192"),
                ("explore nop --ranks 8193", "8,192"),
                ("sweep nop --ranks 2,8193", "8,192"),
                ("advise --ranks 8193 barrier", "8,192"),
                ("verify bcast --ranks 8193 --input {i}/in.csv --observed {i}/in.csv", "8,192"),
                ("calibrate FILE --ranks 8193", "8,192"),
                ("serve --ranks 513", "512"),
                ("exec -n 513 true", "512"),
                ("{b}/bin/cclo_emu -s 513", "512"),
                ("run nop --ranks 1025 --engine rtl", "1,024"),
                ("run copy --count 4G --no-payload", "4,294,967,295"),
                ("run nop --rx-buffers 291", "290"),
                ("run nop --runs 100001", "100,000"),
                ("run nop" + " --fault 'drop ack'" * 65, "64"),
                ("explore nop --jobs 1025", "1,024"),
                ("sweep copy --count 1..1000:+1 --ranks 1..101:+1", "100,000")):
            self.assert_refused(command, limit)

    def test_long_files(self):
        for command, mebibytes, limit in (("run FILE", 16, "16 MiB"),
                                          ("profile FILE", 16, "16 MiB"),
                                          ("run nop --topology FILE", 16, "16 MiB"),
                                          ("run nop --firmware FILE", 256, "256 MiB"),
                                          ("calibrate FILE", 256, "256 MiB"),
                                          ("run copy --input FILE", 512, "512 MiB"),
                                          ("check FILE", 512, "512 MiB"),
                                          ("explain FILE", 1024, "1,024 MiB"),
                                          ("import FILE", 1024, "1,024 MiB")):
            with open("file", "wb") as sparse:
                sparse.truncate(mebibytes * MIB + 1)
            self.assert_refused(command, limit)

    def test_deep_nesting(self):
        for command, start, limit in (("run FILE", "runs: ", "16"),
                                      ("check FILE", '{"name": ', "16"),
                                      ("explain FILE", '{"cclo_record": 1, "event": ', "32"),
                                      ("run copy --input FILE", "tensor(", "64")):
            Path("file").write_text(start + "[" * 100000 + "1" + "]" * 100000 + "}\n")
            self.assert_refused(command, limit)

    def test_long_scenarios(self):
        for text, limit in (("cluster: {ranks: 8193}\nruns: [{calls: [nop]}]", "8,192"),
                            ("runs: [{calls: [nop], repeat: 100001}]", "100,000")):
            Path("file").write_text(text)
            self.assert_refused("run FILE", limit)


if __name__ == "__main__":
    main()
