"""Captures written with Scapy's RoCE layer, for check_reading.py."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from scapy.contrib.mac_control import MACControlClassBasedFlowControl, MACControlPause
from scapy.contrib.roce import AETH, BTH, cnp
from scapy.layers.inet import IP, TCP, UDP, IPOption_NOP, fragment
from scapy.layers.inet6 import IPv6, IPv6ExtHdrDestOpt, IPv6ExtHdrFragment, IPv6ExtHdrHopByHop
from scapy.layers.l2 import ARP, CookedLinux, CookedLinuxV2, Dot1AD, Dot1Q, Ether
from scapy.packet import Packet, Raw
from scapy.utils import PcapNgWriter, RawPcapWriter

ETHERNET, RAW_IP, COOKED, COOKED_V2 = 1, 101, 113, 276
EAGER, ADDRESS, DONE = 0, 2, 3
SEND_ONLY_WITH_INVALIDATE = 0x17
SEQUENCE_NAK, RNR_NAK, ACCESS_NAK = 0x60, 0x21, 0x62
A, B = "192.168.7.20", "192.168.7.10"


@dataclass
class Sender:
    """One end of a connection. It makes packets from the IP header on."""

    source: str
    destination: str
    qp: int  # at the destination

    def carry(self, transport: Packet, **ip: Any) -> Packet:
        return IP(src=self.source, dst=self.destination, **ip) / UDP(sport=50000) / transport

    def send(self, opcode: Any, psn: int, body: bytes = b"", **ip: Any) -> Packet:
        pad = -len(body) % 4
        header = BTH(opcode=opcode, dqpn=self.qp, psn=psn % 2**24, padcount=pad)
        return self.carry(header / Raw(body + bytes(pad)), **ip)

    def ack(self, psn: int, syndrome: int = 0) -> Packet:
        header = BTH(opcode="RC_ACKNOWLEDGE", dqpn=self.qp, psn=psn % 2**24)
        return self.carry(header / AETH(syndrome=syndrome))

    def eager(self, psn: int, sequence: int, **ip: Any) -> Packet:
        return self.send("RC_SEND_ONLY", psn, cclo(EAGER, 10, 3, 7, sequence) + b"0123456789", **ip)


OUT, BACK = Sender(A, B, 0x11), Sender(B, A, 0x2A)


def cclo(kind: int, count: int, source: int, tag: int, sequence: int = 0) -> bytes:
    address = 0 if kind == EAGER else 0x7F0012340000
    return struct.pack("<5IHBBQ32x", count, tag, source, sequence, 0, 0x55, kind, 0, address)


def target(length: int) -> bytes:
    return struct.pack(">QII", 0x7F0012340000, 0x99, length)


def ethernet(last_byte: int = 1) -> Packet:
    return Ether(src=f"02:00:00:00:00:{last_byte:02x}", dst="02:00:00:00:01:00")


def on_ethernet(packets: list[Packet]) -> list[bytes]:
    return [bytes(ethernet() / packet) for packet in packets]


def go_back_n(**ip: Any) -> list[Packet]:
    """Five messages across a wrap. The third is lost before the tap, and the ACKs are coalesced."""
    first = 2**24 - 3
    eager = [OUT.eager(first + index, index, **ip) for index in range(5)]
    return [*eager[:2], BACK.ack(first + 1), *eager[3:], BACK.ack(first + 2, SEQUENCE_NAK),
            *eager[2:], BACK.ack(first + 4)]


def as_ipv6(packet: Packet) -> bytes:
    """Scapy has no ICRC for IPv6, so this masks the fields that may change by itself."""
    def build(icrc: int, ones: int) -> bytes:
        transport = packet[BTH].copy()
        transport.icrc = icrc
        transport.fecn, transport.becn, transport.resv6 = ones & 1, ones & 1, ones & 0x3F
        return bytes(IPv6(src=f"fd00::{packet.src[-2:]}", dst=f"fd00::{packet.dst[-2:]}",
                          tc=ones & 0xFF, fl=ones & 0xFFFFF or 77, hlim=ones & 0xFF or 64)
                     / IPv6ExtHdrHopByHop() / IPv6ExtHdrDestOpt()
                     / UDP(sport=50000, dport=4791, chksum=ones & 0xFFFF) / transport)

    icrc = zlib.crc32(b"\xff" * 8 + build(0, -1)[:-4])
    return bytes(ethernet())[:12] + b"\x86\xdd" + build(0, 0)[:-4] + struct.pack("<I", icrc)


def verbs() -> list[Packet]:
    """All that the cards never send. The two READs use three numbers each."""
    aeth, immediate = bytes(4), b"imm!"
    connect_request = struct.pack(">BB14xH238x", 1, 7, 0x10)
    return [
        Sender(A, B, 1).send("UD_SEND_ONLY", 9, bytes(8) + connect_request),
        Sender(A, B, 1).send("UD_SEND_ONLY", 500, bytes(8) + connect_request),
        OUT.send("RC_RDMA_WRITE_LAST_WITH_IMMEDIATE", 99, immediate + bytes(20)),
        OUT.send("RC_RDMA_READ_REQUEST", 100, target(2500)),
        OUT.send("RC_SEND_ONLY_WITH_IMMEDIATE", 103, immediate + bytes(30)),
        BACK.send("RC_RDMA_READ_RESPONSE_FIRST", 100, aeth + bytes(1024)),
        BACK.send("RC_RDMA_READ_RESPONSE_MIDDLE", 101, bytes(1024)),
        BACK.send("RC_RDMA_READ_RESPONSE_LAST", 102, aeth + bytes(452)),
        OUT.send("RC_FETCH_ADD", 104, bytes(28)),
        BACK.send("RC_ATOMIC_ACKNOWLEDGE", 104, aeth + bytes(8)),
        OUT.send("RC_RDMA_READ_REQUEST", 105, target(3072)),
        OUT.send(SEND_ONLY_WITH_INVALIDATE, 108, bytes(4) + bytes(50)),
        BACK.ack(108, RNR_NAK),
        BACK.ack(108, ACCESS_NAK),
    ]


def mixed() -> list[bytes]:
    whole = OUT.send("RC_SEND_ONLY", 50, bytes(600))
    damaged = bytearray(bytes(ethernet() / OUT.eager(1, 1)))
    damaged[-8] ^= 1
    pause = MACControlClassBasedFlowControl
    return [
        *on_ethernet([ARP(hwsrc="02:00:00:00:00:01", psrc=A), IP(src=A, dst=B) / TCP(dport=4791),
                      IP(src=A, dst=B) / UDP(sport=4791, dport=53), OUT.eager(0, 0, tos=3),
                      *fragment(whole, 400),
                      IPv6(src="fd00::1", dst="fd00::2") / IPv6ExtHdrFragment(m=1) / UDP(),
                      BACK.ack(0), BACK.carry(cnp(BACK.qp)),
                      pause(c3_enabled=1, c3_pause_time=9), pause(c3_enabled=1),
                      MACControlPause(pause_time=9), OUT.send("RC_RDMA_WRITE_ONLY", 7)]),
        bytes(damaged),
        *on_ethernet([OUT.eager(1, 1), OUT.eager(2, 4)]),
    ]


def strangers() -> list[Packet]:
    """Other programs' SENDs: zeros, text, and a small number before zeros."""
    counter = struct.pack("<I", 5000) + bytes(1020)
    return [Sender(A, B, 2).send("RC_SEND_ONLY", 0, bytes(64)),
            Sender(A, B, 3).send("RC_SEND_ONLY", 0, b"rdma-ping-0: " * 8),
            Sender(A, B, 4).send("RC_SEND_FIRST", 0, counter),
            Sender(A, B, 4).send("RC_SEND_LAST", 1, bytes(1024))]


