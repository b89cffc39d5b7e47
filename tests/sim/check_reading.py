"""Has `show` and `diff` read captures that Scapy wrote.

usage: check_reading.py CCLOSIM
"""

import json
import sys
import tempfile
import unittest
from pathlib import Path

from checks import main, output_of, require_scapy_and_tshark, run

# What scapy_captures.go_back_n() holds, in whatever wrapping.
GO_BACK_N = {
    "source_qp": 0x2A, "destination_qp": 0x11, "first_psn": 2**24 - 3, "last_psn": 1,
    "packets": 7, "messages": 5, "bytes": 5 * 74, "gaps": 1, "resends": 3, "missing": 0, "late": 0,
    "acks": 2, "naks": 1, "sequence_naks": 1, "bad_icrcs": 0,
}
ITS_MESSAGES = {
    "source": 3, "eager": 5, "address": 0, "write": 0, "done": 0,
    "sequence_numbers": {"first": 0, "last": 4, "restarts": 0, "hole_count": 0, "holes": []},
}
LAYOUTS = ["plain", "big-endian", "nanoseconds", "pcapng", "fcs", "vlan", "qinq", "cooked",
           "cooked2", "raw", "options", "ipv6"]


class ReadingTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        from scapy_captures import write_all

        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        write_all(cls.folder)
        cls.trace = cls.path("sendrecv.trace")
        output_of([sys.argv[1], "run", "sendrecv", "--count=1024", "--trace", cls.trace])

    @classmethod
    def path(cls, name):
        return str(cls.folder / name)

    def show(self, name, *options):
        return json.loads(output_of([sys.argv[1], "show", self.path(name), "--json", *options]))

    def diff(self, name, status, *options):
        command = [sys.argv[1], "diff", self.path(name), self.trace, "--json", *options]
        return json.loads(run(command, status).stdout)

    def assert_has(self, found, expected):
        self.assertEqual({key: found[key] for key in expected}, expected)

    def only_pair(self, name):
        pairs = self.show(name)["queue_pairs"]
        self.assertEqual(len(pairs), 1)
        return pairs[0]

    def test_every_wrapping_gives_the_same_account(self):
        for name in LAYOUTS:
            with self.subTest(name):
                self.assert_has(self.only_pair(name),
                                GO_BACK_N | {"cclo": ITS_MESSAGES, "duration_ns": 9_000_000})
                self.assertEqual({frame["icrc"] for frame in self.show(name)["frames"]}, {"good"})

    def test_hosts_have_their_addresses(self):
        self.assert_has(self.only_pair("vlan"),
                        {"source": "192.168.7.20", "destination": "192.168.7.10"})
        self.assert_has(self.only_pair("ipv6"), {"source": "fd00::20", "destination": "fd00::10"})

    def test_frames_have_their_headers_and_their_place_in_the_order(self):
        sends = self.show("plain", "--kind=send")["frames"]
        self.assertEqual([(frame["frame"], frame["cclo"]["sequence"], frame["order"])
                          for frame in sends],
                         [(1, 0, "in order"), (2, 1, "in order"), (4, 3, "after gap"),
                          (5, 4, "in order"), (7, 2, "fills gap"), (8, 3, "resend"),
                          (9, 4, "resend")])
        self.assert_has(sends[0]["cclo"],
                        {"type": "eager", "count": 10, "tag": 7, "source": 3, "session": 0x55})

    def test_a_snapshot_keeps_the_counts_but_not_the_icrc(self):
        self.assert_has(self.only_pair("snapped"),
                        GO_BACK_N | {"cclo": ITS_MESSAGES, "unchecked_icrcs": 7})
        shorter = self.only_pair("snapped-short")
        self.assert_has(shorter, GO_BACK_N)
        self.assertNotIn("cclo", shorter)

    def test_a_frame_that_was_captured_twice_is_no_resend(self):
        for name in ("two-taps", "any", "mirrored"):
            with self.subTest(name):
                self.assert_has(self.only_pair(name),
                                GO_BACK_N | {"cclo": ITS_MESSAGES, "copies": 10})

    def test_one_direction_is_enough(self):
        self.assert_has(self.only_pair("one-way"), {"source_qp": None, "resends": 3, "acks": 0})
        self.assert_has(self.only_pair("answers"),
                        {"source": "192.168.7.20", "destination_qp": None, "packets": 0, "acks": 2,
                         "naks": 1})

    def test_verbs_that_the_cards_never_send(self):
        datagrams, connection = self.show("verbs")["queue_pairs"]
        self.assert_has(datagrams, {"service": "UD", "messages": 2, "gaps": 0, "bytes": 512})
        self.assert_has(connection, {
            "starts_in_mid_message": True, "messages": 5, "bytes": 100, "gaps": 0, "resends": 0,
            "read_responses": 3, "read_bytes": 2500, "acks": 1, "rnr_naks": 1, "access_naks": 1,
            "bad_icrcs": 0})

    def test_other_traffic_is_counted_apart(self):
        report = self.show("mixed")
        self.assertEqual(report["counts"], {
            "roce": 6, "other": 3, "fragments": 3, "pfc_pauses": 1, "plain_pauses": 1, "resumes": 1,
            "malformed": 1, "roce_v1": 0, "too_short": 0})
        pair = self.only_pair("mixed")
        self.assert_has(pair, {"messages": 3, "resends": 1, "bad_icrcs": 1, "marks": 1, "cnps": 1})
        self.assertEqual(pair["cclo"]["sequence_numbers"]["holes"],
                         [{"first": 2, "last": 3, "before_frame": 16}])

    def test_ports_that_pause_keep_their_order_and_their_counts(self):
        ports = self.show("many-ports", "--summary")["pausing_ports"]
        self.assertEqual([int(port["ethernet_source"][-5:].replace(":", ""), 16) for port in ports],
                         list(range(300, 0, -1)))
        self.assertEqual({port["pauses"] for port in ports}, {2})

    def test_other_programs_have_no_cclo_headers(self):
        pairs = self.show("strangers")["queue_pairs"]
        self.assertEqual([(pair["messages"], "cclo" in pair) for pair in pairs], [(1, False)] * 3)

    def test_answers_find_their_connections(self):
        pairs = self.show("crossed")["queue_pairs"]
        self.assertEqual([(pair["source_qp"], pair["destination_qp"], pair["acks"])
                          for pair in pairs], [(0x12, 0x11, 1), (0x11, 0x12, 2)])

    def test_coyotes_constant_is_no_bad_icrc(self):
        self.assert_has(self.show("hardware")["total"], {"coyote_icrcs": 8, "bad_icrcs": 0})

    def test_a_card_with_other_addresses_and_packets_agrees_with_the_simulation(self):
        report = self.diff("hardware", 0)
        self.assertEqual([(host["address"], host["rank"]) for host in report["a"]["hosts"]],
                         [("192.168.7.10", 1), ("192.168.7.20", 0)])
        self.assert_has(report["a"]["total"], {"messages": 3, "packets": 5, "resends": 1})
        self.assert_has(report["b"]["total"], {"messages": 3, "packets": 3, "resends": 0})

    def test_a_card_that_sends_less_does_not(self):
        first = self.diff("hardware-short", 1)["first"]
        self.assert_has(first["a"], {"frame": 1, "type": "address", "count": 1000})
        self.assert_has(first["b"], {"type": "address", "count": 1024})

    def test_given_ranks_outweigh_the_headers(self):
        report = self.diff("hardware", 1, "--host=192.168.7.10=0,192.168.7.20=1")
        self.assertEqual([host["rank"] for host in report["a"]["hosts"]], [0, 1])

    def test_diff_says_why_it_has_nothing_to_compare(self):
        for name, cause in (("strangers", "holds no message of a CCLO"),
                            ("many-hosts", "over 8,192 hosts"),
                            ("snapped-short", "capture at least 128 bytes")):
            self.assertIn(cause, run([sys.argv[1], "diff", self.path(name), self.trace], 2).stderr)

    def test_a_pcapng_of_unlike_interfaces_is_named(self):
        merged = self.path("unlike.pcapng")
        output_of(["mergecap", "-w", merged, self.path("plain"), self.path("cooked")])
        self.assertIn("unlike interfaces", run([sys.argv[1], "show", merged], 2).stderr)


if __name__ == "__main__":
    require_scapy_and_tshark()
    main()
