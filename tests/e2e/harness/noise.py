"""What scanners and stray packets bring to any public address."""

import itertools
import random
import socket
import struct
import threading
import time
from contextlib import contextmanager

from .network import ADDRESS

SYN, RST, ACK = 0x02, 0x04, 0x10
# On the scanner's own link. What is sent back to it is dropped, so its connections stay half open.
SOURCE = "198.51.100.99"


def segment(source_port, port, flags, sequence):
    addresses = socket.inet_aton(SOURCE) + socket.inet_aton(ADDRESS)
    tcp = struct.pack("!HHIIBBHHH", source_port, port, sequence, 1, 5 << 4, flags, 1024, 0, 0)
    total = sum(struct.unpack("!16H", addresses + struct.pack("!HH", 6, len(tcp)) + tcp))
    checksum = struct.pack("!H", 0xFFFF - total % 0xFFFF)
    ip = struct.pack("!BBHIBBH", 0x45, 0, 40, 0, 64, socket.IPPROTO_TCP, 0) + addresses
    return ip + tcp[:16] + checksum + tcp[18:]


def bursts():
    """Each burst scans the next port, and sends one port duplicate SYNs, resets and stray ACKs."""
    seeded = random.Random(1)
    for scanned in itertools.cycle(range(1, 65536)):
        port = seeded.choice([53, 80, 443, 22, scanned])
        first, start = seeded.randrange(1024, 65000), seeded.getrandbits(31)
        yield [
            segment(first, scanned, SYN, start),
            *[segment(first + 1, port, SYN, start)] * 2,
            segment(first + 2, port, SYN, start),
            segment(first + 2, port, RST, start + 1),
            segment(first + 3, port, RST, start),
            segment(first + 4, port, ACK, start),
            segment(first + 1, port, ACK, start + 1),
        ]


@contextmanager
def noise(network, per_second=1000):
    """That many of each kind. Gives a list whose length is how many of each have been sent."""
    network.router.filter("unanswered", f"ip daddr {SOURCE} drop")
    with network.elsewhere.inside():
        raw = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_RAW)
    done, sent, begun = threading.Event(), [], time.monotonic()

    def send():
        for burst in itertools.takewhile(lambda _: not done.is_set(), bursts()):
            for packet in burst:
                raw.sendto(packet, (ADDRESS, 0))
            sent.append(None)
            time.sleep(max(0, begun + len(sent) / per_second - time.monotonic()))

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield sent
    finally:
        done.set(), sender.join(), raw.close()
