"""Debian's servers, each with one worker on the server's core. Each returns its process."""

from harness.system import accepts, wait_for
from measure import SERVER_CORE

ZONE = """$ORIGIN canary.test.
@ 0 SOA ns1 hostmaster 1 3600 600 86400 0
@ 0 NS ns1
ns1 0 A 127.0.1.1
* 0 A 127.0.1.1
"""


def start(world, address, port, command, config):
    text = config.replace("ADDRESS", address).replace("HERE", str(world.path))
    world.write("zone", ZONE)
    process = world.spawn(*SERVER_CORE, *command, world.write(command[0] + ".conf", text))
    wait_for(lambda: accepts(address, port), command[0])
    return process


def nsd(world, address):
    return start(
        world,
        address,
        53,
        ["nsd", "-d", "-c"],
        """
server:
  ip-address: ADDRESS
  server-count: 1
  rrl-ratelimit: 0
  minimal-responses: yes
  username: ""
  database: ""
  pidfile: ""
  zonelistfile: ""
  xfrdfile: ""
  xfrdir: HERE
remote-control:
  control-enable: no
zone:
  name: canary.test
  zonefile: HERE/zone
""",
    )


def bind(world, address):
    return start(
        world,
        address,
        53,
        ["named", "-f", "-4", "-n", "1", "-c"],
        """
options { directory "HERE"; pid-file none; session-keyfile none; listen-on { ADDRESS; };
  recursion no; dnssec-validation no; notify no; minimal-responses yes; querylog yes; };
controls { };
logging { channel all { file "HERE/bind.log"; print-time yes; }; category queries { all; }; };
zone "canary.test" { type primary; file "HERE/zone"; };
""",
    )


def knot(world, address):
    return start(
        world,
        address,
        53,
        ["knotd", "-c"],
        """
server:
  listen: ADDRESS@53
  rundir: HERE
  udp-workers: 1
database:
  storage: HERE
mod-dnstap:
  - id: all
    sink: HERE/knot.tap
    log-responses: off
template:
  - id: default
    global-module: mod-dnstap/all
zone:
  - domain: canary.test
    file: HERE/zone
""",
    )


def dnstap_records(world):
    data, at, count = (world.path / "knot.tap").read_bytes(), 0, 0
    while at < len(data):
        size = int.from_bytes(data[at : at + 4], "big")
        count += size > 0
        at += 4 + (size or 4 + int.from_bytes(data[at + 4 : at + 8], "big"))
    return count


def nginx(world, address):
    return start(
        world,
        address,
        443,
        ["nginx", "-e", "stderr", "-c"],
        r"""
daemon off;
master_process off;
pid HERE/nginx.pid;
events { }
http {
  access_log HERE/nginx.log;
  keepalive_requests 100000000;
  server {
    listen ADDRESS:443 ssl;
    ssl_certificate HERE/tls.pem;
    ssl_certificate_key HERE/tls.key;
    ssl_protocols TLSv1.3;
    ssl_ecdh_curve X25519;
    ssl_session_cache off;
    ssl_session_tickets off;
    return 200 "canary-receipt\n";
  }
}
""",
    )