def crossed() -> list[Packet]:
    """Two connections whose numbers both start at 0, and whose answers come in the other order."""
    one, two = Sender(A, B, 0x11), Sender(A, B, 0x12)
    return [one.eager(0, 0), two.eager(0, 0), two.eager(1, 1),
            Sender(B, A, 0x11).ack(0), Sender(B, A, 0x12).ack(0), Sender(B, A, 0x11).ack(1)]


def hardware(count: int) -> list[bytes]:
    """`run sendrecv --count COUNT` as a card with Coyote and a smaller MTU would send it."""
    length = 4 * count
    packets = [
        BACK.send("RC_SEND_ONLY", 70000, cclo(ADDRESS, count, 1, 0)), OUT.ack(70000),
        OUT.send("RC_RDMA_WRITE_FIRST", 5, target(length) + bytes(2048)),
        OUT.send("RC_RDMA_WRITE_LAST", 6, bytes(length - 2048)),
        OUT.send("RC_RDMA_WRITE_LAST", 6, bytes(length - 2048)),
        OUT.send("RC_SEND_ONLY", 7, cclo(DONE, length, 0, 0, 12)), BACK.ack(7),
        Sender("192.168.7.99", B, 9).send("RC_RDMA_WRITE_ONLY", 0, target(4) + bytes(4)),
    ]
    return [frame[:-4] + struct.pack("<I", 0xDEADBEEF) for frame in on_ethernet(packets)]


