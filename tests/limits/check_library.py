"""When memory runs out, libcclo gives a status: it does not crash, hang or lose data."""

import os
import random
import tempfile
import unittest

from checks import main
from commands import SHORTAGE, attempt

SAMPLE = int(25 * float(os.environ.get("CCLOSIM_TEST_SCALE", 1)))
USER = "{b}/tests/limits/library_user"

# What the loader lacked is not known, so a module that it cannot load is a device that is missing.
ALLOWED = r"^(\[0\] )?(right|no memory|.*\.so[.0-9]*: .*)\n$"


def outcome(device: str | None, shell: str = "", **shortages: object) -> str:
    """Without a device the program has its own cluster. Only the program is short of memory."""
    if not device:
        ending = attempt(USER, shell, **shortages)
    else:
        exports = "".join(f"SHORTAGE_{name.upper()}={value} " for name, value in shortages.items())
        script = f"{shell or ':'}; CCLO_RECORD=record {exports}LD_PRELOAD={SHORTAGE} exec $0 open"
        ending = attempt(f"exec -n 1 --port {{p}} sh -c '{script}' {USER}",
                         f"export CCLO_DEVICE={device}")
    assert ending.status == 0, ending.stderr
    return ending.stdout.decode()


class Library(unittest.TestCase):
    def test_an_allocation_fails_or_all_from_it_on(self):
        for device in None, "sim", "emulator":
            with tempfile.NamedTemporaryFile("r") as listing:
                self.assertIn("right", outcome(device, list=listing.name))
                firsts = {callers: number for number, callers in map(str.split, listing)}
            numbers = sorted(map(int, firsts.values()))
            for number in random.Random(1).sample(numbers, min(len(numbers), SAMPLE)):
                for shortage in {"at": number}, {"from": number}:
                    with self.subTest(device=device, **shortage):
                        self.assertRegex(outcome(device, **shortage), ALLOWED)

    def test_a_cap_rises_until_it_is_enough(self):
        for device in None, "sim", "emulator":
            outcomes = []
            for mebibytes in range(4, 200, 2):
                outcomes.append(outcome(device, f"ulimit -v {mebibytes << 10}"))
                self.assertRegex(outcomes[-1], ALLOWED)
                if "right" in outcomes[-1]:
                    break
            self.assertIn("right", outcomes[-1])


if __name__ == "__main__":
    main()
