"""An installation, used as its users do. The arguments are the build tree, cmake and cpack."""

import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from checks import main, output_of, run
from interface import BUILD, SOURCE, commands, functions, needs

CMAKE, CPACK = sys.argv[2:4]
STAND_IN = "libcclosim_coyote.so.0"
FIRMWARE_OPTIONS = "-shared -fPIC $(pkg-config --cflags --libs cclosim-firmware)"
HAS_COYOTE = unittest.skipUnless((BUILD / "lib" / STAND_IN).exists(), "this build has no C++")


class Installation:
    """The tests of either kind. A subclass installs, and sets `prefix`."""

    scratch: Path
    prefix: Path

    @classmethod
    def make_scratch(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name).resolve()
        shutil.copytree(Path(__file__).parent / "users_project", cls.scratch / "project")
        for example in "allreduce.c", "in_process.c":
            shutil.copy(SOURCE / "examples" / example, cls.scratch / "project")
        shutil.copy(SOURCE / "tests/sim/firmware/emulated.cpp", cls.scratch / "project")

    def shell(self, line: str) -> str:
        return output_of(["sh", "-ec", f"cd {self.scratch}/project; {line}"],
                         PATH=f"{self.prefix}/bin:{os.environ['PATH']}",
                         PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig")

    def assert_uses_own_library(self, program: str, library: str = "libcclo.so.0") -> None:
        found = re.search(rf"{library} => (\S+)", self.shell(f"ldd {program}"))
        self.assertTrue(os.path.samefile(found[1], self.prefix / "lib" / library))

    def test_cclosim_runs(self) -> None:
        self.assertIn("on 2 ranks: ok", self.shell("cclosim run allreduce"))

    def test_a_program_builds_with_pkg_config(self) -> None:
        self.shell("cc allreduce.c $(pkg-config --cflags --libs cclo)")
        self.assert_uses_own_library("./a.out")
        self.assertEqual(self.shell("cclosim exec -n 4 ./a.out").count("4096 of 4096 sums"), 4)

    def test_a_cluster_runs_within_a_program(self) -> None:
        self.assertIn("rank 3: the sum is 10", self.shell(
            "cc in_process.c -o in_process $(pkg-config --cflags --libs cclo); ./in_process"))

    def test_the_example_firmware_builds_with_pkg_config(self) -> None:
        self.assertIn("on 2 ranks: ok", self.shell(
            f"cc {FIRMWARE_OPTIONS} {self.prefix}/share/doc/cclosim/examples/firmware/chain.c"
            " -o chain.so; cclosim run allreduce --firmware chain.so"))
        self.assertTrue((self.prefix / "include/cclosim/firmware/Stream.h").exists())

    @HAS_COYOTE
    def test_the_coyote_backend_finds_the_stand_in(self) -> None:
        self.assert_uses_own_library(f"{self.prefix}/lib/cclosim/device_coyote.so", STAND_IN)

    def test_a_program_builds_with_cmake(self) -> None:
        self.shell(f"'{CMAKE}' -B build -DCMAKE_PREFIX_PATH={self.prefix}; '{CMAKE}' --build build")
        self.assert_uses_own_library("build/allreduce")
        self.assertIn("0 tests failed out of 1", self.shell(f"'{CMAKE}' --build build -t test"))

    def test_the_library_exports_just_the_header(self) -> None:
        symbols = self.shell(f"nm -D --defined-only {self.prefix}/lib/libcclo.so").splitlines()
        self.assertEqual({line.split()[2].split("@")[0] for line in symbols if " A " not in line},
                         functions())

    def test_nothing_leads_back_to_the_trees(self) -> None:
        binaries = self.shell(f"readelf -d {self.prefix}/bin/* $(find {self.prefix} -name '*.so')")
        texts = [path.read_text() for folder in ("lib/cmake/cclo", "lib/pkgconfig", "share/cclosim")
                 for path in (self.prefix / folder).iterdir() if path.is_file()]
        for text in binaries, *texts:
            self.assertNotIn(f"{SOURCE}/", text)
            self.assertNotIn(f"{BUILD}/", text)

    @needs("man")
    def test_the_manuals_are_found(self) -> None:
        for name in "cclo_emu", "cclo_open", *(f"cclosim-{command}" for command in commands()):
            self.assertIn(f"{self.prefix}/share/man/", self.shell(f"man -w {name}"))


class MovedPrefix(Installation, unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.make_scratch()
        run([CMAKE, "--install", str(BUILD), "--prefix", str(cls.scratch / "first")])
        cls.prefix = (cls.scratch / "first").rename(cls.scratch / "moved")

    # C++ compiles slowly, so the package goes without these tests.
    @needs("c++")
    def test_firmware_in_emulation_mode_builds_optimised(self) -> None:
        self.assertIn("on 2 ranks: ok", self.shell(
            f"c++ -O2 {FIRMWARE_OPTIONS} emulated.cpp -o emulated.so;"
            "cclosim run sendrecv --firmware emulated.so"))

    @HAS_COYOTE
    def test_a_program_for_coyote_builds_both_ways(self) -> None:
        self.shell("c++ coyote/host.cpp $(pkg-config --cflags --libs cclosim-coyote) -o host;"
                   f"'{CMAKE}' -S coyote -B coyote/build -DCMAKE_PREFIX_PATH={self.prefix};"
                   f"'{CMAKE}' --build coyote/build")
        for program in "./host", "coyote/build/host":
            self.assert_uses_own_library(program, STAND_IN)
            self.assertEqual(self.shell(f"cclosim exec -n 2 {program}").count("vFPGA 0"), 2)


@needs("dpkg-deb", "dpkg-shlibdeps")
class Package(Installation, unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.make_scratch()
        run([CPACK, "--config", str(BUILD / "CPackConfig.cmake"), "-B", str(cls.scratch),
             "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"])
        (cls.package,) = map(str, cls.scratch.glob("cclosim_*.deb"))
        run(["dpkg-deb", "-x", cls.package, str(cls.scratch / "root")])
        cls.prefix = cls.scratch / "root/usr"

    def control(self, option: str, name: str) -> str:
        return output_of(["dpkg-deb", option, self.package, name])

    def test_optional_modules_bring_no_hard_dependency(self) -> None:
        depends = self.control("--field", "Depends")
        self.assertRegex(depends, r"libc6 \(>= .*libzmq")
        self.assertNotRegex(depends, "xrt|systemc|cclosim")
        for module, field, library in (("device_xrt.so", "Suggests", "libxrt"),
                                       ("cclo_systemc.so", "Recommends", "libsystemc")):
            self.assertEqual(library in self.control("--field", field),
                             (self.prefix / "lib/cclosim" / module).exists())

    def test_it_keeps_debians_rules(self) -> None:
        self.assertEqual(self.control("--info", "triggers"), "activate-noawait ldconfig\n")
        self.assertIn("libcclo 0 cclosim (>= ", self.control("--info", "shlibs"))
        self.assertIn("Apache-2.0", (self.prefix / "share/doc/cclosim/copyright").read_text())
        self.assertEqual({page.suffix for page in self.prefix.glob("share/man/*/*")}, {".gz"})


if __name__ == "__main__":
    for variable in "LD_LIBRARY_PATH", "DESTDIR", "MANPATH":
        os.environ.pop(variable, None)
    main()
