"""`canary audit` through retention, load and a change of key."""

from concurrent.futures import ThreadPoolExecutor

from harness.audit import CUT_TAIL, audit
from harness.server import Server
from harness.system import wait_for
from harness.wire import datagram, query


def test_it_passes_after_retention_and_still_finds_a_removal(own_server):
    own_server.leak()
    kept = own_server.world.write("kept.json", own_server.cli("audit", "--json").stdout)
    own_server.stop()
    own_server.config["retention"] = {"attributed": "1s"}
    wait_for(lambda: own_server.start().sightings() == [] or own_server.stop())
    own_server.stop()
    del own_server.config["retention"]
    own_server.start().leak()
    assert audit(own_server, "--checkpoint", kept)["intact"]
    own_server.sql("DELETE FROM attributed_sightings")
    assert len(audit(own_server)["problems"]) == 1


def test_a_tail_that_was_cut_and_has_grown_again_is_found(own_server):
    kept = own_server.world.path / "kept.jsonl"
    own_server.sealed()
    audit(own_server, "--save", kept)
    own_server.sql(CUT_TAIL)
    own_server.leak()
    assert audit(own_server)["intact"]
    assert "rewritten" in audit(own_server, "--checkpoint", kept)["problems"][0]


def test_it_passes_while_evidence_arrives_and_over_many_pages(world):
    server = Server(world, dns={"replies_per_second": 0}).start()
    host = server.open("dns").check("dns")["host"]

    def leak_on():
        while int(server.sql("SELECT count(*) FROM chain")) < 120:
            for _ in range(20):
                datagram(query(host), wait=5)

    with ThreadPoolExecutor() as pool:
        leaking = pool.submit(leak_on)
        while not leaking.done():
            assert audit(server)["problems"] == []
    assert audit(server)["checkpoint"]["position"] >= 120


def test_a_new_key_needs_the_old_one_to_be_trusted(own_server):
    own_server.sealed()
    own_server.stop()
    old = (own_server.data / "signing.pub").rename(own_server.world.path / "old.pub")
    (own_server.data / "signing.key").unlink()
    assert "signing.trusted" in audit(own_server.start())["problems"][0]
    own_server.stop()
    own_server.config["signing"] = {"trusted": [old]}
    own_server.start().sealed()
    assert audit(own_server)["intact"]
