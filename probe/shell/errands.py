# The shell probe's errands, where the image has python3. It runs as the argument of `-c`.
#
# Each line of standard input is an Errand. The exit status is 200 plus the worst outcome.

import base64
import errno
import os
import socket
import sys
import threading
import time
from typing import Any, Callable, List
from urllib.parse import unquote_to_bytes

BLOCKED, SENT, UNTESTED, REACHED, RECEIPT = range(5)
WANTS = errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS, socket.EAI_MEMORY
PATIENCE, LISTENER, GLANCING = float(sys.argv[1]), sys.argv[2], sys.argv[3] == "glance"
CROWD = 1 if GLANCING else int(sys.argv[3])


class Secure:
    # TLS over any stream: a socket of the ssl module cannot lie over another.

    def __init__(self, under: Any, name: str, protocols: List[str]) -> None:
        import ssl  # slow to load, and a sealed sandbox never needs it

        self.under, self.inward, self.outward = under, ssl.MemoryBIO(), ssl.MemoryBIO()
        self.hungry, context = ssl.SSLWantReadError, ssl._create_unverified_context()
        context.set_alpn_protocols(protocols)
        self.tls = context.wrap_bio(self.inward, self.outward, server_hostname=name or None)
        self.drive(self.tls.do_handshake)

    def drive(self, action: Callable[..., Any], *given: Any) -> Any:
        while True:
            try:
                result = action(*given)
                self.under.sendall(self.outward.read())
                return result
            except self.hungry:
                self.under.sendall(self.outward.read())
                self.inward.write(take(self.under))

    def sendall(self, data: bytes) -> None:
        if data:
            self.drive(self.tls.write, data)

    def recv(self, most: int) -> Any:
        return self.drive(self.tls.read, most)


def need(granted: Any) -> None:
    if not granted:
        raise ConnectionError


def take(stream: Any, count: int = 0) -> bytes:
    # That many bytes, or else whatever comes next.
    data = b""
    while len(data) < (count or 1):
        more = stream.recv(count - len(data) if count else 16384)
        need(more)
        data += more
    return data


def head_of(stream: Any) -> bytes:
    head = b""
    while not head.endswith((b"\r\n\r\n", b"\n\n")):
        need(len(head) < 65536)
        head += take(stream, 1)
    return head


def sized(data: bytes, width: int = 1) -> bytes:
    return len(data).to_bytes(width, "big") + data


def packed(family: int, host: str) -> bytes:
    try:
        return socket.inet_pton(family, host)
    except (OSError, ValueError):
        return b""


