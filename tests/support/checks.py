"""What the tests in Python share."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec

SKIPPED = 77

# Variables that keep Open MPI on this machine, whatever its cores and its user.
MPI_ON_LOOPBACK = dict(
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader", OMPI_MCA_oob_tcp_if_include="lo", OMPI_MCA_plm="isolated",
    OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_odls_base_sigkill_timeout="0")


def run(command: list[str], status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if result.returncode != status:
        raise AssertionError(f"{' '.join(command)}: exit {result.returncode}\n{result.stderr}")
    return result


def output_of(command: list[str], **variables: str) -> str:
    return run(command, 0, **variables).stdout


class InScratchFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)


def require(tools: dict[str, object]) -> None:
    """Without them the test is skipped, which CI must not let pass."""
    missing = " and ".join(name for name, found in tools.items() if not found)
    if missing:
        print(f"this test needs {missing}")
        sys.exit(1 if os.environ.get("CI") == "true" else SKIPPED)


def require_scapy_and_tshark() -> None:
    require({"tshark": shutil.which("tshark"), "python3-scapy": find_spec("scapy")})


def main() -> None:
    unittest.main(argv=sys.argv[:1], verbosity=2)
