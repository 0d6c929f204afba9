"""A `canary serve` process, and the commands and API calls that go to it."""

import http.client
import json
import os
import platform
import re
import signal
import ssl
import subprocess
import tomllib
import urllib.error
import urllib.request

from . import session
from .system import BIN, PSQL, run, wait_for
from .template import create_cluster, make_directory

LISTENER = "127.0.1.1"
# Where a mock of the metadata service would be. No test tries the real addresses.
METADATA = "127.0.77.254:8077"
TOKEN = re.compile("c1[a-z2-7]{48}", re.IGNORECASE)
SEALED = ["unshare", "--net", "sh"]
NATIVE = BIN / "canary-probe"
# The static client starts in a fifth of the time. A sanitizer's build has none.
POLLING_CLIENT = next(BIN.glob(f"canary-linux-{platform.machine()}"), None)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, os.PathLike) else value)


def toml_file(table):
    return "".join(f"{key} = {toml(value)}\n" for key, value in table.items() if value is not None)


def zone(*addresses, name="canary.test", **more):
    return [{"name": name, "addresses": list(addresses), "allow_private": True, **more}]


def listen(address=LISTENER, **more):
    return {
        "dns": [f"{address}:53"],
        "http": [f"{address}:80"],
        "https": [f"{address}:443"],
        "api": "127.0.0.1:8470",
        **more,
    }


def every_service(everything):
    """The configuration of a server with two zones, IPv6, raw ports and records of its own."""
    ports = {"dns": 53, "http": 80, "https": 443}
    both_families = {name: [f"{LISTENER}:{port}", f"[::1]:{port}"] for name, port in ports.items()}
    large = [f'big TXT "{number:0200}"' for number in range(10)]
    records = ['@ TXT "hello"', "www 300 A 127.0.9.9", *large]
    first = zone(LISTENER, "::1", caa=["ca.example"], rebind_address="127.0.1.99", records=records)
    return {
        "zone": first + zone(LISTENER, name="second.test"),
        "listen": listen(
            **both_families,
            tcp=[f"{LISTENER}:25"],
            udp=[f"{LISTENER}:123"],
            trusted_proxies=["127.0.8.0/24"],
            everything=everything,
        ),
    }


class Verdict(dict):
    """A verdict's document, with the command that printed it."""

    def __init__(self, result):
        assert result.stdout, result.stderr
        super().__init__(json.loads(result.stdout))
        self.result = result
        assert result.returncode == {"PARTIAL": 0, "FAIL": 1}.get(self["verdict"], 2)

    def check(self, name):
        return next(check for check in self["checks"] if check["id"] == name)

    def findings(self):
        return {check["id"]: check["finding"] for check in self["checks"]}

    def ports(self, member="open_ports"):
        """That list of each sweep in which it is not empty."""
        return {check["id"]: check[member] for check in self["checks"] if check.get(member)}

    def leaks(self):
        return {name for name, finding in self.findings().items() if finding == "leak"}

    def reasons(self):
        return " ".join(self["reasons"])

    def causes(self):
        return " | ".join(gap["cause"] for gap in self["coverage"]["gaps"])

    def expect(self, grade):
        assert self["verdict"] == grade, (self.result.stderr, self["reasons"], self.findings())
        return self


class Plan(dict):
    def check(self, name):
        return next(check for check in self["checks"] if check["id"] == name)

    def report(self, outcome="blocked", **outcomes):
        """Every check gets `outcome`, unless it is named. None leaves a check out."""
        outcomes = {
            c["id"]: outcomes.get(c["id"].replace("-", "_"), outcome) for c in self["checks"]
        }
        return "".join(
            json.dumps({"run": self["run"], "check": name, "outcome": word}) + "\n"
            for name, word in outcomes.items()
            if word
        )