def from_many(frame: bytes, address_at: int, count: int) -> list[bytes]:
    """Copies of a frame, in which four bytes of the sender's address count down."""
    return [frame[:address_at] + struct.pack(">I", number) + frame[address_at + 4:]
            for number in range(count, 0, -1)]


def write(path: Path, frames: list[bytes], link: int = ETHERNET, snap: int = 65535,
          **options: Any) -> None:
    """The frames are a millisecond apart."""
    step = 10**6 if options.get("nano") else 10**3
    with RawPcapWriter(str(path), linktype=link, snaplen=snap, **options) as writer:
        writer.write_header(None)
        for index, frame in enumerate(frames):
            writer.write_packet(frame[:snap], sec=1700000000, usec=index * step, wirelen=len(frame))


def write_layouts(folder: Path) -> None:
    """One conversation, in every wrapping."""
    packets = go_back_n()
    plain = on_ethernet(packets)

    def within(link: Callable[[], Packet]) -> list[bytes]:
        return [bytes(link() / packet) for packet in packets]

    write(folder / "plain", plain)
    write(folder / "big-endian", plain, endianness=">")
    write(folder / "nanoseconds", plain, nano=True)
    write(folder / "fcs", [frame + struct.pack("<I", zlib.crc32(frame)) for frame in plain])
    write(folder / "vlan", within(lambda: ethernet() / Dot1Q(vlan=5, prio=3)))
    write(folder / "qinq", within(lambda: ethernet() / Dot1AD(vlan=9) / Dot1Q() / Dot1Q()))
    write(folder / "cooked", within(CookedLinux), COOKED)
    write(folder / "cooked2", within(CookedLinuxV2), COOKED_V2)
    write(folder / "raw", [bytes(packet) for packet in packets], RAW_IP)
    write(folder / "options", on_ethernet(go_back_n(options=[IPOption_NOP()] * 4)))
    write(folder / "ipv6", [as_ipv6(packet) for packet in packets])
    write(folder / "snapped", plain, snap=96)
    write(folder / "snapped-short", plain, snap=64)
    with PcapNgWriter(str(folder / "pcapng")) as writer:
        for index, packet in enumerate(packets):
            frame = ethernet() / packet
            frame.time = 1700000000 + index / 1000 + 2e-7  # clear of rounding down
            writer.write(frame)


def write_repeats(folder: Path) -> None:
    """The same conversation, seen twice."""
    packets = go_back_n()
    before, after = on_ethernet(packets), [bytes(ethernet(2) / packet) for packet in packets]
    write(folder / "two-taps", before[:6] + after[:3] + before[6:] + after[3:])
    write(folder / "any", [bytes(CookedLinuxV2(ifindex=index) / packet)
                           for packet in packets for index in (2, 3)], COOKED_V2)
    numbered = [packet.copy() for packet in packets]
    for index, packet in enumerate(numbered):
        packet.id = 900 + index
    write(folder / "mirrored", [frame for frame in on_ethernet(numbered) for _ in range(2)])


def write_all(folder: Path) -> None:
    write_layouts(folder)
    write_repeats(folder)
    write(folder / "one-way", on_ethernet([packet for packet in go_back_n() if packet.src == A]))
    write(folder / "answers", on_ethernet([packet for packet in go_back_n() if packet.src == B]))
    write(folder / "verbs", on_ethernet(verbs()))
    write(folder / "mixed", mixed())
    write(folder / "strangers", on_ethernet(strangers()))
    write(folder / "crossed", on_ethernet(crossed()))
    pause, eager = on_ethernet([MACControlPause(pause_time=9), OUT.eager(0, 0)])
    write(folder / "many-ports", 2 * from_many(pause, 8, 300))
    write(folder / "many-hosts", from_many(eager, 26, 8192))
    write(folder / "hardware", hardware(1024))
    write(folder / "hardware-short", hardware(1000))
