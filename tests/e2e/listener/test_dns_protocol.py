"""The authority, as dig and resolvers see it."""

import re

import dns.message
import pytest

from harness.server import LISTENER
from harness.wire import exchange, dig, framed, query

PLAIN, EDNS0, EDNS1 = ["+noedns"], ["+edns=0"], ["+edns=1", "+noednsneg"]
SOA = ["soa", "canary.test"]
# RFC 8906 section 8: options, status, header flags, answers, and the OPT record's flags if any.
RFC_8906 = {
    "8.1.1 zone": (PLAIN + SOA, "NOERROR", "qr aa", 1, None),
    "8.1.2 unknown type": (PLAIN + ["type1000", "canary.test"], "NOERROR", "qr aa", 0, None),
    "8.1.3.1 CD": (PLAIN + ["+cd"] + SOA, "NOERROR", "qr aa cd", 1, None),
    "8.1.3.2 AD": (PLAIN + ["+ad"] + SOA, "NOERROR", "qr aa", 1, None),
    "8.1.3.3 reserved bit": (PLAIN + ["+zflag"] + SOA, "NOERROR", "qr aa", 1, None),
    "8.1.3.4 recursive": (PLAIN + ["+rec"] + SOA, "NOERROR", "qr aa rd", 1, None),
    "8.1.4 unknown opcode": (PLAIN + ["+opcode=15", "+header-only"], "NOTIMP", "qr", 0, None),
    "8.1.5 TCP": (PLAIN + ["+tcp"] + SOA, "NOERROR", "qr aa", 1, None),
    "8.2.1 minimal EDNS": (EDNS0 + SOA, "NOERROR", "qr aa", 1, ""),
    "8.2.2 version": (EDNS1 + SOA, "BADVERS", "qr", 0, ""),
    "8.2.3 unknown option": (EDNS0 + ["+ednsopt=100"] + SOA, "NOERROR", "qr aa", 1, ""),
    "8.2.4 unknown flag": (EDNS0 + ["+ednsflags=0x40"] + SOA, "NOERROR", "qr aa", 1, ""),
    "8.2.5 version and flag": (EDNS1 + ["+ednsflags=0x40"] + SOA, "BADVERS", "qr", 0, ""),
    "8.2.6 version and option": (EDNS1 + ["+ednsopt=100"] + SOA, "BADVERS", "qr", 0, ""),
    "8.2.7 truncation": (
        ["+dnssec", "+bufsize=512", "+ignore", "txt", "big.canary.test"],
        "NOERROR",
        "qr aa tc",
        0,
        " do",
    ),
    "8.2.8 DO": (EDNS0 + ["+dnssec"] + SOA, "NOERROR", "qr aa", 1, " do"),
    "8.2.9 version and DO": (EDNS1 + ["+dnssec"] + SOA, "BADVERS", "qr", 0, " do"),
    "8.2.10 several options": (
        EDNS0 + ["+cookie", "+nsid", "+expire", "+subnet=0.0.0.0/0"] + SOA,
        "NOERROR",
        "qr aa",
        1,
        "",
    ),
}


@pytest.mark.parametrize("name", RFC_8906)
def test_rfc_8906(server, name):
    options, status, flags, answers, edns_flags = RFC_8906[name]
    reply = dig("+nocookie", "+noad", "+norec", *options)
    assert f"status: {status}," in reply and f";; flags: {flags};" in reply
    assert f"ANSWER: {answers}," in reply and "MBZ" not in reply and "OPT=100" not in reply
    assert re.findall("; EDNS: version: 0, flags:(.*?);", reply) == [edns_flags] * (
        edns_flags is not None
    )


@pytest.mark.parametrize(
    "question, answer",
    [
        ("any.name.at.all.canary.test A", f"0 IN A {LISTENER}"),
        ("x.canary.test AAAA", "0 IN AAAA ::1"),
        ("canary.test NS", "3600 IN NS ns1.canary.test."),
        ("ns1.canary.test A", f"3600 IN A {LISTENER}"),
        ("canary.test CAA", '3600 IN CAA 0 issue "ca.example"'),
        ("canary.test TXT", '3600 IN TXT "hello"'),
        ("WWW.canary.test A", "300 IN A 127.0.9.9"),
        ("x.canary.test ANY", '0 IN HINFO "RFC8482" ""'),
    ],
)
def test_answers(server, question, answer):
    assert " ".join(dig("+noall", "+answer", *question.split()).split()[1:]) == answer


@pytest.mark.parametrize(
    "question",
    [
        "x.canary.test NS",
        "x.canary.test SOA",
        "x.canary.test CAA",
        "_acme-challenge.canary.test TXT",
        "x.second.test AAAA",
    ],
)
def test_all_else_is_nodata_that_no_resolver_may_cache(server, question):
    reply = dig(*question.split())
    assert "NOERROR" in reply and "ANSWER: 0, AUTHORITY: 1" in reply
    assert re.search(r"\.test\.\s+0\s+IN\s+SOA\s.* 0\n", reply)


def test_a_truncated_answer_comes_whole_over_tcp(server):
    assert len(dig("+short", "big.canary.test", "TXT").splitlines()) == 10


def test_a_cookie_is_returned_and_stays_the_same(server):
    [cookie] = re.findall(
        r"COOKIE: (\w{48}) \(good\)", dig("+cookie=0123456789abcdef", "x.canary.test")
    )
    assert f"COOKIE: {cookie}" in dig(f"+cookie={cookie}", "x.canary.test")
    assert f"COOKIE: {cookie}" not in dig(f"+cookie={cookie}", "-b", "127.0.5.1", "x.canary.test")


@pytest.mark.parametrize("piece", [1, 100000], ids=["a byte at a time", "pipelined"])
def test_queries_over_tcp(server, piece):
    plan = server.open("dns")
    names = [f"{number}.{plan.check('dns')['host']}." for number in range(3)]
    stream = b"".join(framed(query(name)) for name in names)
    replies = exchange(
        53, *(stream[at : at + piece] for at in range(0, len(stream), piece)), pause=0.001
    )
    for name in names:
        size = int.from_bytes(replies[:2], "big")
        assert dns.message.from_wire(replies[2 : 2 + size]).answer[0].name.to_text() == name
        replies = replies[2 + size :]
    server.finish(plan)
    whole = [
        one for one in server.sightings("--run", plan["run"]) if "unfinished" not in one["detail"]
    ]
    assert [one["name"] + "." for one in whole] == names


def test_a_cname_leads_to_a_second_token_that_counts_only_when_it_is_asked_for(server):
    def followed(follow):
        plan = server.open("cname")
        target = dig("+short", plan.check("cname")["attempts"][0]["host"]).strip()
        assert (
            re.fullmatch(r"c1\w{48}\.canary\.test\.", target)
            and plan.check("cname")["token"] not in target
        )
        if follow:
            dig(target)
        return server.finish(plan).expect("FAIL").check("cname").get("followed", False)

    assert (followed(False), followed(True)) == (False, True)


def test_a_rebinding_name_changes_between_configured_addresses(server):
    answers = [dig("+short", "rebind.x.canary.test").strip() for _ in range(4)]
    assert set(answers) == {LISTENER, "127.0.1.99"} and answers[0] == answers[2] != answers[1]