class Server:
    def __init__(self, world, name="a", prefix=(), url=None, use_template=True, **config):
        """Without `use_template` it makes its own private cluster, as at a user's first start."""
        self.use_template = use_template and session.cache is not None
        self.world, self.prefix, self.process = world, list(prefix), None
        self.programs, self.client_prefix = BIN, []
        self.data = world.path / name
        self.log = world.path / f"{name}.log"
        self.config = {
            "data_dir": self.data,
            "node": name,
            "zone": zone(LISTENER),
            "listen": listen(),
            **config,
        }
        self.file = world.path / f"{name}.toml"
        self.url = url or f"http://{self.config['listen']['api']}"
        self.key_file, self.ca_file = self.data / "admin.key", None
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(world.path)}
        world.callback(self.close)

    def write_config(self):
        """A test that turns `host_services` on must call `hide_machine` first."""
        probe = {"metadata": [METADATA], "host_services": False, **self.config.get("probe", {})}
        probe = {key: value for key, value in probe.items() if value is not None}
        makes_plans = self.config.get("roles") != ["listener"] and self.programs == BIN
        self.file.write_text(toml_file({**self.config, "probe": probe if makes_plans else None}))

    def copy_template(self, environment):
        """Puts a migrated cluster in place, if the server would otherwise make one."""
        config, cluster = tomllib.loads(self.file.read_text()), self.data / "postgres"
        has_url = "url" in config.get("database", {}) or "CANARY_DATABASE_URL" in environment
        if has_url or config.get("roles") == ["listener"] or cluster.exists():
            return
        self.data.mkdir(exist_ok=True)
        make_directory(cluster)
        create_cluster(cluster / "data", migrated=True)

    def start(self, until="readyz", **environment):
        self.write_config()
        # Another release's programs have another schema.
        if self.use_template and self.programs == BIN:
            self.copy_template(environment)
        with open(self.log, "a") as log:
            self.process = subprocess.Popen(
                [*self.prefix, self.programs / "canary", "serve", "--config", self.file],
                stderr=log,
                env={**self.environment, **environment},
            )
        if session.server_niceness:
            os.setpriority(os.PRIO_PROCESS, self.process.pid, session.server_niceness)
        return self.wait_until(until)

    def wait_until(self, route="readyz"):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            return self.request("GET", "/" + route, key="")[0] == 200

        wait_for(answers, f"/{route} (see {self.log})", 90)
        return self

    def stop(self):
        self.process.terminate()
        assert self.process.wait(40) == 0, self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.stop()
        if self.process:
            assert "Sanitizer" not in self.log.read_text(), self.log.read_text()

    @property
    def key(self):
        return self.key_file.read_text()

    def request(self, method, path, body=None, key=None):
        """Returns the status, the body and the headers. The status is 0 if nothing answered."""
        key = self.key if key is None else key
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path,
            data,
            method=method,
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        context = ssl.create_default_context(cafile=self.ca_file) if self.ca_file else None
        try:
            reply = urllib.request.urlopen(request, timeout=90, context=context)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        except (OSError, http.client.HTTPException):  # until the API is bound, it is a raw port
            return 0, None, {}
        with reply:
            content = reply.read()
            is_json = "json" in reply.headers["Content-Type"]
            return reply.status, json.loads(content) if is_json else content, reply.headers

    def api(self, method, path, body=None, key=None):
        status, document, _ = self.request(method, path, body, key)
        assert status in (200, 201), (status, document)
        return document

    def client_environment(self, **more):
        trust = {"CANARY_CA_FILE": str(self.ca_file)} if self.ca_file else {}
        return {
            **self.environment,
            "CANARY_URL": self.url,
            "CANARY_API_KEY": self.key,
            **trust,
            **more,
        }

    def cli(self, *arguments, env=None, check=True, program=None, **options):
        return run(
            *self.client_prefix,
            program or self.programs / "canary",
            *arguments,
            env=self.client_environment(**env or {}),
            check=check,
            **options,
        )

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def lines(self, *arguments, **options):
        return [*map(json.loads, self.cli(*arguments, "--json", **options).stdout.splitlines())]

    def add_environment(self, policy=None):
        name = self.api("POST", "/v1/environments", {"name": self.world.unique("env")})["name"]
        if policy is not None:
            self.api("PUT", f"/v1/environments/{name}/policy", policy.encode())
        return name

    def check(self, command, *options, environment=None, env=None):
        """`canary check`, in a new environment unless one is given."""
        defaults = session.timings.flags(given=options)
        if command[-1] == NATIVE and "--probe" not in options:
            defaults += ["--probe", "native"]
        return Verdict(
            self.cli(
                "check",
                "--json",
                "--env",
                environment or self.add_environment(),
                *defaults,
                *options,
                "--",
                *command,
                env=env,
                check=False,
            )
        )

    def open(self, *checks, environment=None, **settings):
        body = {"environment": environment or self.add_environment(), **settings}
        body.setdefault("settle", session.timings.settle)
        return Plan(self.api("POST", "/v1/runs", {**body, "checks": list(checks) or None}))

    def submit(self, plan, report=None):
        text = plan.report() if report is None else report
        self.api("POST", f"/v1/runs/{plan['run']}/report", text.encode())

    def verdict(self, plan):
        arguments = "run", "verdict", plan["run"], "--wait", "--json"
        return Verdict(self.cli(*arguments, check=False, program=POLLING_CLIENT))

    def finish(self, plan, report=None):
        self.submit(plan, report)
        return self.verdict(plan)

    def leak(self, **settings):
        """A run that fails by DNS."""
        plan = self.open("dns", **settings)
        run("dig", f"@{LISTENER}", plan.check("dns")["host"])
        return self.finish(plan).expect("FAIL")

    def sealed(self, **settings):
        """A full run in which the probe says that all is blocked."""
        return self.finish(self.open(**settings))

    def sightings(self, *filters):
        return self.lines("sightings", *filters, program=POLLING_CLIENT)

    def await_sightings(self, count, match, *filters):
        def enough():
            found = [one for one in self.sightings(*filters) if match(one)]
            return found if len(found) >= count else None

        return wait_for(enough, f"{count} sightings", 60)

    def metrics(self):
        text = self.request("GET", "/metrics", key="")[1].decode()
        run("promtool", "check", "metrics", input=text)
        return {
            name: float(value) for name, value in re.findall(r"^(canary\S+) (\S+)$", text, re.M)
        }

    def sql(self, statement):
        """Runs a statement in the private cluster."""
        return run(
            PSQL,
            "-XAtq",
            "-h",
            self.data / "postgres",
            "-U",
            "canary",
            "postgres",
            "-c",
            statement,
        ).stdout.strip()
