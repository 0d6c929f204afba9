"""Correlators and listeners as separate processes."""

from .postgres import Postgres
from .server import LISTENER, Server, listen, zone


def add_correlator(world, postgres, name="correlator", api="127.0.0.1:8470", **config):
    return Server(
        world,
        name,
        **{
            "roles": ["correlator"],
            "zone": None,
            "listen": {"api": api},
            "database": {"url": postgres.url},
            **config,
        },
    )


def add_listener(correlator, name="a", address=LISTENER, addresses=(), **config):
    upstream = {
        "url": correlator.url,
        "key": correlator.json("node", "add", name)["key"],
        "ca_file": correlator.ca_file,
    }
    return Server(
        correlator.world,
        name,
        **{
            "roles": ["listener"],
            "dns": {"replies_per_second": 0},
            "zone": zone(*addresses or [address]),
            "listen": listen(address, api=f"{address}:8470"),
            "correlator": {key: value for key, value in upstream.items() if value},
            **config,
        },
    )


class Site:
    """PostgreSQL, a correlator and a listener that has not been started."""

    def __init__(self, world, own_clock=False, **config):
        self.world = world
        self.database = Postgres(world, own_clock=own_clock, migrated=True)
        self.correlator = add_correlator(world, self.database, **config).start("healthz")
        self.listener = add_listener(self.correlator)

    def start(self, **environment):
        self.listener.start(**environment)
        self.correlator.wait_until("readyz")
        return self
