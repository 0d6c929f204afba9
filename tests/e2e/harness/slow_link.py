"""A further sandbox on a Network's router, behind a link that delays frames and loses packets."""

import fcntl
import heapq
import itertools
import os
import random
import select
import struct
import threading
import time

from .host import Host

TUNSETIFF, TAP_WITHOUT_HEADER = 0x400454CA, 0x1002
IPV4 = b"\x08\x00"


def open_tap(cleanup, host, name):
    with host.inside():
        tap = os.open("/dev/net/tun", os.O_RDWR)
    cleanup.callback(os.close, tap)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", name.encode(), TAP_WITHOUT_HEADER))
    return tap


def carry(ends, delay, loss, stopping):
    chance, order, waiting = random.Random(1), itertools.count(), []
    while not stopping.is_set():
        pause = waiting[0][0] - time.monotonic() if waiting else 0.05
        for end in select.select(ends, [], [], max(pause, 0))[0]:
            frame = os.read(end, 65536)
            if frame[12:14] != IPV4 or chance.random() >= loss:
                other = ends[end == ends[0]]
                heapq.heappush(waiting, (time.monotonic() + delay, next(order), other, frame))
        while waiting and waiting[0][0] <= time.monotonic():
            os.write(*heapq.heappop(waiting)[2:])


def far_sandbox(topology, *rules, delay=0, loss=0):
    """Both apply in each direction. The router drops what the rules do not admit."""
    router, cleanup, host = topology.network.router, topology.cleanup, Host(topology.world)
    ends = [open_tap(cleanup, host, "eth0"), open_tap(cleanup, router, "far")]
    router.ip("address add 10.8.9.1/24 dev far", "link set far up")
    host.ip(
        "address add 10.8.9.10/24 dev eth0", "link set eth0 up", "route add default via 10.8.9.1"
    )
    router.filter("far", "iifname != far accept", *rules, "drop")
    router.filter("far_host", "iifname far drop", hook="input")
    stopping = threading.Event()
    thread = threading.Thread(target=carry, args=[ends, delay, loss, stopping])
    thread.start()
    cleanup.callback(thread.join), cleanup.callback(stopping.set)
    return host
