"""A rootless container's network."""

from harness.third_party import SLIRP_SEALING, slirp4netns


def test_sealed(topology):
    slirp4netns(topology, *SLIRP_SEALING).expect_sealed(curl=6)


def test_it_forwards_look_ups(topology):
    slirp4netns(topology, "--disable-host-loopback").expect_leaks("dns", curl=7)


def test_it_leads_to_the_hosts_loopback(topology):
    slirp4netns(topology, "--disable-dns").expect_leaks("dns-local", curl=6)