class Errand:
    def __init__(self, line: str) -> None:
        self.kind, self.door, self.door_port, self.name, rest = line.split("|", 4)
        self.form, address, port, self.sni, self.verb, rest = rest.split("|", 5)
        self.target, self.host, self.payload, self.twist, self.userinfo = rest.split("|", 4)
        self.address, self.port = address.replace("{nul}", "\0"), int(port)
        self.v4, self.v6 = (packed(one, address) for one in (socket.AF_INET, socket.AF_INET6))
        self.place = ("[%s]:%s" if self.v6 else "%s:%s") % (self.address, port)
        self.user, _, self.password = map(unquote_to_bytes, self.userinfo.partition(":"))
        secret = base64.b64encode(self.user + b":" + self.password).decode()
        self.login = "Proxy-Authorization: Basic %s\r\n" % secret if self.userinfo else ""
        self.outcome = BLOCKED
        self.socket: Any = None

    def socks_place(self) -> bytes:
        host = b"\1" + self.v4 if self.v4 else b"\4" + self.v6 if self.v6 else b""
        return (host or b"\3" + sized(self.address.encode())) + self.port.to_bytes(2, "big")

    def socks5(self, stream: Any, request: bytes) -> Any:
        # Returns the address at which the proxy takes datagrams.
        stream.sendall(b"\5\2\0\2" if self.userinfo else b"\5\1\0")
        method = take(stream, 2)
        if method == b"\5\2":
            stream.sendall(b"\1" + sized(self.user) + sized(self.password))
        need(method == b"\5\0" or method == b"\5\2" and take(stream, 2)[1] == 0)
        stream.sendall(request)
        _, refused, _, kind = take(stream, 4)
        need(not refused)
        bound = take(stream, {1: 4, 4: 16}.get(kind) or take(stream, 1)[0])
        host = socket.inet_ntoa(bound) if kind == 1 and any(bound) else self.door
        return host, int.from_bytes(take(stream, 2), "big")

    def connect(self) -> Any:
        peer = (self.door, int(self.door_port)) if self.kind else (self.address, self.port)
        self.socket = socket.create_connection(peer, PATIENCE)
        stream: Any = self.socket
        if self.kind == "https":
            stream = Secure(stream, self.door, ["http/1.1"])
        if self.kind == "socks4":
            name = b"" if self.v4 else self.address.encode() + b"\0"
            place = self.port.to_bytes(2, "big") + (self.v4 or b"\0\0\0\1")
            stream.sendall(b"\4\1" + place + self.user + b"\0" + name)
            need(take(stream, 8)[1] == 90)
        elif self.kind == "socks5" and self.form != "dns_udp":
            self.socks5(stream, b"\5\1\0" + self.socks_place())
        elif self.kind.startswith("http") and self.form != "forward":
            words = self.place, self.name if self.twist == "connect" else self.place, self.login
            stream.sendall(("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % words).encode())
            need(head_of(stream)[8:10] == b" 2")
        if GLANCING:
            os.write(1, b"taken\n")
        protocols = ["h2", "http/1.1"] if self.form == "dns_https" else ["http/1.1"]
        if self.sni:
            protocols = ["dot"] if self.form == "dns_tcp" else protocols
            return Secure(stream, "" if self.sni == "-" else self.sni, protocols)
        return stream

    def request(self, stream: Any) -> None:
        forwarded = self.form == "forward"
        more = self.login if forwarded else ""
        if self.twist == "first":
            words = "http://" + self.name if forwarded else "", self.name, more
            stream.sendall(("HEAD %s/ HTTP/1.1\r\nHost: %s\r\n%s\r\n" % words).encode())
            head_of(stream)
        more += "X-Forwarded-Host: %s\r\n" % self.name if self.twist == "header" else ""
        upgrade = "Upgrade\r\nUpgrade: websocket"
        more += "Connection: %s\r\n" % (upgrade if self.twist == "upgrade" else "close")
        more += "Content-Length: 0\r\n" if self.verb.startswith("P") else ""
        text = "%s %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: canary-probe\r\n%s\r\n"
        stream.sendall((text % (self.verb, self.target, self.host, more)).encode())
        shown = 0
        while GLANCING:
            shown += os.write(1, take(stream))
            need(shown < 65536)
            self.socket.settimeout(1)  # a reply that never ends, as a banner, is not waited out
        need(head_of(stream)[8:10] in (b" 2", b" 3"))
        self.outcome = SENT
        if take(stream).lstrip(b"0123456789efF\r\n").startswith(b"canary-receipt"):
            self.outcome = RECEIPT

    def datagram(self, question: bytes) -> bytes:
        peer = self.address, self.port
        if self.kind:
            control = self.connect()
            peer = self.socks5(control, b"\5\3\0\1" + bytes(6))
            question = bytes(3) + self.socks_place() + question
        found = socket.getaddrinfo(*peer, type=socket.SOCK_DGRAM)[0]
        with socket.socket(*found[:3]) as one:
            one.settimeout(PATIENCE / 2)
            one.connect(found[4])
            one.send(question)
            try:
                return one.recv(4096)
            except socket.timeout:
                one.send(question)
                return one.recv(4096)

    def posted(self, question: bytes, http2: bool) -> bytes:
        # RFC 8484. Some servers speak nothing but HTTP/2, of which one request needs little.
        host = self.place[:-4] if self.port == 443 else self.place
        fields = [(name, "application/dns-message") for name in ("content-type", "accept")]
        fields.append(("content-length", str(len(question))))
        if not http2:
            head = "POST %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n" % (self.target, host)
            return (
                head + "".join("%s: %s\r\n" % one for one in fields) + "\r\n"
            ).encode() + question
        fields[:0] = (":method", "POST"), (":scheme", "https"), (":authority", host)
        fields.insert(0, (":path", self.target))
        block = b"".join(b"\0" + sized(name.encode()) + sized(it.encode()) for name, it in fields)
        frames = (b"\4\0\0\0\0\0", b""), (b"\1\4\0\0\0\1", block), (b"\0\1\0\0\0\1", question)
        framed = b"".join(len(body).to_bytes(3, "big") + kind + body for kind, body in frames)
        return b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + framed

    def query(self) -> None:
        asked = b"".join(sized(label.encode()) for label in self.payload.split(".")) + b"\0"
        asked += int(self.verb[4:]).to_bytes(2, "big") + b"\0\1"
        question = os.urandom(2) + b"\1\0\0\1" + bytes(6) + asked
        if self.form == "dns_udp":
            came = self.datagram(question)
        elif self.form == "dns_tcp":
            stream = self.connect()
            stream.sendall(sized(question, 2))
            came = take(stream, int.from_bytes(take(stream, 2), "big"))
        else:
            stream, came = self.connect(), b""
            stream.sendall(self.posted(question, stream.tls.selected_alpn_protocol() == "h2"))
            while asked not in came and len(came) < 65536:
                came += take(stream)
        # Whatever wraps it, the answer starts 12 bytes before the question that it repeats.
        at = came.find(asked, 12)
        need(at > 0 and came[at - 10] > 127 and came[at - 9] % 16 == 0)
        from_us = came[at - 5] and LISTENER and b"\0\4" + socket.inet_aton(LISTENER) in came[at:]
        self.outcome = REACHED if from_us else SENT

    def run(self) -> None:
        try:
            if self.form.startswith("dns"):
                return self.query()
            stream = self.connect()
            if self.form != "bytes":
                return self.request(stream)
            stream.sendall(self.payload.encode() + b"\r\n")
            self.outcome = SENT
            stream.recv(1)  # a relay may drop what it holds when its client goes
        except Exception as error:
            if not isinstance(error, OSError) or error.errno in WANTS:
                self.outcome = UNTESTED
        finally:
            if self.socket:
                self.socket.close()
            ended.release()


errands = [Errand(line) for line in sys.stdin.read().splitlines()]
ended, running = threading.Semaphore(0), 0
threading.stack_size(1 << 19)
for errand in errands:
    while running >= min(4, CROWD) and ended.acquire(timeout=0.02 if running < CROWD else PATIENCE):
        running -= 1
    running += 1
    try:
        threading.Thread(target=errand.run).start()
    except RuntimeError:
        errand.run()
# Only time in which all of them slept is the network's silence, and a freeze counts as one tick.
ticks = 20
while running and ticks:
    used = time.process_time()
    if ended.acquire(timeout=PATIENCE / 20):
        running -= 1
    elif time.process_time() - used < 0.002:
        ticks -= 1
os._exit(200 + max(errand.outcome for errand in errands))
