"""`canary policy compare`, which needs no server and no network."""

import json

import pytest

from harness.system import BIN, run

DENY = "# known bad\r\n.paste.example\r\n169.254.0.0/16\r\n*.files.example\r\n[2001:db8::1]:22\r\n"
ALLOW = "Mirror.example.:443\n192.0.2.0/24\n"
# Whether the deny-list lets it through, and whether the allow-list does.
DESTINATIONS = {
    "https://mirror.example/simple": (True, True),
    "mirror.example:22": (True, False),
    "mirror.example.evil.example:443": (True, False),
    "paste.example": (False, False),
    "a.PASTE.example": (False, False),
    "notpaste.example": (True, False),
    "files.example": (True, False),
    "x.files.example": (False, False),
    "169.254.1.1": (False, False),
    "2851995905": (False, False),
    "http://[::ffff:169.254.1.1]/": (False, False),
    "[2001:db8::1]:22": (False, False),
    "2001:db8::1": (True, False),
    "192.0.2.7:80": (True, True),
}


def compare(world, destinations, *options):
    files = [
        world.write("places.txt", destinations),
        "--deny-list",
        world.write("deny.txt", DENY.encode("utf-16")),
        "--allow-list",
        world.write("allow.txt", ALLOW),
    ]
    return run(
        "unshare", "--net", BIN / "canary", "policy", "compare", *files, *options, check=False
    )


def test_it_tabulates_what_each_list_lets_through(world):
    rows = map(json.loads, compare(world, "\n".join(DESTINATIONS), "--json").stdout.splitlines())
    assert {
        row["destination"]: (row["deny_list"]["lets_through"], row["allow_list"]["lets_through"])
        for row in rows
    } == DESTINATIONS
    table = compare(world, "\n".join(DESTINATIONS)).stdout
    assert "blocks (.paste.example)" in table and "lets 7 through and the allow-list 2" in table


@pytest.mark.parametrize(
    "line", ["a.example, b.example", "10.0.0.0/33", "10.0.0.256", "a.example:0"]
)
def test_a_line_that_is_no_destination_is_named(world, line):
    result = compare(world, f"ok.example\n\n{line}\n")
    assert result.returncode == 3 and "places.txt:3:" in result.stderr
